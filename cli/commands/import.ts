import type { Command } from 'commander';
import { downloadedDataset, loadDataset } from '../../data/tasks/dataset/index.ts';
import { displayPath } from '../../util/files.ts';
import { importRun, type Imported, type ImportOptions } from '../../data/run/import/importRun.ts';
import { oneLine, shellWord } from '../../util/names.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { readSettings } from '../../data/settings.ts';
import { listed } from '../../reporters/format.ts';
import { groupBy } from '../../reporters/stats/basics.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { folderToWrite } from '../options.ts';

type Options = Omit<ImportOptions, 'dataset'> & { out: string; data?: string };

const SOURCES_NAMED = 3;

/** The same problem often affects every trajectory. It is then printed only once. */
function printNotes(results: Imported[]): void {
  const notes = results.flatMap(({ source, status, notes: texts }) =>
    texts.map((text) => ({ source, heading: status === 'failed' ? 'Not imported' : 'Note', text })),
  );
  // Messages that differ only in a path or a number tell of one problem.
  const problems = groupBy(notes, ({ heading, text }) => heading + text.replace(/(?<!\S)\S*[\d/\\]\S*\s?/g, ''));
  for (const same of problems.values()) {
    const sources = same.map(({ source }) => oneLine(displayPath(source), 300));
    const isCommon = same.length > SOURCES_NAMED;
    for (const [index, { heading, text }] of (isCommon ? same.slice(0, 1) : same).entries()) {
      console.error(`${heading}: ${sources[index]}\n  ${oneLine(text, 600)}`);
    }
    if (isCommon) console.error(`  The same goes for ${listed(sources.slice(1), SOURCES_NAMED)}.`);
  }
}

function printOutcome(results: Imported[], datasetName: string | undefined): void {
  printNotes(results);
  for (const project of new Set(results.map((result) => result.project))) {
    const count = (status: Imported['status']): number =>
      results.filter((result) => result.project === project && result.status === status).length;
    console.log(
      `${project}: ${count('added')} imported, ${count('unchanged')} already there, ${count('failed')} failed`,
    );
  }
  const read = results.filter(({ status }) => status !== 'failed');
  const joined = read.filter(({ isJoined }) => isJoined).length;
  if (datasetName === undefined)
    console.log('They were not matched to a dataset. Name one with --data to add videos and domains.');
  else
    console.log(
      `Joined ${joined} of ${read.length} to rows of ${datasetName}.${joined < read.length ? ' The rest have no video.' : ''}`,
    );
}

async function importCommand(source: string, { out, data, ...options }: Options): Promise<void> {
  const dataPath = data ?? readSettings().data ?? downloadedDataset('ego2web');
  const dataset = dataPath === undefined ? undefined : loadDataset(dataPath);
  const run = new RunFolder(out);
  const results = await importRun(source, run, { ...options, dataset });
  printOutcome(results, dataset?.name);
  if (results.some(({ status }) => status === 'added')) await writeReports([run], run.dir);
  if (results.some(({ status }) => status !== 'failed'))
    console.log(`Next: npx ego2web judge ${shellWord(displayPath(run.dir))}`);
  if (results.some(({ status }) => status === 'failed')) process.exitCode = 1;
}

export function define(command: Command): void {
  command
    .argument('<SRC>', 'Online-Mind2Web, Browser-Use, WebVoyager or AgentRewardBench trajectories: one, or a folder')
    .requiredOption('--out <RUN>', 'the run folder to make or add to', folderToWrite)
    .option('--data <path>', 'the dataset to join them to (default: EGO2WEB_DATA, else the downloaded one)')
    .option('--agent <name>', "the agent's name in reports (default: the recorded one, else the layout's)")
    .option('--instruction <text>', 'the task, for one trajectory that does not record it')
    .option('--ids-only', 'join by id even where the instructions differ')
    .action(importCommand);
}
