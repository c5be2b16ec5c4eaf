import fs from 'node:fs';
import type { Command } from 'commander';
import { InputError } from '../../data/errors.ts';
import { displayPath } from '../../data/files.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { compare, readSide, type Side } from '../../reporters/compare.ts';
import { findJudge } from '../../reporters/judges.ts';
import { renderComparison } from '../../reporters/text/comparison.ts';

/** `RUN`, or `RUN:PROJECT`. A project's name may hold a colon, and so may a path. */
function locate(given: string): { run: RunFolder; project?: string } {
  if (fs.existsSync(given)) return { run: RunFolder.open(given) };
  const cut = [...given.matchAll(/:/g)].findLast(({ index }) => fs.existsSync(given.slice(0, index)))?.index;
  if (cut === undefined)
    throw new InputError(`${given} does not exist. Name a run folder, or RUN:PROJECT for one of its projects.`);
  return { run: RunFolder.open(given.slice(0, cut)), project: given.slice(cut + 1) };
}

function openSide(given: string, judge: string | undefined): Side {
  const { run, project } = locate(given);
  const plans = plannedProjects([run]);
  const nameOf = (plan: { project: string }): string => `${displayPath(run.dir)}:${plan.project}`;
  const [plan, ...others] = plans.filter((each) => project === undefined || each.project === project);
  if (!plan || others.length > 0) {
    const problem = plan ? 'holds several projects' : `has no project "${project ?? ''}"`;
    throw new InputError(`${displayPath(run.dir)} ${problem}. Name one of:\n  ${plans.map(nameOf).join('\n  ')}`);
  }
  return readSide(nameOf(plan), run, plan, judge === undefined ? undefined : findJudge([run], judge));
}

export function define(command: Command): void {
  command
    .argument('<A>', 'a run folder, or RUN:PROJECT')
    .argument('<B>', 'the same, for the other side')
    .option('--judge <name>', "score both sides by this judge's verdicts")
    .option('--json', 'print the comparison as JSON')
    .action((a: string, b: string, options: { judge?: string; json?: boolean }) => {
      const comparison = compare(openSide(a, options.judge), openSide(b, options.judge));
      console.log(options.json ? JSON.stringify(comparison, null, 2) : renderComparison(comparison));
      if (!comparison.result) process.exitCode = 1;
    });
}
