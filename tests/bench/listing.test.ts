import { expect, test } from 'vitest';
import { datasetFiles, rows } from '../support/benchmark.ts';
import { installCopy, userProject } from '../support/commands.ts';

const TARGET = 1.3;
const ROUNDS = 21;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

test('listing 500 tasks, against 500 empty Playwright tests', async () => {
  const [ours, linked] = [userProject(datasetFiles(rows(500))), userProject(datasetFiles(rows(500)))];
  installCopy(ours.dir);
  const empty = userProject({
    'playwright.config.ts': `import { defineConfig } from '@playwright/test';
      export default defineConfig({ testDir: 'tests', testMatch: 'ego2web.spec.ts' });`,
    'tests/ego2web.spec.ts': `import { test } from '@playwright/test';
      for (let id = 0; id < 500; id++) test('#' + id, async () => {});`,
  });
  const times = { ours: [] as number[], linked: [] as number[], empty: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, project] of [
      ['ours', ours],
      ['linked', linked],
      ['empty', empty],
    ] as const) {
      const started = performance.now();
      const { output } = await project.test(['--list'], { EGO2WEB_DATA: 'data' });
      times[name].push(performance.now() - started);
      expect(output).toContain('Total: 500 tests');
    }
  }
  const ratio = median(times.ours) / median(times.empty);
  console.log(
    `Listing: ${median(times.ours).toFixed(0)} ms against ${median(times.empty).toFixed(0)} ms, ${ratio.toFixed(2)} times`,
  );
  console.log(
    `In a checkout, where Playwright compiles the package too: ${(median(times.linked) / median(times.empty)).toFixed(2)} times`,
  );
  expect(ratio).toBeLessThanOrEqual(TARGET);
});
