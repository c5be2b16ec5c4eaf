import type { Command } from 'commander';
import { InputError, messageOf } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { readSettings } from '../../data/settings.ts';
import { checkMinSuccess } from '../../reporters/gate.ts';
import { findStoredJudge } from '../../reporters/summary/judges.ts';
import { renderSummary } from '../../reporters/text/terminal.ts';
import { copyWithoutFootage } from '../../reporters/merge/withoutFootage.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { buildAllure, openAllure } from '../../reporters/allure/site.ts';
import { folderToWrite } from '../options.ts';

interface Options {
  out?: string;
  judge?: string;
  allure: boolean;
  footage: boolean;
  history?: string;
  open?: boolean;
}

/** A shard that died early leaves no run folder. The others' plans still tell which tasks went missing with it. */
function openRuns(dirs: string[]): { runs: RunFolder[]; lost: string[] } {
  if (dirs.length === 0) return { runs: [RunFolder.latest()], lost: [] };
  const runs = new Map<string, RunFolder>();
  const lost: string[] = [];
  for (const dir of dirs) {
    try {
      const run = RunFolder.open(dir);
      runs.set(run.dir, run);
    } catch (error) {
      lost.push(messageOf(error));
    }
  }
  if (runs.size === 0) throw new InputError(lost.join('\n'));
  return { runs: [...runs.values()], lost };
}

function destination([first, ...others]: RunFolder[], { out, footage }: Options): RunFolder {
  if (out) return new RunFolder(out);
  if (!footage) throw new InputError('--no-footage writes a copy, and leaves the run as it is. Add --out DIR.');
  if (first && others.length === 0) return first;
  throw new InputError('Merging several runs needs a folder to write to. Add --out DIR.');
}

async function report(dirs: string[], options: Options): Promise<void> {
  const { run, minSuccess } = readSettings();
  const { runs: given, lost } = openRuns(dirs.length === 0 && run ? [run] : dirs);
  const out = destination(given, options);
  const judge =
    options.judge === undefined ? undefined : findStoredJudge(options.footage ? [...given, out] : given, options.judge);
  if (!options.footage) copyWithoutFootage(given, out, judge);
  // Every report, Allure's too, is then made from the copy alone, so none can reach the footage.
  const runs = options.footage ? given : [out];
  const summary = await writeReports(runs, out.dir, { judge });
  const gate = minSuccess === undefined ? undefined : checkMinSuccess(summary, minSuccess);
  console.log(`${renderSummary(summary, Infinity)}\n\nReport: ${displayPath(out.path('report.html'))}`);
  const allure = options.allure ? await buildAllure(out, summary, options.history) : undefined;
  if (allure) console.log(`Allure: ${displayPath(allure)}`);
  if (!options.footage)
    console.log(`${displayPath(out.dir)} holds no footage. To share the report, send the whole folder.`);
  if (gate) console.log(gate.message);
  for (const problem of lost) console.error(problem);
  if (lost.length > 0 || !summary.complete || gate?.ok === false) process.exitCode = 1;
  if (!options.open) return;
  if (allure) await openAllure(allure);
  else console.log('There is no Allure report to open. report.html opens in any browser.');
}

export function define(command: Command): void {
  command
    .argument('[runs...]', 'run folders or shards (default: EGO2WEB_RUN, or else the latest run)')
    .option('--out <dir>', 'merge into this folder (default: the run itself)', folderToWrite)
    .option('--judge <name>', "score by this judge's verdicts: its name, its model or both")
    .option('--no-footage', "write a copy to --out that holds nothing of the dataset's videos, for sharing")
    .option('--no-allure', 'skip the Allure report')
    .option('--history <file>', "add this run to a file of Allure's history, and show the trend")
    .option('--open', 'open the Allure report')
    .action(report);
}
