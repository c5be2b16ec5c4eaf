// Every prompt asks for JSON. These read the replies of a model that writes prose all the same.
// Each gives undefined where a reply could mean two things.
import { FAILURE_TYPES, type FailureType } from '../../data/run/failureTypes.ts';
import { unescaped, visible } from './untrusted.ts';

const LABEL = '(?:(?:final )?verdict|status)';
const SUCCESS = 'success(?:ful)?';
const FAILURE = '(?:fail(?:ure|ed)?|unsuccessful|not (?:a )?success(?:ful)?)';
const stated = (word: string): string => String.raw`${LABEL}\s*:\s*["'“]?${word}["'”]?\.?[ \t]*$`;
const mentioned = (word: string): RegExp => new RegExp(String.raw`${LABEL}\W{1,8}${word}\b`, 'i');

/** A pass must be alone on its line. A failure may also follow a sentence, because real replies do that. */
const SUCCESS_LINE = new RegExp(`^${stated(SUCCESS)}`, 'im');
const FAILURE_LINE = new RegExp(`(?:^|[.!?] +)${stated(FAILURE)}`, 'im');
/** `Verdict` as a heading, above the reply's last line. */
const HEADING = new RegExp(String.raw`(?<=^|\n)(${LABEL}):? *\n+(?=.+$)`, 'i');
const TYPE_LINE = /^failure ?type\s*:\s*(.+)$/im;
const UNMET_KEY_POINT = /(?:key ?point |^)\d+\W+(?:(?:is|was) )?(?:not met|unmet|not satisfied)|: not met\b/im;
/** A score must start a line or a sentence, and must not be part of a longer number or a range. */
const SCORE = /(?:^|(?<=[.!?] +))score\s*:?\s*([1-5])(?:\/5)?(?![\d/%]|[.,–-]\d| (?:or|to) \d)/gim;

function withoutMarkdown(reply: string): string {
  return visible(reply)
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/[*_]|^#+ */gm, '')
    .trim();
}

/** Whether a text holds something that could be taken for a passing verdict. */
export function mentionsPass(value: string): boolean {
  return mentioned(SUCCESS).test(withoutMarkdown(unescaped(value)));
}

/** The verdict must end the reply, so that a verdict quoted earlier is never mistaken for the judge's own. */
export function readVerdict(reply: string): { verdict: 'success' | 'failure'; reasoning: string } | undefined {
  const plain = withoutMarkdown(reply).replace(TYPE_LINE, '').trim().replace(HEADING, '$1: ');
  const lastLine = plain.slice(plain.lastIndexOf('\n') + 1);
  const before = plain.slice(0, -lastLine.length).trim();
  if (FAILURE_LINE.test(lastLine)) {
    return SUCCESS_LINE.test(before) ? undefined : { verdict: 'failure', reasoning: plain };
  }
  const isQuoted = /:\s*["“]?$/.test(before);
  const isContradicted = mentioned(FAILURE).test(before) || UNMET_KEY_POINT.test(before);
  return SUCCESS_LINE.test(lastLine) && !isQuoted && !isContradicted
    ? { verdict: 'success', reasoning: plain }
    : undefined;
}

/** A line such as `Score: 4`, or a heading `Score` with the digit below it. */
export function readScore(reply: string): { summary: string; score: number } | undefined {
  const plain = withoutMarkdown(reply);
  const found = [...plain.matchAll(SCORE)];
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
  const named = TYPE_LINE.exec(plain)?.[1] ?? plain;
  return FAILURE_TYPES.find((type) => type === named.replace(/["'.]/g, '').trim());
}
