import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { readJson, ROOT, scratch } from '../../support/commands.ts';
import { cached, run, serveFolder } from './install.ts';

const SUITES = ['Basket', 'Search', 'Account'];

/** 36 made-up results, "Basket case 1" to "Account case 36". Every fifth fails, and case 7 is broken. */
const RESULTS = Array.from({ length: 36 }, (_, index) => {
  const [number, suite] = [index + 1, SUITES[Math.floor(index / 12)]!];
  const status = number === 7 ? 'broken' : number % 5 === 0 ? 'failed' : 'passed';
  const times = { start: 1.7e12 + 5000 * index, stop: 1.7e12 + 5000 * index + 100 * number };
  const step = (name: string, steps: object[] = []) => ({ name, status: 'passed', steps, ...times });
  const message = `Expected ${number} items, found ${number - 2}`;
  return {
    uuid: `result-${number}`,
    historyId: `case-${number}`,
    name: `${suite} case ${number}`,
    fullName: `${suite}#${number}`,
    status,
    statusDetails:
      status === 'passed' ? {} : { message, trace: `Error: ${message}\n    at ${suite}.spec.ts:${number}` },
    labels: [
      { name: 'suite', value: suite },
      { name: 'tag', value: number % 2 ? 'smoke' : 'nightly' },
    ],
    parameters: [{ name: 'browser', value: 'chromium' }],
    steps: [step('Open the page'), step('Fill in the form', [step('Type a name'), step('Press Enter')])],
    ...times,
  };
});

/** An Allure report, made by the version that the project depends on. */
export async function startAllure() {
  const { version } = readJson(ROOT, 'node_modules/allure/package.json');
  const dir = await cached('allure', version + JSON.stringify(RESULTS), (cwd) => {
    const results = scratch(Object.fromEntries(RESULTS.map((one) => [`${one.uuid}-result.json`, JSON.stringify(one)])));
    writeFileSync(
      path.join(cwd, 'allurerc.json'),
      JSON.stringify({ name: 'Shop tests', plugins: { awesome: { options: { groupBy: ['suite'] } } } }),
    );
    const allure = [process.execPath, path.join(ROOT, 'node_modules/allure/cli.js')];
    run(cwd, [...allure, 'generate', results, '--config', 'allurerc.json', '--output', 'report']);
  });
  const page = readFileSync(path.join(dir, 'report/index.html'), 'utf8');
  // Allure's page loads an analytics script from another host.
  return serveFolder(path.join(dir, 'report'), { '/': page.replace(/<script async src="https:[^>]*><\/script>/, '') });
}
