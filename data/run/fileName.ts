import { z } from 'zod';

/** A name without a folder, so that a run folder from elsewhere cannot point at this machine's files. */
export const fileNameSchema = z.string().regex(/^\w[\w.-]*$/);
