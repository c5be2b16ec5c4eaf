import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { FAILURE_TYPES } from '../../data/run/failureTypes.ts';
import { charge } from '../reports/support.ts';
import { readJson, ROOT, scratch, start } from '../support/commands.ts';
import { makeRun, type AttemptSpec } from '../support/runs.ts';

const TASKS = 500;
const STEPS = 30;
const SENTENCE = 'The page lists several products of the brand in the video, so open the one of the right size. ';

/** Each step costs one call by the agent and one by the judge, as in a real run. */
function runOf(projects: number): string {
  const dir = scratch();
  const steps = Array.from({ length: STEPS }, (_, index) => ({
    index,
    action: `Clicked link "Result ${index}"`,
    thought: SENTENCE.repeat(2),
    notices: [],
    url: `https://shop.example/search?q=penne+rigate&page=${index}`,
    title: 'Search results',
    screenshot: `step-${index}.jpg`,
  }));
  const screenshots = steps.map(({ index }) => ({ step: index, score: 3, summary: SENTENCE, kept: true }));
  const tasks = Array.from({ length: TASKS }, (_, index): AttemptSpec => ({
    outcome: index % 2 ? 'passed' : 'failed',
    episode: { steps, answer: SENTENCE },
    verdict: { reasoning: SENTENCE.repeat(5), screenshots, failureType: FAILURE_TYPES[index % 5] },
  }));
  for (let index = 0; index < projects; index++) {
    const run = makeRun(tasks, { dir, project: `agent-${index}`, screenshot: null });
    for (let call = 0; call < TASKS * STEPS * 2; call++) {
      charge(run, Math.floor(call / (STEPS * 2)), call % 2 ? 'judge' : 'agent', 0.002, `agent-${index}`);
    }
  }
  return dir;
}

const PRINT_USAGE = 'data:text/javascript,process.on("exit",()=>console.log(JSON.stringify(process.resourceUsage())))';

async function measure(dir: string) {
  const started = performance.now();
  const args = ['--import', PRINT_USAGE, path.join(ROOT, 'dist/cli/main.js'), 'report', dir, '--no-allure'];
  const { code, stdout, output } = await start(process.execPath, args, { cwd: dir });
  expect(code, output).toBe(0);
  const seconds = (performance.now() - started) / 1000;
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stdout.trim().split('\n').at(-1)!);
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

const inWords = ({ seconds, cpuSeconds, megabytes }: Awaited<ReturnType<typeof measure>>) =>
  `${seconds.toFixed(1)} s (${cpuSeconds.toFixed(1)} s of CPU), ${megabytes.toFixed(0)} MB`;

let largeRun: string;
let large: Awaited<ReturnType<typeof measure>>;

beforeAll(async () => {
  largeRun = runOf(10);
  large = await measure(largeRun);
});

test('a report of 5,000 episodes takes at most 12 times the time and 3 times the memory of 500', async () => {
  const small = await measure(runOf(1));
  const [time, memory] = [large.seconds / small.seconds, large.megabytes / small.megabytes];
  console.log(`Report of 500 episodes: ${inWords(small)}. Of 5,000: ${inWords(large)}.`);
  console.log(`Time ${time.toFixed(1)} times (target 12), memory ${memory.toFixed(1)} times (target 3).`);
  expect(readJson(largeRun, 'summary.json').cost.calls).toBe(10 * TASKS * STEPS * 2);
  expect(time).toBeLessThanOrEqual(12);
  expect(memory).toBeLessThanOrEqual(3);
});

test("a second report of 5,000 unchanged episodes takes at most a third of the first one's time", async () => {
  const summary = readJson(largeRun, 'summary.json');
  const second = await measure(largeRun);
  const share = second.seconds / large.seconds;
  console.log(`Second report of 5,000: ${inWords(second)}, which is ${share.toFixed(2)} of the first (target 0.33).`);
  expect(readJson(largeRun, 'summary.json')).toEqual(summary);
  expect(share).toBeLessThanOrEqual(1 / 3);
});
