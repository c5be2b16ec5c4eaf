import { z } from 'zod';
import { readDrafts, spanProblem } from '../../data/authoring/drafts.ts';
import { currentRow, publishedRows } from '../../data/authoring/publish.ts';
import { reviewSchema, type Draft } from '../../data/authoring/records.ts';
import { saveReview } from '../../data/authoring/reviews.ts';
import { formatSpan, parseSpans } from '../../data/tasks/ego2web/clues.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import type { TableRow } from '../../data/tasks/table/index.ts';
import { DOMAINS, type Span } from '../../data/tasks/task.ts';
import type { DraftForm, DraftItem, ItemState, Queue } from '../protocol.ts';
import { fileWithin } from '../sendFile.ts';
import { orNotFound, HttpError, requireVersion, sessionOf, type ReviewBackend } from '../backend.ts';
import { draftState, formOf, reviewByAnother } from './draftState.ts';

const decisionSchema = z.object({
  yes: z.boolean(),
  form: reviewSchema
    .pick({ domain: true, ratings: true })
    .extend({ instruction: z.string().trim().max(10_000), clues: z.string(), note: z.string() }),
});

function originOf({ source, models, review }: Draft): string[] {
  return [
    `${source.name}, ${formatSpan(source)}`,
    `Captions by ${models.profile}, task by ${models.write}`,
    ...(review ? [`Last ${review.decision} by ${review.reviewer}`] : []),
  ];
}

/** Drafts can still be looked at while the task file has a mistake in it. A save then fails, and names the mistake. */
function rowsIfReadable(dir: string): TableRow[] {
  try {
    return publishedRows(dir);
  } catch {
    return [];
  }
}

/** A bad span may be the reason for a rejection, so only an accepted draft needs a valid one. */
function cluesOf(text: string, draft: Draft, isAccepted: boolean): Span[] {
  let clues: Span[];
  try {
    clues = parseSpans(text);
  } catch (error) {
    if (!isAccepted) return draft.clues;
    throw new HttpError(400, `The clue span ${messageOf(error)}. Write it as 01:05-01:10.`);
  }
  const problem = isAccepted && spanProblem(clues, draft.seconds);
  if (problem) throw new HttpError(400, `Correct the clue span: ${problem}.`);
  return clues;
}

/** A dataset's drafted tasks, for one person to correct and accept or reject. */
export class VerifyBackend implements ReviewBackend {
  readonly page = 'verify';
  readonly session: string;
  private readonly dir: string;
  private readonly person: string;
  private readonly withScreenedOut: boolean;

  constructor(dir: string, { person, screenedOut = false }: { person: string; screenedOut?: boolean }) {
    this.dir = dir;
    this.person = person;
    this.withScreenedOut = screenedOut;
    const drafts = readDrafts(dir);
    this.session = sessionOf(this.page, person, dir);
    if (this.queue().entries.length > 0) return;
    const remedy = drafts.length > 0 ? 'Add --screened-out to see the others' : 'Generate from other videos';
    throw new InputError(`${displayPath(dir)} has no draft that passed screening. ${remedy}.`);
  }

  queue(): Queue<DraftForm> {
    const rows = rowsIfReadable(this.dir);
    const entries = readDrafts(this.dir)
      .filter(({ rejection, review }) => this.withScreenedOut || !rejection || review)
      .map((draft) => ({ key: String(draft.id), decision: this.state(draft, rows).decision }));
    return { person: this.person, session: this.session, entries };
  }

  item(key: string): DraftItem & ItemState<DraftForm> {
    const draft = this.draft(key);
    const { id, site, target, cues, whyVideo, rejection, seconds } = draft;
    const shown = { drafted: formOf(draft), domains: DOMAINS, videoUrl: `/media/${id}/video`, origin: originOf(draft) };
    const state = this.state(draft, rowsIfReadable(this.dir));
    return { id, site, target, cues, whyVideo, rejection, seconds, ...shown, ...state };
  }

  media(key: string): string | undefined {
    return fileWithin(this.dir, this.draft(key).videoPath);
  }

  async save(key: string, decision: unknown, version?: string): Promise<ItemState<DraftForm>> {
    const { id } = this.draft(key);
    const { yes, form } = decisionSchema.parse(decision);
    const saved = await saveReview(this.dir, id, (current) => {
      const state = draftState(current, this.person);
      requireVersion(state, version);
      if (yes && !form.instruction) throw new HttpError(400, 'The instruction is empty. Press E and write one.');
      return {
        ...form,
        decision: yes ? 'accepted' : 'rejected',
        reviewer: this.person,
        instruction: form.instruction || state.form.instruction,
        clues: cluesOf(form.clues, current.draft, yes),
        note: form.note.trim() || undefined,
      };
    });
    return draftState(saved, this.person);
  }

  async undo(key: string, _before?: unknown, version?: string): Promise<ItemState<DraftForm>> {
    const saved = await saveReview(this.dir, this.draft(key).id, (current) => {
      requireVersion(draftState(current, this.person), version);
      const other = reviewByAnother(current.draft, this.person);
      if (!other) return null;
      throw new HttpError(409, `The latest review is by ${other.reviewer}. Accept or reject to overrule it.`);
    });
    return draftState(saved, this.person);
  }

  private state(draft: Draft, rows: TableRow[]): ItemState<DraftForm> {
    return draftState({ draft, row: currentRow(draft, rows) }, this.person);
  }

  private draft(key: string): Draft {
    return orNotFound(readDrafts(this.dir).find(({ id }) => String(id) === key));
  }
}
