import fs from 'node:fs';
import path from 'node:path';
import { Option, type Command } from 'commander';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import {
  rank,
  readComparedProject,
  regressionFrom,
  type ComparedProject,
} from '../../reporters/compare/compareRuns.ts';
import { readResultsCsv } from '../../reporters/compare/readResultsCsv.ts';
import { findStoredJudge } from '../../reporters/summary/judges.ts';
import { renderRanking, renderRegression } from '../../reporters/text/comparison.ts';

interface Options {
  judge?: string;
  json?: boolean;
  latex?: boolean;
  markdown?: boolean;
  failIfWorse?: boolean;
}

const EXIT_CODES = { 'not worse': 0, worse: 1, 'cannot tell': 2 };

/** `RUN`, or `RUN:PROJECT`. A project's name may hold a colon, and so may a path. */
function locate(given: string): { place: string; project?: string } {
  if (fs.existsSync(given)) return { place: given };
  const cut = [...given.matchAll(/:/g)].findLast(({ index }) => fs.existsSync(given.slice(0, index)))?.index;
  if (cut === undefined)
    throw new InputError(
      `${given} does not exist. Name a run folder or a results.csv, and add :PROJECT for one of its projects.`,
    );
  return { place: given.slice(0, cut), project: given.slice(cut + 1) };
}

/** Maps each project's name to a function that reads it. A report that the workflow uploads has only results.csv. */
function projectsIn(place: string, judge: string | undefined): Map<string, () => ComparedProject> {
  const nameOf = (project: string): string => `${displayPath(place)}:${project}`;
  const csv = fs.statSync(place).isFile() ? place : path.join(place, 'results.csv');
  if (fs.existsSync(csv) && !fs.existsSync(path.join(place, 'plans'))) {
    if (judge !== undefined)
      throw new InputError(`--judge needs run folders, and ${displayPath(csv)} holds only results.`);
    const read = readResultsCsv(csv).map((each) => ({ ...each, name: nameOf(each.plan.project), isFromCsv: true }));
    return new Map(read.map((each) => [each.plan.project, () => each]));
  }
  const run = RunFolder.open(place);
  const identity = judge === undefined ? undefined : findStoredJudge([run], judge);
  return new Map(
    plannedProjects([run]).map((plan) => [
      plan.project,
      () => readComparedProject(nameOf(plan.project), run, plan, identity),
    ]),
  );
}

function openProjects(sides: string[], { judge, failIfWorse }: Options): ComparedProject[] {
  const opened = sides.map(locate).map((side) => ({ ...side, projects: projectsIn(side.place, judge) }));
  const projectOf = ({ project, projects }: (typeof opened)[number]): string | undefined =>
    project ?? (projects.size === 1 ? [...projects.keys()][0] : undefined);
  // A baseline may hold every project while a pull request runs one. The baseline's project of that name is used.
  const newProject = failIfWorse ? projectOf(opened[1]!) : undefined;
  return opened.map((side) => {
    const { place, project, projects } = side;
    const read = projects.get(projectOf(side) ?? newProject ?? '');
    if (read) return read();
    const problem = project === undefined ? 'holds several projects' : `has no project "${project}"`;
    const choices = [...projects.keys()].map((name) => `\n  ${displayPath(place)}:${name}`);
    throw new InputError(`${displayPath(place)} ${problem}. Name one of:${choices.join('')}`);
  });
}

function compare(sides: string[], options: Options): void {
  const { failIfWorse, markdown, json, latex } = options;
  // A build must be able to tell a regression from a comparison that could not be made.
  if (failIfWorse) process.exitCode = EXIT_CODES['cannot tell'];
  if (failIfWorse && sides.length > 2)
    throw new InputError('--fail-if-worse takes two sides: the baseline, then the new run.');
  const projects = openProjects(sides, options);
  const ranking = rank(projects);
  const [comparison, another] = ranking.pairs;
  const regression = !another && (failIfWorse || markdown) && regressionFrom(projects[0]!, projects[1]!);
  if (!regression || latex) console.log(renderRanking(ranking, options));
  else if (json) console.log(JSON.stringify({ ...comparison, regression }, null, 2));
  else console.log(renderRegression(comparison!, regression, markdown));
  if (regression && failIfWorse) process.exitCode = EXIT_CODES[regression.verdict];
  else if (ranking.pairs.some(({ result }) => !result)) process.exitCode = 1;
}

export function define(command: Command): void {
  command
    .argument('<A>', 'a run folder or a results.csv, with :PROJECT if it holds several')
    .argument('<B>', 'the same, for the other side')
    .argument('[more...]', 'further agents; every pair is then compared')
    .option('--fail-if-worse', 'exit 1 if B is worse than the baseline A, and 2 if that cannot be told')
    .option('--judge <name>', "score every side by this judge's verdicts")
    .option('--json', 'print the comparison as JSON')
    .addOption(new Option('--markdown', 'print it as Markdown, for a pull request').conflicts(['json', 'latex']))
    .addOption(new Option('--latex', 'print its tables as LaTeX').conflicts('json'))
    .action((a: string, b: string, more: string[], options: Options) => compare([a, b, ...more], options));
}
