import { z } from 'zod';
import { reviewSchema, type Draft, type NewReview, type Review } from '../../data/authoring/records.ts';
import type { DraftAndRow } from '../../data/authoring/reviews.ts';
import { formatSpan } from '../../data/tasks/ego2web/clues.ts';
import { domainNamed } from '../../data/tasks/ego2web/domains.ts';
import { TASK_FILE } from '../../data/tasks/ego2web/fileNames.ts';
import { personKey } from '../../data/run/labels/label.ts';
import type { TableRow } from '../../data/tasks/table/index.ts';
import { hashOf } from '../../util/names.ts';
import type { DraftForm, ItemState } from '../protocol.ts';

export function formOf(task: Pick<NewReview, 'instruction' | 'domain' | 'clues'> & Partial<NewReview>): DraftForm {
  const { instruction, domain, clues, ratings = {}, note = '' } = task;
  return { instruction, domain, clues: clues.map(formatSpan).join(', '), ratings, note };
}

/** A person may have edited the row in the task file. A cell that is not valid keeps the value that `form` has. */
function withEditsFrom({ cells }: TableRow, form: DraftForm): DraftForm {
  const clues = z.array(z.string()).safeParse([cells.visual_clues].flat()).data;
  return {
    instruction: z.string().catch(form.instruction).parse(cells.instruction),
    domain: domainNamed(String(cells.domain)) ?? form.domain,
    clues: clues?.join(', ') ?? form.clues,
    ratings: reviewSchema.shape.ratings.catch(form.ratings).parse(cells.ratings),
    note: form.note,
  };
}

export function reviewByAnother({ review }: Draft, person: string): Review | undefined {
  return review && personKey(review.reviewer) !== personKey(person) ? review : undefined;
}

/** The draft as `person` should see it: with the latest review, and with any edit made in the task file since. */
export function draftState({ draft, row }: DraftAndRow, person: string): ItemState<DraftForm> {
  const { review } = draft;
  const reviewed = formOf(review ?? draft);
  const form = row ? withEditsFrom(row, reviewed) : reviewed;
  const other = reviewByAnother(draft, person);
  const notices = [
    other && `Already ${other.decision} by ${other.reviewer}.`,
    hashOf(form) !== hashOf(reviewed) && `This shows the edits that were made in ${TASK_FILE}.`,
  ];
  return {
    version: hashOf([draft.vid, review?.at, form, row?.raw]),
    decision: review ? { yes: review.decision === 'accepted', form } : null,
    form,
    notice: notices.filter(Boolean).join(' ') || undefined,
  };
}
