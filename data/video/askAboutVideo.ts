import fs from 'node:fs';
import { z } from 'zod';
import { ask } from '../../models/ask.ts';
import { image, text, type Model, type Part } from '../../models/model.ts';
import type { Remember } from '../../util/cache.ts';
import { formatTime } from '../tasks/dataset/clues.ts';
import type { Span } from '../tasks/task.ts';
import { MEDIA_VERSION } from './mediaCache.ts';
import type { Video } from './video.ts';

/** Spans of a video. They are shown as this number of frames, or as a clip if `frames` is absent. */
export interface Footage {
  video: Video;
  spans: Span[];
  frames?: number;
}

interface CachedQuestion<T> {
  system?: string;
  prompt: string;
  schema: z.ZodType<T>;
  footage?: Footage;
  signal?: AbortSignal;
  /** Takes the place of what the model was shown, as the name under which the reply is cached. */
  key?: unknown;
}

async function partsOf({ video, spans, frames }: Footage): Promise<Part[]> {
  if (!frames) return [{ type: 'video', mimeType: 'video/mp4', ...(await video.clip(spans)) }];
  return (await video.frames(frames, spans)).flatMap(({ seconds, path }) => [
    text(`Frame at ${formatTime(seconds)}:`),
    image(fs.readFileSync(path)),
  ]);
}

/** Asks a question only once. The reply is cached by everything that the model was shown. */
export function askCached<T>(model: Model, remember: Remember, question: CachedQuestion<T>): Promise<T> {
  const { system, prompt, schema, footage, signal } = question;
  const shown = footage && { ...footage, video: [MEDIA_VERSION, footage.video.hash] };
  return remember(question.key ?? [model.id, system, prompt, z.toJSONSchema(schema), shown], schema, async () => {
    signal?.throwIfAborted();
    const parts = [...(footage ? await partsOf(footage) : []), text(prompt)];
    return ask(model, { system, messages: [{ role: 'user', parts }], schema, signal });
  });
}
