import { oneLine } from '../../util/names.ts';
import { pageExcerpts } from '../../data/run/pageText/excerpts.ts';
import { REWRITE, type Episode, type Retrieval, type Step } from '../../data/run/records.ts';
import type { Part } from '../../models/model.ts';
import { MissingEvidenceError, type JudgeInput } from '../judge.ts';
import { limitsOf } from './limits.ts';
import { untrusted } from './untrusted.ts';

const MAX_ENTRY = 400;
/** Of a record from the history, a search or a thought. */
const MAX_RECORD = 1000;
const MAX_ANSWER = 8000;

const ENDINGS: Record<Episode['ending'], string> = {
  answered: 'The agent ended the attempt with an answer.',
  stopped: 'The agent stopped without an answer.',
  'step-limit': 'The agent ran out of steps.',
  'time-limit': 'The agent ran out of time.',
  'cost-limit': 'The agent ran out of budget.',
};

/** A long answer often ends with its conclusion, so the middle is left out. */
function shortened(answer: string): string {
  const characters = Array.from(answer);
  if (characters.length <= MAX_ANSWER) return answer;
  const [head, tail] = [characters.slice(0, MAX_ANSWER / 2), characters.slice(-MAX_ANSWER / 2)];
  return `${head.join('')} [${characters.length - MAX_ANSWER} characters left out] ${tail.join('')}`;
}

/**
 * One step as the harness recorded it. The agent's thought is left out, because it is not evidence. Each entry is kept
 * on one line, so that a page's text cannot look like a notice from the harness.
 */
function describeStep(step: Step, previous?: Step): string {
  const moved = step.url !== '' && (step.url !== previous?.url || step.title !== previous.title);
  const details = [
    step.error && `failed: ${step.error}`,
    moved && `page: ${step.url} ${step.title}`,
    ...step.notices.map((notice) => `notice: ${notice}`),
  ].filter((detail) => typeof detail === 'string');
  const lines = [`Step ${step.index}: ${step.action}`, ...details].map((line) => oneLine(line, MAX_ENTRY));
  return lines.join('\n  ');
}

export function instructionPart(episode: Episode): Part {
  if (episode.task.instruction.trim() === '') {
    throw new MissingEvidenceError('The episode has no instruction. Import it again with --instruction or --data.');
  }
  return untrusted('instruction', episode.task.instruction);
}

export function actionsPart({ steps, ending }: Episode): Part {
  const lines = steps.map((step, index) => describeStep(step, steps[index - 1]));
  return untrusted('actions', [...lines, ENDINGS[ending]].join('\n'));
}

export function answerPart({ answer }: Episode): Part {
  return untrusted('answer', shortened(answer?.trim() || '(no answer)'));
}

/** Each excerpt has its own <untrusted> tags, so that a page's text cannot pretend to come from another step. */
export function pageTextParts({ episode, model }: JudgeInput): Part[] {
  const excerpts = pageExcerpts(episode, limitsOf(model).excerpts);
  return excerpts.map(({ title, text }) => untrusted(`page text: ${title}`, text));
}

/** Searches overlap a great deal, so each record is written out once. */
function describeRetrieval({ query, method, records }: Retrieval, shown: Set<string>): string {
  if (method === REWRITE) return `The agent's own rewording of the task: ${oneLine(records.join(), 4 * MAX_RECORD)}`;
  const fresh = records.filter((record) => !shown.has(record));
  for (const record of fresh) shown.add(record);
  const repeated = records.length - fresh.length;
  return [
    `Looked up in the user's history: ${oneLine(query, MAX_RECORD)}`,
    ...fresh.map((record) => `record: ${oneLine(record, MAX_RECORD)}`),
    ...(repeated > 0 ? [`and ${repeated} of the records above`] : []),
    ...(records.length === 0 ? ['nothing matched'] : []),
  ].join('\n  ');
}

/** What the agent's searches of the user's history returned. Empty if the task has no history. */
function retrievalParts({ retrievals }: Episode): Part[] {
  if (!retrievals) return [];
  const shown = new Set<string>();
  const searches = retrievals.map((retrieval) => describeRetrieval(retrieval, shown));
  return [untrusted('history', searches.join('\n') || "The agent did not search the user's history.")];
}

/** The whole record of an attempt, with the chosen screenshots in their place. `recordRules` says how to weigh it. */
export function recordParts(input: JudgeInput, screenshots: Part[]): Part[] {
  const { episode } = input;
  return [
    ...retrievalParts(episode),
    actionsPart(episode),
    ...screenshots,
    ...pageTextParts(input),
    answerPart(episode),
  ];
}

/** All that the agent learned, thought and did, in order, and how it ended. */
export function tracePart({ steps, ending, retrievals = [] }: Episode): Part {
  const shown = new Set<string>();
  const lastStep = steps.at(-1)?.index ?? 0;
  const lines = steps.flatMap((step, index) => [
    describeStep(step, steps[index - 1]),
    ...(step.thought ? [`  reasoning: ${oneLine(step.thought, MAX_RECORD)}`] : []),
    ...retrievals
      .filter(({ afterStep }) => Math.min(afterStep, lastStep) === step.index)
      .map((retrieval) => describeRetrieval(retrieval, shown)),
  ]);
  return untrusted('trace', [...lines, ENDINGS[ending]].join('\n'));
}
