import fs from 'node:fs';
import path from 'node:path';
import { writeAtomically, writeRecord } from '../util/files.ts';
import { tryOrUndefined } from '../util/tryOrUndefined.ts';
import { readCalibrations } from '../data/run/calibrations.ts';
import { readLabels } from '../data/run/labels/store.ts';
import { plannedProjects, type PlannedProject } from '../data/run/projects.ts';
import type { JudgeIdentity } from '../data/run/records.ts';
import { projectResults } from '../data/run/results.ts';
import { RunFolder } from '../data/run/runFolder.ts';
import { readExamKey } from '../data/sample/exam/key.ts';
import { moveOldResults } from './allure/rawResults.ts';
import { AllureResults } from './allure/results.ts';
import { markAllureOutOfDate } from './allure/page.ts';
import { ALLURE_RESULTS, DERIVED } from './allure/stored.ts';
import { marksByJudge } from './exam/marks.ts';
import { markTables } from './exam/tables.ts';
import { ReportCache } from './reportCache.ts';
import { accountKey, readSpending, UNSEEN, type CostSplit } from './summary/cost.ts';
import { writeEpisodeScripts } from './html/episode.ts';
import { reportPage } from './html/page.ts';
import { labelProblemsOf } from './summary/labelProblems.ts';
import { mergeInto } from './merge/mergeRuns.ts';
import { attemptCost, episodeKey, resultRowOf, type ResultRow } from './summary/resultRow.ts';
import { groupBy } from './stats/basics.ts';
import { summarise } from './summary/summarise.ts';
import type { Summary } from './summary/summary.ts';
import { allTables } from './tables/summaryTables.ts';
import { renderCsv } from './text/csv.ts';
import { latexTable } from './text/latex.ts';
import { markdownTables, renderMarkdown } from './text/markdown.ts';

/** A table in a paper has room for few task ids in its caveats. */
const IDS_IN_LATEX = 5;

const EPISODE_SCRIPT = /^[\da-f]{16}(-transcript)?\.js$/;
const ALLURE_FILE = new RegExp(`^${DERIVED}|-attachment\\b`);

export interface ReportOptions {
  /** Scores by this judge in place of those that the tests asserted on. */
  judge?: JudgeIdentity;
  /** For a shard: the folders of its own attempts. */
  only?: Set<string>;
}

/** Writes summary.json, .md and .tex, results.csv, report.html and allure-results, with one episode in memory at a time. */
export async function writeReports(
  runs: RunFolder[],
  outDir: string,
  { judge, only }: ReportOptions = {},
): Promise<Summary> {
  const out = runs.find(({ dir }) => dir === path.resolve(outDir)) ?? new RunFolder(outDir);
  mergeInto(runs, out, { judge });
  // The merged folder may have been labelled or judged since an earlier merge.
  const labels = groupBy(readLabels([...runs, out]), ({ episodeId }) => episodeId);
  const plans = plannedProjects(runs);
  const [exam] = runs.length === 1 ? runs.map(readExamKey) : [];
  const cache = new ReportCache(out);
  const names = plans.map(({ project }) => project);
  const ledgers = { values: names, files: [...runs, out].map((run) => run.path('usage')) };
  const spending = cache.part('spending', ledgers, () => readSpending(runs, out, names));
  moveOldResults(out);
  const allure = new AllureResults(out);

  const writeEpisodes = (plan: PlannedProject): ResultRow[] => {
    const rows: ResultRow[] = [];
    for (const result of projectResults(runs, plan, judge, out)) {
      const { project, task, repeat, attempt, episode } = result;
      if (only && !only.has(attempt.dir)) continue;
      const row = resultRowOf(result, episode && labels.get(episode.id), attemptCost(result, plan, spending));
      const raw = allure.rawResultOf(result);
      const copies = result.run === out ? [] : [out.attempt(project, task, repeat).dir, out.evidenceDir(task)];
      const folders = [attempt.dir, result.run.evidenceDir(task), ...copies];
      const inputs = { values: [result, row, raw, plan.repeats], files: [...folders, ...allure.attachmentsOf(raw)] };
      cache.part(episodeKey(row), inputs, (files) => {
        writeEpisodeScripts(files, out, result, row, exam);
        allure.writeAttempt(files, { plan, result, row, raw });
      });
      rows.push(row);
    }
    return rows;
  };
  // A shard reports only its own attempts, and may have none of some project's.
  const spentOn = (rows: ResultRow[], account: string): CostSplit[] => {
    const costs = rows.map(({ cost }) => cost);
    return only ? costs : [spending[account] ?? {}, costs.some(({ agent }) => agent?.usd === null) ? UNSEEN : {}];
  };
  const projects = plans.flatMap((plan) => {
    const rows = writeEpisodes(plan);
    return only && rows.length === 0 ? [] : { plan, rows, spent: spentOn(rows, accountKey(plan.project)) };
  });

  const rows = projects.flatMap((project) => project.rows);
  const summary = summarise(projects, only ? 'shard' : 'run', spentOn(rows, accountKey()));
  summary.labelProblems = labelProblemsOf([...runs, out], rows);
  const calibrations = readCalibrations(out);
  if (calibrations.length > 0) summary.calibrations = calibrations;
  const storedSummary = (): string | undefined =>
    tryOrUndefined(() => fs.readFileSync(out.path('summary.json'), 'utf8'));
  const earlier = storedSummary();
  writeRecord(out.path('summary.json'), summary);
  if (storedSummary() !== earlier) markAllureOutOfDate(out);
  // An exam tests judges, so its tables give their marks and no score of the scripted agent.
  const tables = exam ? marksByJudge(exam, rows).flatMap(markTables) : allTables(summary, IDS_IN_LATEX);
  writeAtomically(out.path('summary.md'), exam ? `${markdownTables(tables)}\n` : renderMarkdown(summary, rows));
  writeAtomically(out.path('summary.tex'), tables.map(latexTable).join('\n'));
  writeAtomically(out.path('results.csv'), renderCsv(summary, rows));
  writeAtomically(out.path('report.html'), reportPage(summary, rows, exam));
  allure.writeOthers(cache, plans, only);
  // Other shards may be writing to the same folder, so only a report of the whole run tidies it.
  if (!only) {
    cache.removeStale('report', EPISODE_SCRIPT);
    cache.removeStale(ALLURE_RESULTS, ALLURE_FILE);
  }
  cache.save();
  return summary;
}
