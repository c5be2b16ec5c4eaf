import { z } from 'zod';
import { readDrafts, saveReview, spanProblem, undoReview } from '../../data/authoring/drafts.ts';
import { reviewSchema, type Draft, type NewReview } from '../../data/authoring/records.ts';
import { formatSpan, parseSpans } from '../../data/dataset/clues.ts';
import { InputError, messageOf } from '../../data/util/errors.ts';
import { displayPath } from '../../data/util/files.ts';
import { personKey } from '../../data/labels/label.ts';
import { DOMAINS, type Span } from '../../data/task.ts';
import type { ReviewDecision, DraftForm, DraftItem, Queue } from '../protocol.ts';
import { fileWithin } from '../sendFile.ts';
import { orNotFound, HttpError, type ReviewBackend } from '../backend.ts';

const decisionSchema = z.object({
  yes: z.boolean(),
  form: reviewSchema
    .pick({ instruction: true, domain: true, ratings: true })
    .extend({ clues: z.string(), note: z.string() }),
});

function formOf(task: Pick<NewReview, 'instruction' | 'domain' | 'clues'> & Partial<NewReview>): DraftForm {
  const { instruction, domain, clues, ratings = {}, note = '' } = task;
  return { instruction, domain, clues: clues.map(formatSpan).join(', '), ratings, note };
}

function decisionOf({ review }: Draft): ReviewDecision<DraftForm> | null {
  return review ? { yes: review.decision === 'accepted', form: formOf(review) } : null;
}

function originOf({ source, models, review }: Draft): string[] {
  return [
    `${source.name}, ${formatSpan(source)}`,
    `Captions by ${models.profile}, task by ${models.write}`,
    ...(review ? [`Last ${review.decision} by ${review.reviewer}`] : []),
  ];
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
  private readonly dir: string;
  private readonly person: string;
  private readonly withScreenedOut: boolean;

  constructor(dir: string, { person, screenedOut = false }: { person: string; screenedOut?: boolean }) {
    this.dir = dir;
    this.person = person;
    this.withScreenedOut = screenedOut;
    if (this.queue().entries.length > 0) return;
    const remedy = readDrafts(dir).length > 0 ? 'Add --screened-out to see the others' : 'Generate from other videos';
    throw new InputError(`${displayPath(dir)} has no draft that passed screening. ${remedy}.`);
  }

  queue(): Queue<DraftForm> {
    const entries = readDrafts(this.dir)
      .filter(({ rejection, review }) => this.withScreenedOut || !rejection || review)
      .map((draft) => ({ key: String(draft.id), decision: decisionOf(draft) }));
    return { person: this.person, entries };
  }

  item(key: string): DraftItem {
    const draft = this.draft(key);
    const { id, site, target, cues, whyVideo, rejection, seconds } = draft;
    const shown = { drafted: formOf(draft), domains: DOMAINS, videoUrl: `/media/${id}/video`, origin: originOf(draft) };
    return { id, site, target, cues, whyVideo, rejection, seconds, ...shown };
  }

  media(key: string): string | undefined {
    return fileWithin(this.dir, this.draft(key).videoPath);
  }

  async save(key: string, decision: unknown): Promise<void> {
    const draft = this.draft(key);
    const { yes, form } = decisionSchema.parse(decision);
    await saveReview(this.dir, draft.id, {
      ...form,
      decision: yes ? 'accepted' : 'rejected',
      reviewer: this.person,
      clues: cluesOf(form.clues, draft, yes),
      note: form.note.trim() || undefined,
    });
  }

  async undo(key: string): Promise<ReviewDecision<DraftForm> | null> {
    const { id, review } = this.draft(key);
    if (review && personKey(review.reviewer) !== personKey(this.person)) {
      throw new HttpError(409, `The latest review is by ${review.reviewer}. Accept or reject to overrule it.`);
    }
    return decisionOf(await undoReview(this.dir, id));
  }

  private draft(key: string): Draft {
    return orNotFound(readDrafts(this.dir).find(({ id }) => String(id) === key));
  }
}
