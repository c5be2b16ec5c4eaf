import { oneLine } from '../util/names.ts';
import { describeJudge } from '../data/run/attempt.ts';
import type { Verdict } from '../data/run/records.ts';

const HEADLINES: Record<Verdict['outcome'], string> = {
  passed: 'passed this episode',
  failed: 'failed this episode',
  unjudged: 'gave no verdict, so this episode is neither a pass nor a failure',
};

/** Removes control characters from a model's text, because a terminal would act on them. */
const printable = (value: string): string => oneLine(value, 2000);

/** A verdict as a person reads it in a failed assertion. */
export function explainVerdict({
  judge,
  outcome,
  reasoning,
  keyPoints,
  scores,
  failureType,
  firstFaultyStep,
  impossible,
  rawReply,
}: Verdict): string {
  const checklist = (keyPoints ?? []).map(({ text, met, reason }) =>
    met ? `  ✓ ${printable(text)}` : `  ✗ ${printable(text)}\n      ${printable(reason)}`,
  );
  const grades = Object.entries(scores ?? {}).map(([name, score]) => `${printable(name)} ${Number(score.toFixed(2))}`);
  const paragraphs = [
    `${describeJudge(judge).replace('the', 'The')} ${HEADLINES[outcome]}.`,
    checklist.join('\n'),
    grades.length > 0 && `Scores: ${grades.join(', ')}`,
    printable(reasoning),
    firstFaultyStep !== undefined && `The first faulty step is step ${firstFaultyStep}.`,
    impossible && `The judge thinks that this task is no longer possible: ${printable(impossible)}`,
    failureType && `Failure type (model-labelled): ${printable(failureType)}`,
    rawReply !== undefined && `Its last reply: ${printable(rawReply) || '(empty)'}`,
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}
