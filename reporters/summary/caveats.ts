import { describeJudge, judgeLabel } from '../../data/run/attempt.ts';
import { distinct, integer, listed, percent, plural, taskNames } from '../format.ts';
import { mixedCodeRemark } from './provenance.ts';
import { labelWarnings } from './labelProblems.ts';
import { causeInWords } from './facts.ts';
import { groupBy } from '../stats/basics.ts';
import { scoredCount, type Score } from '../stats/score.ts';
import { ranked, type AgentSummary, type Summary } from './summary.ts';
import { NOTABLE_ENDINGS, notableEndingSchema, OWNERS } from '../../data/run/faults.ts';

function partialScore([name, agent]: [string, AgentSummary], idLimit: number): string[] {
  if (agent.complete) return [];
  if (!agent.possibleRange) return [`${name} has no task to score.`];
  const [low, high] = agent.possibleRange;
  const kinds = (['error', 'unjudged', 'missing'] as const).filter((kind) => agent[kind] > 0);
  return [
    `${name} is partial: ${integer(scoredCount(agent))} of ${integer(agent.total)} scored. ` +
      `The rest could put its rate anywhere from ${percent(low)} to ${percent(high)}.`,
    ...kinds.map((kind) => `  ${kind} (${integer(agent[kind])}): ${taskNames(agent.unscored[kind], idLimit)}`),
  ];
}

function coverage({ tasks, excluded, subset, provenance: { dataset } }: AgentSummary): string | false {
  const share = `${integer(tasks)} of the dataset's ${plural(dataset.size, 'task')}`;
  if (!subset) return tasks + excluded.length < dataset.size && `the score covers only ${share}.`;
  if (!subset.among) return `a subset, ${share} (seed ${subset.seed}).`;
  return (
    `a subset, ${integer(tasks)} of the ${plural(subset.among, 'task')} that were selected (seed ${subset.seed}). ` +
    'It may not mix domains and sites as the dataset does.'
  );
}

/** A judge that contradicts a check of the true state is a reason to doubt the score. */
function disagreements({ goalAgreement = {}, checkAgreement = {} }: AgentSummary): string[] {
  const own = Object.entries(checkAgreement).map(([name, byJudge]) => [`the check "${name}"`, byJudge] as const);
  return [['the goal check', goalAgreement] as const, ...own].flatMap(([check, byJudge]) =>
    Object.entries(byJudge)
      .filter(([, { fp, fn }]) => fp + fn > 0)
      .map(
        ([judge, { fp, fn, n }]) =>
          `${judge} disagreed with ${check} on ${integer(fp + fn)} of ${plural(n, 'episode')}.`,
      ),
  );
}

/** Gives false unless the first-try rate differs from the score. */
export const firstTryRemark = ({ successRate, successRateFirstTry }: Score): string | false =>
  successRateFirstTry !== successRate && `${percent(successRateFirstTry)} on the first try`;

function restartRemark({ restarted, restartedAfter = {} }: AgentSummary, idLimit: number): string | false {
  const causes = [...OWNERS, 'none' as const].flatMap((cause) => {
    const ids = restartedAfter[cause];
    return ids ? `${ids.length} after ${causeInWords(cause)} (${taskNames(ids, idLimit)})` : [];
  });
  const verb = restarted === 1 ? 'was' : 'were';
  return restarted > 0 && `${plural(restarted, 'task')} ${verb} started more than once: ${causes.join('; ')}.`;
}

function remarksOn(agent: AgentSummary, idLimit: number): string[] {
  const { repeats, excluded, unverified, unreadClues, provenance, passedWithFailedTest, checkedLate } = agent;
  const firstTry = firstTryRemark(agent);
  const reasons = excluded.map(({ id, reason }) => `#${id} (${reason})`);
  const checks = provenance.judges.flatMap((judge) => (judge.isCheck ? describeJudge(judge) : []));
  const impossible = agent.flaggedImpossible.map(({ id }) => id);
  const endings = notableEndingSchema.options.flatMap((kind) => {
    const episodes = agent.notableEndings?.[kind];
    return episodes ? `${plural(episodes, 'scored episode')} ended in ${NOTABLE_ENDINGS[kind]}.` : [];
  });
  return [
    checks.length > 0 && `the score rests on ${listed(checks)}, from your own spec.`,
    ...disagreements(agent),
    mixedCodeRemark(provenance),
    ...endings,
    restartRemark(agent, idLimit),
    firstTry && `${firstTry}, where a task fails if the agent ever crashed on it or left without an answer.`,
    agent.passedInOutage !== undefined &&
      `${plural(agent.passedInOutage, 'episode')} passed in an outage under version 0.2.0, which ran only the failures again.`,
    passedWithFailedTest !== undefined &&
      `${taskNames(passedWithFailedTest, idLimit)} scored a pass, but the test failed on something else. ` +
        'To make an assertion count in the score, put it in `toPassCheck`.',
    checkedLate !== undefined &&
      `${taskNames(checkedLate, idLimit)} had a check on a resume, when the app may no longer have been as the agent left it.`,
    coverage(agent),
    repeats > 1 && `${repeats} repeats of each task, which the intervals do not count as independent.`,
    excluded.length > 0 && `${plural(excluded.length, 'task')} excluded: ${listed(reasons, idLimit)}.`,
    impossible.length > 0 &&
      `a judge flagged ${taskNames(impossible, idLimit)} as no longer possible. ` +
        'Each still counts. Open it in the report, and if you agree, name it in the `exclude` option.',
    unreadClues.length > 0 &&
      `the clue of ${taskNames(unreadClues, idLimit)} could not be read, so the judge gets the whole video.`,
    unverified.length > 0 &&
      `${plural(unverified.length, 'unverified task')}, drafted by a model and checked by nobody.`,
    provenance.reportedModels.length > 1 && `answered by several models: ${listed(provenance.reportedModels)}.`,
  ].filter((remark) => remark !== false);
}

/** Shown when agents differ in these, because one leaderboard makes them look comparable. */
function datasetAndJudge({ provenance: { dataset, judges } }: AgentSummary): string {
  return `on ${dataset.name} (${dataset.hash}), judged by ${listed(judges.map(judgeLabel)) || 'nobody yet'}.`;
}

/** What a reader must know before quoting a rate. An indented line belongs to the one before it. */
export function caveatsOf(summary: Summary, idLimit: number): string[] {
  const agents = ranked(summary);
  const areUnlike = distinct(agents.map(([, agent]) => datasetAndJudge(agent))).length > 1;
  const remarks = agents.flatMap(([name, agent]) =>
    [...(areUnlike ? [datasetAndJudge(agent)] : []), ...remarksOn(agent, idLimit)].map((text) => ({ name, text })),
  );
  const shared = [...groupBy(remarks, ({ text }) => text)].map(
    ([text, about]) => `${about.length > 1 ? 'Each of ' : ''}${listed(about.map(({ name }) => name))}: ${text}`,
  );
  return [
    ...agents.flatMap((agent) => partialScore(agent, idLimit)),
    ...shared,
    ...labelWarnings(summary.labelProblems, idLimit),
  ];
}
