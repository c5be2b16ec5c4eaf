// Builds the Allure report from a run's results.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describeJudge } from '../../data/run/attempt.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { linkOrCopy } from '../../util/copy.ts';
import { writeAtomically } from '../../util/files.ts';
import { benchmarksIn } from '../benchmarks.ts';
import { isWithoutFootage } from '../merge/withoutFootage.ts';
import { caveatsOf } from '../summary/caveats.ts';
import { distinct, integer, listed, percent, range } from '../format.ts';
import { scoredCount } from '../stats/score.ts';
import { ranked, type AgentSummary, type Summary } from '../summary/summary.ts';
import { adaptPage } from './page.ts';
import { addressInReport, ALLURE_RESULTS, CATEGORY, idInReport, isDerived, isTaskResult } from './stored.ts';
import { sourcesOf, storedResults, valueOf, type AllureResult } from './stored.ts';

/** What the whole report needs to know of one result. */
type ListedResult = Pick<AllureResult, 'uuid' | 'status' | 'fullName'> & { category?: string };

const IDS_IN_A_CAVEAT = 5;
const UNSCORED_STATUSES =
  'Broken tasks had an error or have no verdict, and unknown ones are missing. Neither counts in the score, ' +
  'but the ring above counts broken ones as failures.';
const LEFT_OUT =
  "This copy leaves out the footage, the agent's logs, traces, and the steps and attachments that the spec added.";
const WORST_FIRST = ['failed', 'broken', 'unknown', 'passed', 'skipped'];
const naturalOrder = new Intl.Collator('en', { numeric: true });

/** Each task links to its transcript in report.html, which must lie in Allure's folder to be served with it. */
const OF_OUR_REPORT =
  /^(report\.html|summary\.\w+|results\.csv|report\/.*\.js|(attempts|evidence|pictures)\/.*\.(jpg|png|mp4))$/;

function reportName(summary: Summary): string {
  const agents = Object.values(summary.agents);
  const isPart = ({ tasks, excluded, provenance }: AgentSummary): boolean =>
    tasks + excluded.length < provenance.dataset.size;
  const name = benchmarksIn(summary).map(({ title }) => title);
  const remarks = [agents.some(isPart) && 'a subset', !summary.complete && 'partial'].filter(Boolean);
  return `${name.join(' and ') || 'Ego2Web'}${remarks.length > 0 ? ` (${remarks.join(', ')})` : ''}`;
}

/** Allure's own percentage counts errors as failures, so the score stands above its list. */
function scoreLines(run: RunFolder, summary: Summary): Record<string, string> {
  const scores = ranked(summary).map(([name, agent]) => [
    `Score of ${name}`,
    `${percent(agent.successRate)} (95% interval ${range(agent.interval)}), ` +
      `${integer(agent.passed)} passed of ${integer(scoredCount(agent))} scored, on ${agent.provenance.dataset.name}, ` +
      `by ${listed(agent.provenance.judges.map((judge) => describeJudge(judge))) || 'no judge yet'}`,
  ]);
  const notes = caveatsOf(summary, IDS_IN_A_CAVEAT).filter((line) => !line.startsWith(' '));
  if (isWithoutFootage(run)) notes.push(LEFT_OUT);
  if (!summary.complete) notes.push(UNSCORED_STATUSES);
  return Object.fromEntries([...scores, ...notes.map((note, index) => [`Note ${index + 1}`, note])]);
}

const exactly = (text: string): string => `^${text.replace(/[^\w\s]/g, '\\$&')}$`;

/** The content of allurerc.json, with a category for each that a result names. */
function allureConfig(run: RunFolder, summary: Summary, results: ListedResult[]): object {
  const rules = distinct(results.flatMap(({ category }) => category ?? []))
    .sort()
    .map((name) => ({ name, matchers: { labels: { [CATEGORY]: exactly(name) } }, groupByMessage: false }));
  return {
    name: reportName(summary),
    variables: scoreLines(run, summary),
    plugins: { awesome: { options: { groupBy: ['parentSuite', 'suite'], defaultSortBy: 'status,asc' } } },
    categories: { rules },
  };
}

/** The order in which the arrows on a task's page lead through the report: from one failure to the next. */
function pageOrder(results: ListedResult[]): string[] {
  const rank = ({ status }: ListedResult): number => WORST_FIRST.indexOf(status);
  return results
    .toSorted((a, b) => rank(a) - rank(b) || naturalOrder.compare(a.fullName, b.fullName))
    .map(({ uuid }) => idInReport(uuid));
}

const allureCommand = (): string => fileURLToPath(new URL('../cli.js', import.meta.resolve('allure')));

/** Links the derived results and their attachments into `dir`, so that Allure reads nothing else that the folder holds. */
function stageResults(run: RunFolder, dir: string): ListedResult[] {
  fs.mkdirSync(dir);
  return Array.from(storedResults(run.path(ALLURE_RESULTS), isDerived), ({ file, result }) => {
    for (const name of [path.basename(file), ...sourcesOf(result)]) {
      linkOrCopy(run.path(ALLURE_RESULTS, name), path.join(dir, name));
    }
    const { uuid, status, fullName, labels } = result;
    return { uuid, status, fullName, category: isTaskResult(result) ? valueOf(labels, CATEGORY) : undefined };
  });
}

/**
 * Builds the Allure report from the results that were written with `summary`, and gives its folder. Allure draws its
 * trends from the `history` file, and adds this run to it.
 */
export async function buildAllure(run: RunFolder, summary: Summary, history?: string): Promise<string> {
  const staging = fs.mkdtempSync(run.path('.allure-'));
  const [results, built] = [path.join(staging, 'results'), path.join(staging, 'report')];
  try {
    const staged = stageResults(run, results);
    const config = { ...allureConfig(run, summary, staged), historyPath: history && path.resolve(history) };
    fs.writeFileSync(path.join(staging, 'allurerc.json'), JSON.stringify(config));
    const args = [allureCommand(), 'generate', 'results', '--config', 'allurerc.json', '--output', 'report'];
    await promisify(execFile)(process.execPath, args, { cwd: staging, maxBuffer: Infinity });
    const page = path.join(built, 'index.html');
    fs.writeFileSync(page, adaptPage(fs.readFileSync(page, 'utf8')));
    for (const list of ['widgets/nav.json', 'widgets/default/nav.json']) {
      writeAtomically(path.join(built, list), JSON.stringify(pageOrder(staged)));
    }
    // Allure has copied each attachment, and a link takes the copy's place.
    for (const name of fs.readdirSync(results)) {
      const copy = path.join(built, addressInReport(name));
      if (fs.existsSync(copy)) linkOrCopy(path.join(results, name), copy);
    }
    for (const name of fs.readdirSync(run.dir, { recursive: true, encoding: 'utf8' })) {
      if (OF_OUR_REPORT.test(name.replaceAll(path.sep, '/'))) linkOrCopy(run.path(name), path.join(built, 'run', name));
    }
    const report = run.path('allure-report');
    fs.rmSync(report, { recursive: true, force: true });
    fs.renameSync(built, report);
    return report;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Serves the report and opens it, until Ctrl-C. Its page cannot load its data from a file. */
export async function openAllure(report: string): Promise<void> {
  await once(spawn(process.execPath, [allureCommand(), 'open', '.'], { cwd: report, stdio: 'inherit' }), 'close');
}
