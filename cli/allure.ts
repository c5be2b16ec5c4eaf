import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { RunFolder } from '../data/run/runFolder.ts';
import { linkOrCopy } from '../util/copy.ts';
import { writeAtomically } from '../util/files.ts';
import { CATEGORY } from '../reporters/allure/outcome.ts';
import { adaptPage, allureConfig, pageOrder, type ListedResult } from '../reporters/allure/site.ts';
import { addressInReport, ALLURE_RESULTS, isDerived, isTaskResult } from '../reporters/allure/stored.ts';
import { sourcesOf, storedResults, valueOf } from '../reporters/allure/stored.ts';
import type { Summary } from '../reporters/summary/summary.ts';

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

/** Builds the Allure report from the results that were written with `summary`, and gives its folder. */
export async function buildAllure(run: RunFolder, summary: Summary): Promise<string> {
  const staging = fs.mkdtempSync(run.path('.allure-'));
  const [results, built] = [path.join(staging, 'results'), path.join(staging, 'report')];
  try {
    const listed = stageResults(run, results);
    fs.writeFileSync(path.join(staging, 'allurerc.json'), JSON.stringify(allureConfig(summary, listed)));
    const args = [allureCommand(), 'generate', 'results', '--config', 'allurerc.json', '--output', 'report'];
    await promisify(execFile)(process.execPath, args, { cwd: staging, maxBuffer: Infinity });
    const page = path.join(built, 'index.html');
    fs.writeFileSync(page, adaptPage(fs.readFileSync(page, 'utf8')));
    for (const list of ['widgets/nav.json', 'widgets/default/nav.json']) {
      writeAtomically(path.join(built, list), JSON.stringify(pageOrder(listed)));
    }
    // Allure has copied each attachment, and a link takes the copy's place.
    for (const name of fs.readdirSync(results)) {
      const copy = path.join(built, addressInReport(name));
      if (fs.existsSync(copy)) linkOrCopy(path.join(results, name), copy);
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
