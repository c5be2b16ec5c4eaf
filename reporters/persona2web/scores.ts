import { SCORE_NAMES, type ScoreName } from '../../data/run/labels/label.ts';
import { FAILURE_CAUSES, HALVES, type FailureCause, type RubricScore } from '../../data/tasks/persona2web/rubric.ts';
import { judgeLabel } from '../../data/run/attempt.ts';
import type { PlannedProject } from '../../data/run/projects.ts';
import { REWRITE, type JudgeIdentity } from '../../data/run/records.ts';
import { isScored } from '../../data/run/results.ts';
import { distinct } from '../format.ts';
import { verdictBy, type ResultRow } from '../summary/resultRow.ts';
import { count, keyed, mean, perGroup } from '../stats/basics.ts';
import { humanGrade } from '../stats/gradedAgreement.ts';
import { scoreOf, type Score } from '../stats/score.ts';

export interface RubricSummary extends Score {
  /** The episodes behind `scores`. */
  graded: number;
  /** Means from 0 to 1, or null where the judge gives no such score. */
  scores: Record<RubricScore, number | null>;
  /** Model-labelled. */
  failures: Record<FailureCause, number>;
  /** The people's grades, which need no judge. Absent if nobody gave any. */
  people?: { graded: number; scores: Record<ScoreName, number | null> };
}

export interface PersonaSummary extends RubricSummary {
  scheme?: string;
  /** How the history was searched, or where the profile came from. */
  methods: string[];
  /** Whose grades these are. The goal check gives none. */
  gradedBy?: string;
  /** By the paper's level: `0`, `1` and `2`. */
  levels: Record<string, RubricSummary>;
}

/** No mean may mix two judges' grades. This picks the scoring judge if it grades, or else the next that does. */
function gradingJudge(rows: ResultRow[]): JudgeIdentity | undefined {
  const verdicts = [...rows.flatMap(({ verdict }) => verdict ?? []), ...rows.flatMap((row) => row.verdicts)];
  return verdicts.find(({ scores }) => scores)?.judge;
}

function peopleSummary(rows: ResultRow[]): RubricSummary['people'] {
  const graded = count(rows, (row) => SCORE_NAMES.some((name) => humanGrade(row, name) !== undefined));
  if (graded === 0) return undefined;
  return { graded, scores: keyed(SCORE_NAMES, (name) => mean(rows.flatMap((row) => humanGrade(row, name) ?? []))) };
}

function rubricSummary(rows: ResultRow[], judge: JudgeIdentity | undefined): RubricSummary {
  const verdicts = rows.filter(isScored).flatMap((row) => (judge && verdictBy(row, judge)) ?? []);
  return {
    ...scoreOf(rows),
    graded: count(verdicts, ({ scores }) => scores !== undefined),
    scores: keyed([...SCORE_NAMES, ...HALVES], (name) => mean(verdicts.flatMap(({ scores }) => scores?.[name] ?? []))),
    failures: keyed(FAILURE_CAUSES, (cause) => count(verdicts, ({ failureType }) => failureType === cause)),
    people: peopleSummary(rows),
  };
}

export function personaSummary({ setup }: PlannedProject, rows: ResultRow[]): PersonaSummary {
  const judge = gradingJudge(rows);
  const levelOf = ({ task }: ResultRow): string => String(task.persona?.level);
  const methods = [setup.details['history search'] ?? [], ...rows.map((row) => row.retrievalMethods)].flat();
  return {
    scheme: setup.details.scheme,
    methods: distinct(methods).filter((method) => method !== REWRITE),
    gradedBy: judge && judgeLabel(judge),
    ...rubricSummary(rows, judge),
    levels: perGroup(rows, levelOf, (level) => rubricSummary(level, judge)),
  };
}
