import { writeAtomically, writeRecord } from '../data/files.ts';
import { readLabels } from '../data/labels/store.ts';
import { plannedProjects } from '../data/run/projects.ts';
import type { JudgeIdentity } from '../data/run/records.ts';
import { projectResults } from '../data/run/results.ts';
import { RunFolder } from '../data/run/runFolder.ts';
import { mergeInto } from './merge.ts';
import { rowOf, type Row } from './rows.ts';
import { groupBy } from './stats/basics.ts';
import { summarise, type ProjectRows, type Summary } from './summary.ts';
import { renderCsv } from './text/csv.ts';
import { renderMarkdown } from './text/markdown.ts';

export interface ReportOptions {
  /** Scores by this judge in place of those that the tests asserted on. */
  judge?: JudgeIdentity;
  /** For a shard: the folders of its own attempts. */
  only?: Set<string>;
}

/** Writes summary.json, summary.md, results.csv and report.html, holding one episode in memory at a time. */
export async function writeReports(
  runs: RunFolder[],
  outDir: string,
  { judge, only }: ReportOptions = {},
): Promise<Summary> {
  const out = new RunFolder(outDir);
  mergeInto(runs, out, judge);
  const labels = groupBy(readLabels(runs), ({ episodeId }) => episodeId);
  const projects: ProjectRows[] = [];
  for (const plan of plannedProjects(runs)) {
    const rows: Row[] = [];
    for (const result of projectResults(runs, plan, judge)) {
      if (only && !only.has(result.attempt.dir)) continue;
      const row = rowOf(result, labels.get(result.episode?.id ?? '') ?? []);
      rows.push(row);
    }
    // Playwright may deal a shard none of a project's tasks.
    if (!only || rows.length > 0) projects.push({ plan, rows });
  }
  const summary = summarise(projects, only ? 'shard' : 'run');
  const rows = projects.flatMap((project) => project.rows);
  writeRecord(out.path('summary.json'), summary);
  writeAtomically(out.path('summary.md'), renderMarkdown(summary, rows));
  writeAtomically(out.path('results.csv'), renderCsv(rows));
  return summary;
}
