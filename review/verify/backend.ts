import { z } from 'zod';
import { readDrafts } from '../../data/authoring/drafts.ts';
import { currentRow, publishedRows } from '../../data/authoring/publish.ts';
import { reviewSchema, type Draft, type NewReview, type Review } from '../../data/authoring/records.ts';
import { saveReview, type DraftAndRow } from '../../data/authoring/reviews.ts';
import { personKey } from '../../data/run/labels/label.ts';
import { formatSpan, parseSpans } from '../../data/tasks/dataset/clues.ts';
import { TASK_FILE } from '../../data/tasks/dataset/fileNames.ts';
import { domainNamed } from '../../data/tasks/dataset/sites.ts';
import type { TableRow } from '../../data/tasks/table/index.ts';
import { DOMAINS, type Span } from '../../data/tasks/task.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { tryOrUndefined } from '../../util/tryOrUndefined.ts';
import { fileWithin, orNotFound, HttpError, requireVersion, sessionOf, type ReviewBackend } from '../backend.ts';
import type { DraftForm, DraftItem, ItemState } from '../protocol.ts';

const decisionSchema = z.object({
  yes: z.boolean(),
  form: reviewSchema
    .pick({ domain: true, ratings: true })
    .extend({ instruction: z.string().trim().max(10_000), clues: z.string(), note: z.string() }),
});

function formOf(task: Pick<NewReview, 'instruction' | 'domain' | 'clues'> & Partial<NewReview>): DraftForm {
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

function reviewByAnother({ review }: Draft, person: string): Review | undefined {
  return review && personKey(review.reviewer) !== personKey(person) ? review : undefined;
}

/** The draft as `person` should see it: with the latest review, and with any edit made in the task file since. */
function draftState({ draft, row }: DraftAndRow, person: string): ItemState<DraftForm> {
  const { review } = draft;
  const reviewed = formOf(review ?? draft);
  const stored = row ? withEditsFrom(row, reviewed) : reviewed;
  const other = reviewByAnother(draft, person);
  // The task's wording is everyone's. Ratings and a note are one person's opinion.
  const form = other ? { ...stored, ratings: {}, note: '' } : stored;
  const ratings = Object.entries(stored.ratings).map(
    ([name, grade]) => `${name.replace(/[A-Z]/, ' $&').toLowerCase()} ${grade}`,
  );
  const notices = [
    other && `Already ${other.decision} by ${other.reviewer}.`,
    other && ratings.length > 0 && `Their ratings: ${ratings.join(', ')}.`,
    other?.note && `Their note: “${other.note}”`,
    hashOf(stored) !== hashOf(reviewed) && `This shows the edits that were made in ${TASK_FILE}.`,
  ];
  return {
    version: hashOf([draft.vid, review?.at, stored, row?.raw]),
    decision: review ? { yes: review.decision === 'accepted', form } : null,
    form,
    notice: notices.filter(Boolean).join(' ') || undefined,
  };
}

function originOf({ source, models, review }: Draft): string[] {
  return [
    `${source.name}, ${formatSpan(source)}`,
    `Captions by ${models.profile}, task by ${models.write}`,
    ...(review ? [`Last ${review.decision} by ${review.reviewer}`] : []),
  ];
}

/** Drafts can still be looked at while the task file has a mistake in it. A save then fails, and names the mistake. */
const rowsIfReadable = (dir: string): TableRow[] => tryOrUndefined(() => publishedRows(dir)) ?? [];

/** A bad span may be the reason for a rejection, so a rejected draft keeps its own if the text cannot be read. */
function cluesOf(text: string, draft: Draft, isAccepted: boolean): Span[] {
  try {
    return parseSpans(text);
  } catch (error) {
    if (!isAccepted) return draft.clues;
    throw new HttpError(400, `The clue span ${messageOf(error)}. Write it as 01:05-01:10.`);
  }
}

/** A dataset's drafted tasks, for one person to correct and accept or reject. */
export function verifyBackend(
  dir: string,
  { person, screenedOut }: { person: string; screenedOut?: boolean },
): ReviewBackend<DraftItem, DraftForm> {
  const isOffered = ({ rejection, review }: Draft): unknown => screenedOut || !rejection || review;
  const draftAt = (key: string): Draft => orNotFound(readDrafts(dir).find(({ id }) => String(id) === key));
  const drafts = readDrafts(dir);
  if (!drafts.some(isOffered)) {
    const remedy = drafts.length > 0 ? 'Add --screened-out to see the others' : 'Generate from other videos';
    throw new InputError(`${displayPath(dir)} has no draft that passed screening. ${remedy}.`);
  }
  const session = sessionOf('verify', person, dir);

  return {
    page: 'verify',
    session,
    queue() {
      const rows = rowsIfReadable(dir);
      const offered = readDrafts(dir).filter(isOffered);
      const entries = offered.map((draft) => {
        const { decision } = draftState({ draft, row: currentRow(draft, rows) }, person);
        return { key: String(draft.id), decision };
      });
      return { person, session, entries };
    },
    item(key) {
      const draft = draftAt(key);
      const { id, site, target, cues, whyVideo, rejection, seconds } = draft;
      const shown = {
        drafted: formOf(draft),
        domains: DOMAINS,
        videoUrl: `/media/${id}/video`,
        origin: originOf(draft),
      };
      const state = draftState({ draft, row: currentRow(draft, rowsIfReadable(dir)) }, person);
      return { id, site, target, cues, whyVideo, rejection, seconds, ...shown, ...state };
    },
    media: (key) => fileWithin(dir, draftAt(key).videoPath),
    async save(key, decision, version) {
      const { id } = draftAt(key);
      const { yes, form } = decisionSchema.parse(decision);
      const saved = await saveReview(dir, id, (current) => {
        const state = draftState(current, person);
        requireVersion(state, version);
        if (yes && !form.instruction) throw new HttpError(400, 'The instruction is empty. Press E and write one.');
        return {
          ...form,
          decision: yes ? 'accepted' : 'rejected',
          reviewer: person,
          instruction: form.instruction || state.form.instruction,
          clues: cluesOf(form.clues, current.draft, yes),
          note: form.note.trim() || undefined,
        };
      });
      return draftState(saved, person);
    },
    async undo(key, _before, version) {
      const saved = await saveReview(dir, draftAt(key).id, (current) => {
        requireVersion(draftState(current, person), version);
        const other = reviewByAnother(current.draft, person);
        if (!other) return null;
        throw new HttpError(409, `The latest review is by ${other.reviewer}. Accept or reject to overrule it.`);
      });
      return draftState(saved, person);
    },
  };
}
