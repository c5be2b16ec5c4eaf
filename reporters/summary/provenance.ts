import { judgeLabel } from '../../data/run/attempt.ts';
import { describeSetup, type PlannedProject } from '../../data/run/projects.ts';
import type { JudgeIdentity, Setup } from '../../data/run/records.ts';
import type { Software } from '../../data/run/software.ts';
import type { DatasetInfo } from '../../data/tasks/task.ts';
import { hashOf } from '../../util/names.ts';
import { distinct, integer, listed, plural } from '../format.ts';
import { judgesOf } from './judges.ts';
import { count, groupBy } from '../stats/basics.ts';
import { isSameJudge, type ResultRow } from './resultRow.ts';

/** When a score's episodes ran, and on what code. */
interface Origin {
  /** The UTC days on which the first and last episode started. Absent for another tool's, whose dates may be unknown. */
  dates?: { first: string; last: string };
  /** Oldest first. `earlierStarts` are those that broke off or were replaced, such as after a crash. */
  software: (Software & { episodes: number; earlierStarts: number })[];
  /** Episodes with no record of their software, such as those of version 0.1.0. */
  unknownSoftware: number;
  /** Whether the episodes and their earlier starts are seen to come from different code. */
  mixedCode: boolean;
}

const MOST_LISTED = 5;

/** Leaves out the commit: committing what was already there changes no code. */
const codeKey = (software: Software): string =>
  hashOf([software.package, software.playwright, software.browser, software.sourceHash]);

function originOf(rows: ResultRow[], isImported: boolean): Origin {
  const played = rows.filter(({ startedAt }) => startedAt).sort((a, b) => a.startedAt!.localeCompare(b.startedAt!));
  const starts = played.flatMap(({ software, earlierSoftware = [] }) => [
    ...earlierSoftware.map((each) => ({ used: each, isEarlier: true })),
    ...(software ? [{ used: software, isEarlier: false }] : []),
  ]);
  const software = [...groupBy(starts, ({ used }) => hashOf(used)).values()].map((same) => {
    const earlierStarts = count(same, ({ isEarlier }) => isEarlier);
    return { ...same[0]!.used, episodes: same.length - earlierStarts, earlierStarts };
  });
  const unknownSoftware = count(played, (row) => !row.software);
  const [first, last] = [played[0], played.at(-1)].map((row) => row?.startedAt?.slice(0, 10));
  return {
    dates: first && last && !isImported ? { first, last } : undefined,
    software,
    unknownSoftware,
    mixedCode: distinct(software.map(codeKey)).length + Math.min(unknownSoftware, 1) > 1,
  };
}

function describeSoftware({ git, sourceHash, ...versions }: Software): Record<string, string> {
  return {
    'playwright-ego2web': versions.package,
    Playwright: versions.playwright,
    browser: versions.browser ?? 'unknown',
    commit: git ? `${git.commit.slice(0, 12)}${git.dirty ? ' (dirty)' : ''}` : 'not in git',
    'source hash': sourceHash,
  };
}

function valuesByName(software: Software[]): [name: string, values: string[]][] {
  const settings = software.flatMap((each) => Object.entries(describeSoftware(each)));
  return [...groupBy(settings, ([name]) => name)].map(([name, all]) => [name, distinct(all.map(([, value]) => value))]);
}

/** The dates and the software, as named and printable settings. */
function describeOrigin({ dates, software, unknownSoftware }: Origin): Record<string, string> {
  const days = distinct(dates ? [dates.first, dates.last] : []);
  const used = valuesByName(software.filter(({ episodes }) => episodes > 0));
  return {
    ...(days.length > 0 && { 'run on': `${days.join(' to ')} (UTC)` }),
    ...Object.fromEntries(used.map(([name, values]) => [name, listed(values, MOST_LISTED)])),
    ...(unknownSoftware > 0 && { versions: `not recorded for ${plural(unknownSoftware, 'episode')}` }),
  };
}

/** Says how many episodes each version of the code gave, naming only what tells the versions apart. */
export function mixedCodeRemark({ software, unknownSoftware, mixedCode }: Origin): string | false {
  if (!mixedCode) return false;
  const differing = valuesByName(software).flatMap(([name, values]) => (values.length > 1 ? name : []));
  const names = differing.length > 0 ? differing : ['playwright-ego2web', 'source hash'];
  const versions = software.map((each) => {
    const { episodes, earlierStarts } = each;
    const counts = [
      ...(episodes > 0 ? [plural(episodes, 'episode')] : []),
      ...(earlierStarts > 0 ? [`${plural(earlierStarts, 'earlier start')} that did not count`] : []),
    ];
    return `${listed(counts)} with ${names.map((name) => `${name} ${describeSoftware(each)[name]}`).join(', ')}`;
  });
  const rest = versions.length - MOST_LISTED;
  const parts = [
    ...(unknownSoftware > 0 ? [`${plural(unknownSoftware, 'episode')} from before versions were recorded`] : []),
    ...versions.slice(0, MOST_LISTED),
    ...(rest > 0 ? [`${integer(rest)} more in summary.json`] : []),
  ];
  return `this score comes from different code: ${parts.join('; ')}. To score one version, use a new run folder.`;
}

/** The origin in a line, and under it the warning if there is one. */
export function originLines(origin: Provenance): string[] {
  const version = origin.details['agent version'];
  const named = { ...(version && { 'agent version': version }), ...describeOrigin(origin) };
  const settings = Object.entries(named).map((setting) => setting.join(': '));
  const remark = mixedCodeRemark(origin);
  return [settings.join(' · '), remark ? `Caution: ${remark}` : ''].filter(Boolean);
}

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

export function provenanceOf(plan: PlannedProject, rows: ResultRow[]): Provenance {
  const { judge: planned, ...setup } = plan.setup;
  const verdicts = rows.flatMap(({ verdict }) => verdict ?? []);
  const judges = judgesOf(verdicts).map(({ judge }) => ({
    ...judge,
    reportedModels: modelsOf(verdicts.filter((verdict) => isSameJudge(verdict.judge, judge))),
  }));
  if (judges.length === 0 && planned) judges.push({ ...planned, reportedModels: [] });
  const origin = originOf(rows, 'recorded by' in setup.details);
  return { dataset: plan.dataset, ...setup, reportedModels: modelsOf(rows), judges, ...origin };
}

/** The set-up as named, printable settings, in the words that a refused resume uses. */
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
