import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allureResults, datasetFiles, rows } from '../support/benchmark.ts';
import { readJson, userProject } from '../support/commands.ts';
import { junitCases, listed, TASK_SPEC } from './support.ts';

const PREAMBLE = `
  import { defineConfig } from '@playwright/test';
  import { ego2webConfig, ego2webProject, withEgo2Web } from 'playwright-ego2web';
  const webAgent = { name: 'mine', usesModel: false, run: async () => 'Done.' };
  const judge = { name: 'lenient', usesModel: false, judge: async () => ({ outcome: 'passed', reasoning: '' }) };
  const projects = () => [{ name: 'e2e' }, ego2webProject('mine', { webAgent, judge, perception: 'none' })];`;

const SPELLINGS = {
  before: (settings: string) => `export default { ${settings}, ...ego2webConfig(), projects: projects() };`,
  after: (settings: string) => `export default { ...ego2webConfig(), ${settings}, projects: projects() };`,
  last: (settings: string) => `export default { ${settings}, projects: projects(), ...ego2webConfig() };`,
  variable: (settings: string) =>
    `const ours = ego2webConfig(); export default { ${settings}, ...ours, projects: projects() };`,
  imported: () =>
    `import base from './base'; export default defineConfig(base, ego2webConfig(), { projects: projects() });`,
};

function projectOf(config: string, settings = '') {
  return userProject({
    ...datasetFiles(rows(2)),
    'playwright.config.ts': `${PREAMBLE}\n${config}`,
    'base.ts': `export default { ${settings} };`,
    'e2e/app.test.ts': `import { test } from '@playwright/test';\ntest('mine alone', () => {});`,
    'e2e/ego2web.spec.ts': TASK_SPEC.toString().replace(
      'const episode',
      "await test.step('Added', () => {}); const episode",
    ),
    'modes.js': `export default class {
      printsToStdio = () => false;
      preprocess({ config, suite, testRun }) {
        const projects = suite.suites.map((each) => [each.title, testRun.mode(each), each.project().retries]);
        console.log('MEANING', JSON.stringify({ workers: config.workers, projects }));
      }
    }`,
  });
}

const ENV = { EGO2WEB_DATA: 'data' };

test.for([
  [
    "testDir: 'e2e'",
    {
      projects: [
        ['e2e', 'default', 2],
        ['mine', 'parallel', 2],
      ],
    },
  ],
  [
    "testDir: 'e2e', workers: 7, retries: 5",
    {
      workers: 7,
      projects: [
        ['e2e', 'default', 5],
        ['mine', 'parallel', 5],
      ],
    },
  ],
] as const)('{ %s } means the same wherever the spread stands', async ([settings, expected]) => {
  const meanings = [];
  for (const spell of Object.values(SPELLINGS)) {
    const { output } = await projectOf(spell(settings), settings).test(['--list', '--add-reporter=./modes.js'], ENV);
    meanings.push({ tests: listed(output), ...JSON.parse(/MEANING (.*)/.exec(output)?.[1] ?? '{}') });
  }
  expect(meanings[0]).toMatchObject({ tests: ['e2e mine alone', 'mine #0', 'mine #1'], ...expected });
  expect(meanings).toEqual(meanings.map(() => meanings[0]));
});

test.for(['after', 'variable'] as const)(
  "a user's reporter holds %s, beside the score and Allure",
  async (spelling) => {
    const project = projectOf(
      SPELLINGS[spelling]("testDir: 'e2e', reporter: [['junit', { outputFile: 'junit.xml' }]]"),
    );
    const { code, output } = await project.test(['--grep-invert=#1'], ENV);
    expect(code, output).toBe(0);
    expect(junitCases(project.dir, 'junit.xml')).toEqual(['mine alone', '#0']);
    expect(readJson(project.run, 'summary.json').agents.mine).toMatchObject({ total: 1, passed: 1 });
    expect(JSON.stringify(allureResults(project.run))).toContain('"name":"Added"');
  },
);

test("a setting after the spread brings no other tool's tests into our projects", async () => {
  const project = userProject({
    'playwright.config.ts': `${PREAMBLE}\nexport default { ...ego2webConfig(), retries: 0, projects: projects().slice(1) };`,
    'tests/unit.test.ts': `throw new Error('This is for another test runner.');`,
  });
  expect((await project.test(['--list'])).output).toContain('Total: 20 tests');
});

test("a project with another tool's `model` is named before a task runs, and `projects` settles it", async () => {
  const config = `{ testDir: 'e2e', projects: [{ name: 'e2e', use: { model: 'openai/gpt-5.4' } }] }`;
  const guessed = projectOf(`export default withEgo2Web(${config});`);
  // With no key, the run is refused after the notice.
  expect((await guessed.test([], ENV)).output).toMatch(
    /Project "e2e" is taken for a benchmark project[^]*OPENAI_API_KEY/,
  );
  const told = projectOf(`export default withEgo2Web(${config}, { projects: ['offline'] });`);
  const { code, output } = await told.test([], ENV);
  expect({ code, output }).toEqual({ code: 0, output: expect.stringMatching(/\[e2e\] › .*mine alone[^]*1 passed/) });
  expect([output.includes('taken for'), existsSync(path.join(told.dir, 'run'))]).toEqual([false, false]);
  expect(listed((await told.test(['--list', '--project=offline'], ENV)).output)).toEqual(['offline #0', 'offline #1']);
});
