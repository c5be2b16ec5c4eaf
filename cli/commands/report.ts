import type { Command } from 'commander';
import { InputError, messageOf } from '../../data/util/errors.ts';
import { displayPath } from '../../data/util/files.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { readSettings } from '../../data/settings.ts';
import { checkMinSuccess } from '../../reporters/gate.ts';
import { findStoredJudge } from '../../reporters/judges.ts';
import { renderSummary } from '../../reporters/text/terminal.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { buildAllure, openAllure } from '../allure.ts';

interface Options {
  out?: string;
  judge?: string;
  allure: boolean;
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

function destination([first, ...others]: RunFolder[], out: string | undefined): RunFolder {
  if (out) return new RunFolder(out);
  if (first && others.length === 0) return first;
  throw new InputError('Merging several runs needs a folder to write to. Add --out DIR.');
}

async function report(dirs: string[], options: Options): Promise<void> {
  const { run, minSuccess } = readSettings();
  const { runs, lost } = openRuns(dirs.length === 0 && run ? [run] : dirs);
  const out = destination(runs, options.out);
  const judge = options.judge === undefined ? undefined : findStoredJudge(runs, options.judge);
  const summary = await writeReports(runs, out.dir, { judge });
  const gate = minSuccess === undefined ? undefined : checkMinSuccess(summary, minSuccess);
  console.log(`${renderSummary(summary, Infinity)}\n\nReport: ${displayPath(out.path('report.html'))}`);
  const allure = options.allure ? await buildAllure(runs, out.dir) : undefined;
  if (allure) console.log(`Allure: ${displayPath(allure)}`);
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
    .option('--out <dir>', 'merge into this folder (default: the run itself)')
    .option('--judge <name>', "score by this judge's verdicts: its name, its model or both")
    .option('--no-allure', 'skip the Allure report')
    .option('--open', 'open the Allure report')
    .action(report);
}
