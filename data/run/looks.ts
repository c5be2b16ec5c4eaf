import path from 'node:path';
import { z } from 'zod';
import { fileNameSchema } from './fileName.ts';
import { timingSchema } from './timing.ts';

const taken = z.object({
  afterStep: z.number().int(),
  /** The agent's own words: never evidence. */
  thought: z.string().optional(),
  /** `file` is a name in the attempt's folder. */
  pictures: z.array(z.object({ seconds: z.number(), file: fileNameSchema })),
  timing: timingSchema.optional(),
});

export const watchSchema = z.object({ start: z.number(), end: z.number() });
export const zoomSchema = z.object({
  seconds: z.number(),
  x: z.number(),
  y: z.number(),
  width: z.number(),
  height: z.number(),
});
export type WatchRequest = z.infer<typeof watchSchema>;
export type ZoomRequest = z.infer<typeof zoomSchema>;

const watched = watchSchema.extend({ tool: z.literal('watch') });
const zoomed = zoomSchema.extend({ tool: z.literal('zoom') });
export type LookRequest = z.infer<typeof watched> | z.infer<typeof zoomed>;

/** One more look at the video, and the pictures that it gave. */
export const lookSchema = z.discriminatedUnion('tool', [watched.extend(taken.shape), zoomed.extend(taken.shape)]);
export type Look = z.infer<typeof lookSchema>;

export const inSeconds = (seconds: number): string => `${Number(seconds.toFixed(2))} s`;

export function describeLook(look: LookRequest): string {
  if (look.tool === 'watch') return `watch the video from ${inSeconds(look.start)} to ${inSeconds(look.end)}`;
  const stretch = (from: number, length: number): string =>
    `${Math.round(from * 100)}% to ${Math.round((from + length) * 100)}%`;
  const box = `${stretch(look.x, look.width)} across, ${stretch(look.y, look.height)} down`;
  return `zoom into the video at ${inSeconds(look.seconds)}, ${box}`;
}

export const picturePath = (attempt: { dir: string }, file: string): string => path.join(attempt.dir, file);
