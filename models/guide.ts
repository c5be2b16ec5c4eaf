import { z } from 'zod';

/** JSON Schema keywords. */
interface Guide {
  enum?: string[];
  maxItems?: number;
  maxLength?: number;
}

export const guides = z.registry<Guide>();

/**
 * Narrows what a local server lets a model write here, as small models write on without end, or fill a field with
 * the wrong thing. Hosted models are not sent it, and no reply is rejected for it.
 */
export function guided<T extends z.ZodType>(schema: T, guide: Guide): T {
  const copy = schema.clone();
  guides.add(copy, guide);
  return copy;
}
