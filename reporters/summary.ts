import { FORMAT_VERSION } from '../data/files.ts';
import { personKey } from '../data/labels/label.ts';
import type { PlannedProject } from '../data/run/projects.ts';
import { GOAL_CHECK } from '../data/run/records.ts';
import type { Outcome } from '../data/run/results.ts';
import { DOMAINS } from '../data/task.ts';
import { costOf, type Cost, type CostSplit } from './cost.ts';
import { distinct } from './format.ts';
import { judgesOf } from './judges.ts';
import { gradedAgreementOfRows, type GradedAgreement } from './persona/agreement.ts';
import { personaSummary, type PersonaSummary } from './persona/scores.ts';
import { provenanceOf, type Provenance } from './provenance.ts';
import { failureTypeOf, isGoalCheck, successOf, verdictBy, votesOf, type Row, type RowVerdict } from './rows.ts';
import { agreementOf, judgeAgreementOf, peopleAgreementOf } from './stats/agreement.ts';
import type { Agreement, JudgeAgreement, PeopleAgreement, Rated } from './stats/agreement.ts';
import { count, mean, perGroup } from './stats/basics.ts';
import { confusionOf, type Confusion } from './stats/confusion.ts';
import { isComplete, scoreOf, type Score } from './stats/score.ts';

export interface AgentSummary extends Score {
  complete: boolean;
  /** `total` counts episodes: each of `tasks`, `repeats` times. */
  tasks: number;
  repeats: number;
  domains: Record<string, Score>;
  /** A task that names two sites counts under both. */
  sites: Record<string, Score>;
  /** The score that each judge of these episodes would give. */
  judges: Record<string, Score>;
  /** The scoring verdicts against human labels. */
  agreement?: Agreement;
  /** Each judge against the goal check, which is no human label. */
  goalAgreement?: Record<string, Confusion>;
  /** Model-labelled. */
  failureTypes: Record<string, number>;
  meanSteps: number | null;
  meanSeconds: number | null;
  /** Episodes that ran out of steps, time or money. */
  endedByLimit: number;
  cost: Cost;
  /** Task ids. */
  unscored: Record<'error' | 'unjudged' | 'missing', string[]>;
  unverified: string[];
  excluded: { id: string; reason: string }[];
  provenance: Provenance;
  persona?: PersonaSummary;
}

/** The content of summary.json, which docs/reports.md describes. */
export interface Summary {
  formatVersion: typeof FORMAT_VERSION;
  complete: boolean;
  /** A shard's summary covers its own tasks only. */
  scope: 'run' | 'shard';
  agents: Record<string, AgentSummary>;
  cost: Cost;
  humanLabels?: {
    episodes: number;
    people: number;
    /** Episodes labelled in a table, which need not be a random sample. */
    fromTables: number;
    amongPeople: PeopleAgreement;
    judges: Record<string, JudgeAgreement>;
    /** Each Persona2Web judge's scores against the people's grades. */
    graded?: Record<string, GradedAgreement>;
  };
}

interface ProjectRows {
  plan: PlannedProject;
  rows: Row[];
  spent: CostSplit[];
}

function rated(row: Row, verdict: RowVerdict | undefined): Rated {
  return { agent: row.project, domain: row.task.domain, verdict: successOf(verdict), votes: votesOf(row) };
}

const isLabelled = ({ labels }: Row): boolean => labels.length > 0;

const allVerdicts = (rows: Row[]): RowVerdict[] => rows.flatMap(({ verdicts }) => verdicts);

/** The paper's domains in its order, then any others. */
export function byDomain(a: string, b: string): number {
  const rank = (domain: string): number => [...DOMAINS, domain].indexOf(domain);
  return rank(a) - rank(b) || a.localeCompare(b, 'en');
}

const inDomainOrder = (rows: Row[]): Row[] => rows.toSorted((a, b) => byDomain(a.task.domain, b.task.domain));

function scoresByJudge(rows: Row[]): Record<string, Score> {
  const scores = judgesOf(allVerdicts(rows)).map(({ label, judge }) => {
    const rejudged = rows.map((row) => ({
      task: row.task,
      outcome: row.episodeId ? (verdictBy(row, judge)?.gives ?? 'unjudged') : row.outcome,
    }));
    return [label, scoreOf(rejudged)] as const;
  });
  return Object.fromEntries(scores);
}

function goalAgreementOf(rows: Row[]): Record<string, Confusion> | undefined {
  const judges = judgesOf(allVerdicts(rows)).filter(({ judge }) => !isGoalCheck(judge));
  const entries = judges.flatMap(({ label, judge }) => {
    const pairs = rows.flatMap((row) => {
      const [verdict, reference] = [successOf(verdictBy(row, judge)), successOf(verdictBy(row, GOAL_CHECK))];
      return verdict === undefined || reference === undefined ? [] : [{ verdict, reference }];
    });
    return pairs.length > 0 ? [[label, confusionOf(pairs)] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function agentSummary({ plan, rows, spent }: ProjectRows): AgentSummary {
  const score = scoreOf(rows);
  const ids = (test: (row: Row) => boolean | undefined): string[] =>
    distinct(rows.filter(test).map(({ task }) => task.id));
  const idsOf = (wanted: Outcome): string[] => ids(({ outcome }) => outcome === wanted);
  const onSites = rows.flatMap(({ task, outcome }) => task.sites.map((site) => ({ site, task, outcome })));
  return {
    ...score,
    complete: isComplete(score),
    tasks: ids(() => true).length,
    repeats: plan.repeats,
    domains: perGroup(inDomainOrder(rows), ({ task }) => task.domain, scoreOf),
    sites: perGroup(onSites, ({ site }) => site, scoreOf),
    judges: scoresByJudge(rows),
    agreement: rows.some(isLabelled) ? agreementOf(rows.map((row) => rated(row, row.verdict))) : undefined,
    goalAgreement: goalAgreementOf(rows),
    failureTypes: perGroup(
      rows.flatMap((row) => failureTypeOf(row) ?? []),
      String,
      ({ length }) => length,
    ),
    meanSteps: mean(rows.flatMap(({ steps }) => steps ?? [])),
    meanSeconds: mean(rows.flatMap(({ seconds }) => seconds ?? [])),
    endedByLimit: count(rows, ({ ending }) => ending?.endsWith('-limit') === true),
    cost: costOf(spent),
    unscored: { error: idsOf('error'), unjudged: idsOf('unjudged'), missing: idsOf('missing') },
    unverified: ids(({ task }) => task.unverified),
    excluded: plan.tasks.flatMap(({ id, excluded }) => (excluded === undefined ? [] : [{ id, reason: excluded }])),
    provenance: provenanceOf(plan, rows),
    persona: personaSummary(plan, rows),
  };
}

function humanLabelsOf(rows: Row[]): Summary['humanLabels'] {
  const labelled = rows.filter(isLabelled);
  if (labelled.length === 0) return undefined;
  const judges = judgesOf(allVerdicts(labelled)).map(
    ({ label, judge }) =>
      [label, judgeAgreementOf(inDomainOrder(rows).map((row) => rated(row, verdictBy(row, judge))))] as const,
  );
  return {
    episodes: labelled.length,
    people: distinct(labelled.flatMap(({ labels }) => labels.map(({ annotator }) => personKey(annotator)))).length,
    fromTables: count(labelled, ({ labels }) => labels.some(({ source }) => source === 'table')),
    amongPeople: peopleAgreementOf(labelled.map(votesOf)),
    judges: Object.fromEntries(judges),
    graded: gradedAgreementOfRows(labelled),
  };
}

export function summarise(projects: ProjectRows[], scope: Summary['scope'], spent: CostSplit[]): Summary {
  const agents = projects.map((project) => [project.plan.project, agentSummary(project)] as const);
  return {
    formatVersion: FORMAT_VERSION,
    complete: agents.length > 0 && agents.every(([, { complete }]) => complete),
    scope,
    agents: Object.fromEntries(agents),
    cost: costOf(spent),
    humanLabels: humanLabelsOf(projects.flatMap(({ rows }) => rows)),
  };
}

/** Best first. */
export function ranked({ agents }: Summary): [name: string, agent: AgentSummary][] {
  return Object.entries(agents).sort(([, a], [, b]) => (b.successRate ?? -1) - (a.successRate ?? -1));
}
