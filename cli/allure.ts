import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { FAILURE_TYPES } from '../data/failureTypes.ts';
import type { RunFolder } from '../data/run/runFolder.ts';
import { countedAllureFiles } from '../reporters/allure/results.ts';
import { OWNERS, tagPattern } from '../data/run/faults.ts';

const allureCommand = (): string => fileURLToPath(new URL('../cli.js', import.meta.resolve('allure')));

/** Allure's page always loads an analytics script, whatever its settings say. */
const ANALYTICS = /<script async src="https:\/\/www\.googletagmanager\.com[^]*?<\/script>\s*<script>[^]*?<\/script>/;

function category(name: string, status: string, message: string): object {
  return { name, matchers: { statuses: [status], message }, groupByMessage: false };
}

const CONFIG = {
  name: 'Ego2Web',
  plugins: { awesome: { options: { groupBy: ['parentSuite', 'suite'] } } },
  // The first rule that matches wins.
  categories: {
    rules: [
      category('Blocked by the site', 'failed', '\\nBlocked \\('),
      ...[...FAILURE_TYPES, 'not retrieved', 'not used', 'navigation'].map((type) =>
        category(`Failed: ${type} (model-labelled)`, 'failed', `\\nFailure type \\(model-labelled\\): ${type}`),
      ),
      category('Failed', 'failed', ''),
      category('Unjudged: no readable verdict', 'broken', '\\[unjudged\\]'),
      ...OWNERS.map((owner) => category(`Error of the ${owner}: not scored`, 'broken', tagPattern([owner]).source)),
      category("Error: not the agent's failure", 'broken', ''),
    ],
  },
};

function linkOrCopy(from: string, to: string): void {
  try {
    fs.linkSync(from, to);
  } catch {
    fs.copyFileSync(from, to);
  }
}

/** Builds one Allure report of all `runs`, and gives its folder. An imported run has no Allure results. */
export async function buildAllure(runs: RunFolder[], outDir: string): Promise<string | undefined> {
  const files = countedAllureFiles(runs).filter((file) => fs.lstatSync(file, { throwIfNoEntry: false })?.isFile());
  if (files.length === 0) return undefined;
  const report = path.resolve(outDir, 'allure-report');
  const staging = fs.mkdtempSync(path.join(path.resolve(outDir), '.allure-'));
  try {
    fs.mkdirSync(path.join(staging, 'results'));
    for (const file of files) linkOrCopy(file, path.join(staging, 'results', path.basename(file)));
    fs.writeFileSync(path.join(staging, 'allurerc.json'), JSON.stringify(CONFIG));
    const args = [allureCommand(), 'generate', 'results', '--config', 'allurerc.json', '--output', 'report'];
    await promisify(execFile)(process.execPath, args, { cwd: staging, maxBuffer: Infinity });
    const page = path.join(staging, 'report', 'index.html');
    fs.writeFileSync(page, fs.readFileSync(page, 'utf8').replace(ANALYTICS, ''));
    fs.rmSync(report, { recursive: true, force: true });
    fs.renameSync(path.join(staging, 'report'), report);
    return report;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Serves the report and opens it, until Ctrl-C. Its page cannot load its data from a file. */
export async function openAllure(report: string): Promise<void> {
  await once(spawn(process.execPath, [allureCommand(), 'open', '.'], { cwd: report, stdio: 'inherit' }), 'close');
}
