import { oneLine } from '../../util/names.ts';
import type { Episode, Step } from '../../data/run/records.ts';
import type { Part } from '../../models/model.ts';
import { MissingEvidenceError } from './errors.ts';
import { untrusted } from './untrusted.ts';

const MAX_ENTRY = 400;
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
export function describeStep(step: Step, previous?: Step): string {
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
