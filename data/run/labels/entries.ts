import { z } from 'zod';
import { hashOf } from '../../../util/names.ts';
import { labelSourceSchema, opinionSchema } from './label.ts';

const changeSchema = z.object({
  episodeId: z.string(),
  annotator: z.string(),
  source: labelSourceSchema,
  /** Null takes the person's label back. */
  opinion: opinionSchema.nullable(),
});
export type LabelChange = z.infer<typeof changeSchema>;

/** One stored change to one person's label for one episode. */
export const entrySchema = changeSchema.extend({
  /** Counts the changes to this label. It orders them even if the clocks of two machines disagree. */
  revision: z.number().int(),
  at: z.string(),
  /** The ids of the entries that stood when this one was saved. Version 0.1.0 did not store them. */
  replaces: z.array(z.string()).optional(),
});
export type LabelEntry = z.infer<typeof entrySchema>;

export const entryId = ({ revision, at, opinion }: LabelEntry): string => hashOf([revision, at, opinion]);

/**
 * The entries of one label that nothing has replaced, oldest first. There are several only if the label was changed in
 * two copies of a run. Each copy then counted revisions by itself, so a higher revision may be the older one.
 */
export function newestEntries(all: LabelEntry[]): LabelEntry[] {
  const entries = [...new Map(all.map((entry) => [entryId(entry), entry])).values()];
  const isReplaced = (old: LabelEntry): boolean => {
    const later = entries.filter(({ revision }) => revision > old.revision);
    const isAlone = entries.every((other) => other === old || other.revision !== old.revision);
    return later.some(({ replaces, at }) => isAlone || (replaces ? replaces.includes(entryId(old)) : at >= old.at));
  };
  return entries
    .filter((entry) => !isReplaced(entry))
    .sort((a, b) => a.at.localeCompare(b.at) || entryId(a).localeCompare(entryId(b)));
}
