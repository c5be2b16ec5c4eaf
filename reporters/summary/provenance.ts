import { judgeLabel } from '../../data/run/attempt.ts';
import { describeSetup, type PlannedProject } from '../../data/run/projects.ts';
import type { JudgeIdentity, Setup } from '../../data/run/records.ts';
import type { DatasetInfo } from '../../data/tasks/task.ts';
import { distinct } from '../format.ts';
import { judgesOf } from './judges.ts';
import { describeOrigin, originOf, type Origin } from './origin.ts';
import { isSameJudge, type ResultRow } from './resultRow.ts';

/** What produced a score. */
export interface Provenance extends Omit<Setup, 'judge'>, Origin {
  dataset: DatasetInfo;
  /** The agent's model as its provider named it. Two names mean that it changed during the run. */
  reportedModels: string[];
  /** The judges whose verdicts made the score. */
  judges: (JudgeIdentity & { reportedModels: string[] })[];
}

const modelsOf = (records: { reportedModels: string[] }[]): string[] =>
  distinct(records.flatMap(({ reportedModels }) => reportedModels)).sort();

export function provenanceOf(
  { dataset, setup: { judge: planned, ...setup } }: PlannedProject,
  rows: ResultRow[],
): Provenance {
  const verdicts = rows.flatMap(({ verdict }) => verdict ?? []);
  const judges = judgesOf(verdicts).map(({ judge }) => ({
    ...judge,
    reportedModels: modelsOf(verdicts.filter((verdict) => isSameJudge(verdict.judge, judge))),
  }));
  if (judges.length === 0 && planned) judges.push({ ...planned, reportedModels: [] });
  const origin = originOf(rows, 'recorded by' in setup.details);
  return { dataset, ...setup, reportedModels: modelsOf(rows), judges, ...origin };
}

/** As named, printable settings, in the same words as a refused resume uses. */
export function describeSettings({ dataset, reportedModels, judges, ...setup }: Provenance): Record<string, string> {
  const settings = {
    dataset: dataset.name,
    'dataset hash': dataset.hash,
    ...describeSetup(setup),
    'model as reported': reportedModels.join(', '),
    judge: judges.map(judgeLabel).join(' + '),
    'judge prompt': judges.flatMap(({ promptHash }) => promptHash ?? []).join(' + '),
    'judge as reported': modelsOf(judges).join(', '),
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== ''));
}

/** The settings, then when and on what code the episodes ran. */
export function describeProvenance(provenance: Provenance): Record<string, string> {
  return { ...describeSettings(provenance), ...describeOrigin(provenance) };
}
