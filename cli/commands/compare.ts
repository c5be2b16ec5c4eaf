import fs from 'node:fs';
import { Option, type Command } from 'commander';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { rank, readComparedProject, type ComparedProject } from '../../reporters/compare/compareRuns.ts';
import { findStoredJudge } from '../../reporters/summary/judges.ts';
import { renderRanking } from '../../reporters/text/comparison.ts';

interface Options {
  judge?: string;
  json?: boolean;
  latex?: boolean;
}

/** `RUN`, or `RUN:PROJECT`. A project's name may hold a colon, and so may a path. */
function locate(given: string): { run: RunFolder; project?: string } {
  if (fs.existsSync(given)) return { run: RunFolder.open(given) };
  const cut = [...given.matchAll(/:/g)].findLast(({ index }) => fs.existsSync(given.slice(0, index)))?.index;
  if (cut === undefined)
    throw new InputError(`${given} does not exist. Name a run folder, or RUN:PROJECT for one of its projects.`);
  return { run: RunFolder.open(given.slice(0, cut)), project: given.slice(cut + 1) };
}

function openProject(given: string, judge: string | undefined): ComparedProject {
  const { run, project } = locate(given);
  const plans = plannedProjects([run]);
  const nameOf = (plan: { project: string }): string => `${displayPath(run.dir)}:${plan.project}`;
  const [plan, ...others] = plans.filter((each) => project === undefined || each.project === project);
  if (!plan || others.length > 0) {
    const problem = plan ? 'holds several projects' : `has no project "${project ?? ''}"`;
    throw new InputError(`${displayPath(run.dir)} ${problem}. Name one of:\n  ${plans.map(nameOf).join('\n  ')}`);
  }
  return readComparedProject(nameOf(plan), run, plan, judge === undefined ? undefined : findStoredJudge([run], judge));
}

export function define(command: Command): void {
  command
    .argument('<A>', 'a run folder, or RUN:PROJECT')
    .argument('<B>', 'the same, for the other side')
    .argument('[more...]', 'further agents; every pair is then compared')
    .option('--judge <name>', "score every side by this judge's verdicts")
    .option('--json', 'print the comparison as JSON')
    .addOption(new Option('--latex', 'print its tables as LaTeX').conflicts('json'))
    .action((a: string, b: string, more: string[], options: Options) => {
      const ranking = rank([a, b, ...more].map((given) => openProject(given, options.judge)));
      console.log(renderRanking(ranking, options));
      if (ranking.pairs.some(({ result }) => !result)) process.exitCode = 1;
    });
}
