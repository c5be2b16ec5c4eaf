import { FORMAT_VERSION } from '../../util/files.ts';
import { describeJudge } from '../../data/run/attempt.ts';
import { personKey } from '../../data/run/labels/label.ts';
import type { PlannedProject } from '../../data/run/projects.ts';
import { GOAL_CHECK, type JudgeIdentity } from '../../data/run/records.ts';
import { isScored, type Outcome } from '../../data/run/results.ts';
import { BENCHMARKS } from '../benchmarks.ts';
import { totalCost, type CostSplit } from './cost.ts';
import { distinct } from '../format.ts';
import { checkedVerdictsOf, judgesIn } from './judges.ts';
import { provenanceOf } from './provenance.ts';
import { failureTypeOf, humanLabelOf, successOf, verdictBy, votesOf } from './resultRow.ts';
import type { ProjectRows, ResultRow, ShortVerdict } from './resultRow.ts';
import { agreementOf, judgeAgreementOf, peopleAgreementOf, type VerdictAndVotes } from '../stats/agreement.ts';
import { count, mean, perGroup, whereKnown } from '../stats/basics.ts';
import { confusionOf, type Confusion } from '../stats/confusion.ts';
import { gradedAgreementOf } from '../stats/gradedAgreement.ts';
import { repeatsOf } from '../stats/repeats.ts';
import { scoredCount, scoreOf, type Score } from '../stats/score.ts';
import { byDomain, type AgentSummary, type Summary } from './summary.ts';

type ProjectAndCost = ProjectRows & { spent: CostSplit[] };

function verdictAndVotes(row: ResultRow, verdict: ShortVerdict | undefined): VerdictAndVotes {
  const { id: taskId, domain, video } = row.task;
  return { agent: row.project, domain, taskId, video: video?.id, verdict: successOf(verdict), votes: votesOf(row) };
}

const isLabelled = ({ labels }: ResultRow): boolean => labels.length > 0;

const inDomainOrder = (rows: ResultRow[]): ResultRow[] =>
  rows.toSorted((a, b) => byDomain(a.task.domain, b.task.domain));

/** The score that one judge would give. An episode that met an outage stays an error under every judge. */
function scoreBy(judge: JudgeIdentity, rows: ResultRow[]): Score {
  const outcomeOf = (row: ResultRow): Outcome => {
    if (!row.episodeId || (row.hadOutage && row.outcome === 'error')) return row.outcome;
    return verdictBy(row, judge)?.episodeOutcome ?? 'unjudged';
  };
  return scoreOf(rows.map((row) => ({ task: row.task, hasCrashed: row.hasCrashed, outcome: outcomeOf(row) })));
}

function humanScoreOf(rows: ResultRow[]): Score | undefined {
  const labelled = rows.flatMap((row) => {
    const label = humanLabelOf(row);
    return label === undefined ? [] : { task: row.task, outcome: label ? ('passed' as const) : ('failed' as const) };
  });
  return labelled.length > 0 ? scoreOf(labelled) : undefined;
}

const tally = (names: string[]): Record<string, number> => perGroup(names, String, ({ length }) => length);

function flaggedImpossible(rows: ResultRow[]): AgentSummary['flaggedImpossible'] {
  const flags = rows.flatMap(({ task, verdicts }) =>
    verdicts.flatMap(({ impossible }) => (impossible ? [[task.id, impossible] as const] : [])),
  );
  return Array.from(new Map(flags), ([id, reason]) => ({ id, reason }));
}

function subsetOf({ subset, tasks, dataset }: PlannedProject): AgentSummary['subset'] {
  if (!subset || tasks.length >= dataset.size) return undefined;
  const { order = [], ...drawn } = subset;
  const planned = new Set(tasks.map(({ id }) => id));
  return order.every((id) => planned.has(id)) ? drawn : undefined;
}

const idsOf = (rows: Pick<ResultRow, 'task'>[]): string[] => distinct(rows.map(({ task }) => task.id));

function agentSummary({ plan, rows, spent }: ProjectAndCost): AgentSummary {
  const score = scoreOf(rows);
  const ids = (test: (row: ResultRow) => unknown): string[] => idsOf(rows.filter(test));
  const idsIfAny = (test: (row: ResultRow) => unknown): string[] | undefined =>
    rows.some(test) ? ids(test) : undefined;
  const idsWith = (wanted: Outcome): string[] => ids(({ outcome }) => outcome === wanted);
  const notable = rows.filter(isScored).flatMap(({ notableEnding }) => notableEnding ?? []);
  const checkedVerdicts = checkedVerdictsOf(rows);
  const agreementWith = (check: JudgeIdentity): Record<string, Confusion> | undefined => {
    const checked = checkedVerdicts.filter(({ against }) => against === describeJudge(check));
    return checked.length > 0 ? perGroup(checked, ({ judge }) => judge, confusionOf) : undefined;
  };
  const judges = judgesIn(rows);
  const checks = judges.filter(({ judge }) => judge.isCheck);
  const onSites = rows.flatMap((row) => row.task.sites.map((site) => ({ ...row, site })));
  const restarted = rows.filter(({ tries = 0 }) => tries > 1);
  const causes = restarted.flatMap(({ task, earlierFaults = [] }) => earlierFaults.map((cause) => ({ task, cause })));
  return {
    ...score,
    complete: score.total > 0 && scoredCount(score) === score.total,
    tasks: idsOf(rows).length,
    repeats: plan.repeats,
    subset: subsetOf(plan),
    domains: perGroup(inDomainOrder(rows), ({ task }) => task.domain, scoreOf),
    sites: perGroup(onSites, ({ site }) => site, scoreOf),
    judges: Object.fromEntries(judges.map(({ label, judge }) => [label, scoreBy(judge, rows)])),
    agreement: rows.some(isLabelled) ? agreementOf(rows.map((row) => verdictAndVotes(row, row.verdict))) : undefined,
    goalAgreement: agreementWith(GOAL_CHECK),
    checkAgreement: whereKnown(checks.map(({ judge }) => [judge.name, agreementWith(judge)])),
    humanScore: humanScoreOf(rows),
    ...(plan.repeats > 1 && repeatsOf(rows, plan.repeats)),
    passedWithFailedTest: idsIfAny(({ testError }) => testError !== undefined),
    checkedLate: idsIfAny(({ hasLateCheck }) => hasLateCheck),
    failureTypes: tally(rows.flatMap((row) => failureTypeOf(row) ?? [])),
    meanSteps: mean(rows.flatMap(({ steps }) => steps ?? [])),
    meanSeconds: mean(rows.flatMap(({ seconds }) => seconds ?? [])),
    endedByLimit: count(rows, ({ ending }) => ending?.endsWith('-limit') === true),
    restarted: idsOf(restarted).length,
    restartedAfter: causes.length > 0 ? perGroup(causes, ({ cause }) => cause, idsOf) : undefined,
    passedInOutage: count(rows, ({ hadOutage, outcome }) => hadOutage === true && outcome === 'passed') || undefined,
    notableEndings: notable.length > 0 ? tally(notable) : undefined,
    cost: totalCost(spent),
    unscored: { error: idsWith('error'), unjudged: idsWith('unjudged'), missing: idsWith('missing') },
    flaggedImpossible: flaggedImpossible(rows),
    unreadClues: ids(({ task }) => task.unreadClue !== undefined),
    unverified: ids(({ task }) => task.unverified),
    excluded: plan.tasks.flatMap(({ id, excluded }) => (excluded === undefined ? [] : [{ id, reason: excluded }])),
    provenance: provenanceOf(plan, rows),
    ...BENCHMARKS[plan.dataset.benchmark].summaryFields(plan, rows),
  };
}

function humanLabelsOf(rows: ResultRow[]): Summary['humanLabels'] {
  const labelled = rows.filter(isLabelled);
  if (labelled.length === 0) return undefined;
  const judges = judgesIn(labelled).map(({ label, judge }) => ({
    label,
    outcomes: judgeAgreementOf(inDomainOrder(rows).map((row) => verdictAndVotes(row, verdictBy(row, judge)))),
    grades: gradedAgreementOf(labelled.map((row) => ({ verdict: verdictBy(row, judge), labels: row.labels }))),
  }));
  return {
    episodes: labelled.length,
    people: distinct(labelled.flatMap(({ labels }) => labels.map(({ annotator }) => personKey(annotator)))).length,
    fromTables: count(labelled, ({ labels }) => labels.some(({ source }) => source === 'table')),
    amongPeople: peopleAgreementOf(labelled.map(votesOf)),
    judges: Object.fromEntries(judges.map(({ label, outcomes }) => [label, outcomes])),
    graded: whereKnown(judges.map(({ label, grades }) => [label, grades])),
  };
}

export function summarise(projects: ProjectAndCost[], scope: Summary['scope'], spent: CostSplit[]): Summary {
  const agents = projects.map((project) => [project.plan.project, agentSummary(project)] as const);
  return {
    formatVersion: FORMAT_VERSION,
    complete: agents.length > 0 && agents.every(([, { complete }]) => complete),
    scope,
    agents: Object.fromEntries(agents),
    cost: totalCost(spent),
    humanLabels: humanLabelsOf(projects.flatMap(({ rows }) => rows)),
  };
}
