// Playwright starts a new worker after every failed test, and about half of a run's tests fail.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { serve } from '../browser/support.ts';
import { configWith, datasetFiles, rows } from '../support/benchmark.ts';
import { userProject } from '../support/commands.ts';

const [TARGET, TASKS, ROUNDS] = [1.5, 5, 3];
const SHOP = `<title>Shop</title><h1>Mugs</h1><button onclick="document.title = 'Added'">Add to cart</button>`;

/** `performance.now()` counts from the start of the worker's process. */
const timed = (body: string) => `try { ${body} } finally { appendFileSync('times', performance.now() + '\\n'); }`;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

test('a failing one-step task from worker start to verdict, against a bare test with the same click and screenshots', async () => {
  const { origin } = await serve({ '/': SHOP });
  const ours = userProject({
    ...datasetFiles(rows(500)),
    'playwright.config.ts': configWith(
      `ego2webProject('mine', { webAgent, judge, perception: 'none', startUrl: '${origin}' })`,
      `const webAgent = { name: 'mine', usesModel: false, async run({ page }) {
         await page.getByRole('button').click();
         return 'Done.';
       } };
       const judge = { name: 'strict', usesModel: false, judge: async () => ({ outcome: 'failed', reasoning: 'No.' }) };`,
    ),
    'tests/ego2web.spec.ts': `import { appendFileSync } from 'node:fs';
      import { ego2webTasks, expect, test } from 'playwright-ego2web';
      for (const task of ego2webTasks()) test(task.title, task.details, async ({ agent, video }) => {
        ${timed('await expect(await agent.run(task.instruction, video)).toPassEgo2WebJudge();')}
      });`,
  });
  const bare = userProject({
    'playwright.config.ts': `export default { testDir: 'tests', testMatch: 'ego2web.spec.ts', fullyParallel: true,
      use: { launchOptions: { executablePath: ${JSON.stringify(findChromium())} } } };`,
    'tests/ego2web.spec.ts': `import { appendFileSync } from 'node:fs';
      import { expect, test } from '@playwright/test';
      for (let id = 0; id < 500; id++) test('#' + id + ' bare', async ({ page }) => {
        ${timed(`await page.goto('${origin}');
          await page.screenshot({ type: 'jpeg' });
          await page.getByRole('button').click();
          await page.screenshot({ type: 'jpeg' });
          expect(await page.title()).toBe('Ordered');`)}
      });`,
  });
  for (let round = 0; round < ROUNDS; round++) {
    const env = { EGO2WEB_DATA: 'data', EGO2WEB_RUN: path.join(ours.dir, `run-${round}`) };
    const args = ['--workers=1', `--grep=#[0-${TASKS - 1}] `];
    expect((await ours.test(args, env)).output.match(/failed +#\d/g)).toHaveLength(TASKS);
    expect((await bare.test(args)).output).toContain(`${TASKS} failed`);
  }
  const [withUs, without] = [ours, bare].map(({ dir }) =>
    median(readFileSync(path.join(dir, 'times'), 'utf8').trim().split('\n').map(Number)),
  ) as [number, number];
  const ratio = withUs / without;
  console.log(`A failing task: ${withUs.toFixed(0)} ms against ${without.toFixed(0)} ms, ${ratio.toFixed(2)} times`);
  expect(ratio).toBeLessThanOrEqual(TARGET);
});
