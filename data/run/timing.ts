import { z } from 'zod';

/** The time that a step or a look took, with the agent's thinking before it. Version 0.1.0 and imports stored none. */
export const timingSchema = z.object({ startedAt: z.iso.datetime(), durationMs: z.number().nonnegative() });
export type Timing = z.infer<typeof timingSchema>;
