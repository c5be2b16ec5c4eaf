import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { picture, savedEpisode, scriptedModel } from '../judge/support.ts';

const LATENCY_MS = 500;
const SCREENSHOT_BYTES = 150_000;

const screenshot = (name: number) => Buffer.concat([picture(name), Buffer.alloc(SCREENSHOT_BYTES)]);

async function seconds(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

test('judging 20 distinct screenshots is at least 4 times faster than its 22 calls in a row', async () => {
  const screenshots = Array.from({ length: 20 }, (_, index) => screenshot(index));
  const model = scriptedModel(() => setTimeout(LATENCY_MS));
  const first = savedEpisode({ screenshots });
  const ours = await seconds(() => first.judge(model));
  const calls = model.calls.splice(0);
  const inARow = await seconds(async () => {
    for (const _ of calls) await setTimeout(LATENCY_MS);
  });

  // A second agent on the same task: ten pages that the first one saw, and a new one ten times.
  const repeated = [...screenshots.slice(0, 10), ...Array.from({ length: 10 }, () => screenshot(20))];
  await savedEpisode({ run: first.run, project: 'second', screenshots: repeated }).judge(model);

  console.log(
    `Judging: ${ours.toFixed(2)} s against ${inARow.toFixed(2)} s for ${calls.length} calls in a row, ` +
      `${(inARow / ours).toFixed(1)} times faster. A second agent with one new screenshot: ${model.calls.length} calls.`,
  );
  expect(calls).toHaveLength(22);
  expect(inARow / ours).toBeGreaterThanOrEqual(4);
  expect(model.calls.map((call) => call.stage)).toEqual(['relevance', 'verdict']);
});
