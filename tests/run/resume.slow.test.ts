import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readUsage, totalUsage } from '../../data/run/ledger.ts';
import { allureResults, datasetFiles, filesUnder, isAgentCall, move, rows, taskOf } from '../support/benchmark.ts';
import { userProject, type Env } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { startProvider, type Call, type Reply } from '../support/provider/index.ts';

// One run folder goes through every mishap in turn, so these tests depend on their order.

/** Makes every write to the attempts' folder fail as on a full disk, once the file `full` exists. */
const FULL_DISK = `
  const fs = require('node:fs');
  const write = fs.writeFileSync;
  fs.writeFileSync = (file, ...rest) => {
    if (!String(file).includes('attempts') || !fs.existsSync('full')) return write(file, ...rest);
    write(file, '');
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  };`;

let mishap: (call: Call) => Reply | void = () => {};
let failing = 0;
const provider = await startProvider({
  reply: (call) =>
    mishap(call) ?? judgeReply(call, { pass: taskOf(call) !== failing }) ?? move('answer', { text: 'Done.' }),
});
afterAll(() => provider.close());
const project = userProject({ ...datasetFiles(rows(3)), 'fullDisk.cjs': FULL_DISK });

function run(args: string[] = [], env: Env = {}) {
  const settings = { EGO2WEB_DATA: 'data', EGO2WEB_PERCEPTION: 'none', ...provider.envFor.openai, ...env };
  const before = provider.calls.length;
  const running = project.test(['--project=gpt', '--workers=1', ...args], settings);
  return Object.assign(running, { calls: () => provider.calls.slice(before) });
}

/** Runs until the provider gets a matching call, which it never answers. */
function runUntil(signal: NodeJS.Signals, isDue: (call: Call) => boolean, args?: string[]) {
  const running = run(args);
  mishap = (call) => (isDue(call) ? (running.kill(signal), { hang: true }) : undefined);
  return running;
}

const agentTasks = (calls: Call[]) => calls.filter(isAgentCall).map(taskOf);
const counts = () => project.summary().agents.gpt;

test('SIGKILL while the second task is judged loses neither episode', async () => {
  await runUntil('SIGKILL', (call) => taskOf(call) === 1 && stageOf(call) === 'verdict');
  const episodes = filesUnder(project.run).filter((file) => file.endsWith('episode.json'));
  expect(episodes).toHaveLength(2);
  writeFileSync(path.join(path.dirname(episodes[1]!), 'assertions.json'), '{"formatVersion":1,"jud');
  const [ledger] = filesUnder(path.join(project.run, 'usage'));
  writeFileSync(ledger!, '\n{"formatVersion":1,"id":"torn', { flag: 'a' });
});

test('the resume only judges that episode, and Ctrl-C prints how to go on', async () => {
  const running = runUntil('SIGINT', (call) => taskOf(call) === 2);
  const { code, output } = await running;
  expect(code).toBe(130);
  expect(running.calls().map((call) => [taskOf(call), stageOf(call)])).toEqual([
    [1, 'verdict'],
    [2, undefined],
  ]);
  expect(output).toMatch(/EGO2WEB_RUN=run .*EGO2WEB_DATA=data .*npx playwright test --project=gpt/);
  expect(counts()).toMatchObject({ passed: 1, failed: 1, error: 0, missing: 1 });
});

test('so does SIGTERM, and a narrower selection does not shrink the run', async () => {
  const { output } = await runUntil('SIGTERM', isAgentCall, ['-g', '#2 ']);
  expect(output).toContain("npx playwright test --project=gpt --workers=1 -g '#2 '");
  expect(counts()).toMatchObject({ total: 3, error: 0, missing: 1 });
});

test('a full disk stops the run with one message', async () => {
  mishap = () => writeFileSync(path.join(project.dir, 'full'), '');
  const { code, output } = await run(['-g', '#2 '], { NODE_OPTIONS: `--require=${project.dir}/fullDisk.cjs` });
  rmSync(path.join(project.dir, 'full'));
  expect(code).toBe(1);
  expect(output.match(/The disk is full/g)).toHaveLength(1);
  expect(counts()).toMatchObject({ failed: 1, error: 0, missing: 1 });
});

test('another set-up is named and refused', async () => {
  const running = run([], { EGO2WEB_MAX_STEPS: '7', EGO2WEB_PERCEPTION: 'keyframes', EGO2WEB_MODEL: 'openai/other' });
  const { code, output } = await running;
  expect(code).toBe(1);
  expect(output).toMatch(/model: .* → openai\/other[^]*perception: none → keyframes[^]*step limit: 40 → 7/);
  expect(running.calls()).toEqual([]);
});

test('the run finishes, and --retries and --last-failed give its failure no second chance', async () => {
  [mishap, failing] = [() => {}, -1];
  const running = run(['--retries=1']);
  await running;
  expect(agentTasks(running.calls())).toEqual([2]);
  const again = run(['--last-failed'], { EGO2WEB_MIN_SUCCESS: '0.6' });
  expect((await again).code).toBe(0);
  expect(again.calls()).toEqual([]);
  expect(counts()).toMatchObject({ total: 3, passed: 2, failed: 1, complete: true });
  expect(
    allureResults(project.run)
      .map(({ status }) => status)
      .sort((a, b) => a.localeCompare(b)),
  ).toEqual(['failed', 'passed', 'passed']);
});

test('an edited task is named and run again, and the tokens of it all equal the bill', async () => {
  const file = path.join(project.dir, 'data/ego2web.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('Do task-1', 'Redo task-1'));
  const running = run(['-g', '#1 ']);
  expect((await running).output).toMatch(/Edited .*#1/);
  expect(agentTasks(running.calls())).toEqual([1]);
  const { inputTokens, outputTokens } = provider.tally();
  expect(totalUsage(readUsage([project.run]))).toMatchObject({ inputTokens, outputTokens, cutOffCalls: 3 });
});
