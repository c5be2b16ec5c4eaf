// Readers for models without structured output. Each gives undefined where a reply could mean two things.
import { FAILURE_TYPES, type FailureType } from '../../data/failureTypes.ts';
import { visible } from './untrusted.ts';

const LABEL = String.raw`(?:(?:final )?verdict|status)`;
const WORDS = { success: 'success(?:ful)?', failure: '(?:fail(?:ure|ed)?|unsuccessful|not (?:a )?success(?:ful)?)' };
const stated = (word: string): string => String.raw`${LABEL}\s*:\s*["'“]?${word}["'”]?\.?[ \t]*$`;

/** A pass stands alone on its line. A failure may also follow a sentence, as real replies have it. */
const SUCCESS_LINE = new RegExp(`^${stated(WORDS.success)}`, 'im');
const FAILURE_LINE = new RegExp(String.raw`(?:^|[.!?] +)${stated(WORDS.failure)}`, 'im');
const mention = (word: string): RegExp => new RegExp(String.raw`${LABEL}\W{1,8}${word}\b`, 'i');
const UNMET_KEY_POINT = /key ?point \d+\W+(?:(?:is|was) )?(?:not met|unmet|not satisfied)/i;

function withoutMarkdown(reply: string): string {
  return visible(reply)
    .replace(/\r/g, '')
    .replace(/[*_]|^#+ */gm, '')
    .trim();
}

/** Whether a text holds something that could be taken for a passing verdict. */
export function mentionsPass(value: string): boolean {
  return mention(WORDS.success).test(withoutMarkdown(value));
}

/** The verdict must end the reply, so that one quoted along the way is never taken for the judge's own. */
export function readVerdict(reply: string): { verdict: 'success' | 'failure'; reasoning: string } | undefined {
  const plain = withoutMarkdown(reply).replace(new RegExp(`^(${LABEL}):? *\n+(?=.+$(?![^]))`, 'im'), '$1: ');
  const lastLine = plain.slice(plain.lastIndexOf('\n') + 1);
  const before = plain.slice(0, -lastLine.length).trim();
  if (FAILURE_LINE.test(lastLine)) {
    return SUCCESS_LINE.test(before) ? undefined : { verdict: 'failure', reasoning: plain };
  }
  const isQuoted = /[:"“]$/.test(before) && !/[.!?]["”]$/.test(before);
  const isContradicted = mention(WORDS.failure).test(before) || UNMET_KEY_POINT.test(before);
  return SUCCESS_LINE.test(lastLine) && !isQuoted && !isContradicted
    ? { verdict: 'success', reasoning: plain }
    : undefined;
}

/** A line such as `Score: 4`, or a heading `Score` with the digit below it. */
export function readScore(reply: string): { summary: string; score: number } | undefined {
  const plain = withoutMarkdown(reply);
  const found = [
    ...plain.matchAll(/(?:^|(?<=[.!?] +))score\s*:?\s*([1-5])(?:\/5)?(?![\d/%]|[.,]\d|[-–]\d| (?:or|to) \d)/gim),
  ];
  const [first] = found;
  if (!first || found.some((match) => match[1] !== first[1])) return undefined;
  const summary = plain.slice(0, first.index).replace(/^(?:summary|reasoning):?/i, '');
  return { summary: summary.trim(), score: Number(first[1]) };
}

/** The items of a numbered or bulleted list. */
export function readList(reply: string): string[] {
  return [...withoutMarkdown(reply.replace(/^ *\* /gm, '- ')).matchAll(/^ *(?:\d+[.)]|[-•]) +(.+)$/gm)].flatMap(
    (match) => match[1]?.trim() ?? [],
  );
}

/** A line such as `Failure type: coarse matching`, or the type's name alone. */
export function readFailureType(reply: string): FailureType | undefined {
  const plain = withoutMarkdown(reply).toLowerCase();
  const named = /^failure ?type\s*:\s*(.+)$/m.exec(plain)?.[1] ?? plain;
  return FAILURE_TYPES.find((type) => type === named.replace(/["'.]/g, '').trim());
}
