import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { StepLimitError } from '../../agents/browser/actions.ts';
import { browserUseAgent } from '../../agents/shipped.ts';
import { commandAgent } from '../../agents/command/agent.ts';
import { Deadline } from '../../agents/deadline.ts';
import { playEpisode } from '../../agents/episode.ts';
import { CapReachedError, FatalModelError, ModelError } from '../../models/errors.ts';
import { useEnv } from '../models/support.ts';
import { readJson, ROOT, scratch, start } from '../support/commands.ts';
import { isRunning } from './support.ts';

const KEY = 'marker-key-7d20c41be9a3';
const PRELUDE = `
  const lines = require('readline').createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const read = async () => JSON.parse((await lines.next()).value);
  const say = (line) => console.log(JSON.stringify(line));
  const forever = () => setInterval(() => {}, 1000);`;
const node = (script: string) => [process.execPath, '-e', `${PRELUDE} (async () => { ${script} })()`];

/** A child that ignores SIGTERM and holds the output open, and on Linux one that leaves the process group too. */
const BREED = `
  const pids = [false, process.platform === 'linux'].map((detached) =>
    require('child_process').spawn('sh', ['-c', 'trap "" TERM; exec sleep 600'], { detached, stdio: 'inherit' }).pid);
  require('fs').writeFileSync('pids.part', JSON.stringify([process.pid, ...pids]));
  require('fs').renameSync('pids.part', 'pids.json');`;

const untilBred = (cwd: string) =>
  expect.poll(() => existsSync(path.join(cwd, 'pids.json')), { timeout: 120_000 }).toBe(true);
const untilGone = (cwd: string) =>
  expect.poll(() => readJson(cwd, 'pids.json').filter(isRunning), { timeout: 60_000, interval: 200 }).toEqual([]);

/** Plays a script against a browser that only counts; examples.test.ts has the real one. */
function play(script: string, more: object = {}) {
  const [cwd, deadline] = [scratch(), new Deadline()];
  const steps: unknown[][] = [];
  const record = async (...step: unknown[]) => {
    if (steps.length === 3) throw new StepLimitError();
    steps.push(step);
    return { url: 'http://site.test/', notices: [] };
  };
  const context: any = {
    instruction: 'Buy “tea”\u2028and\n$(milk).',
    browser: { record, cdpUrl: async () => 'the address' },
    model: { id: 'none' },
    reportUsage: vi.fn(),
    maxSteps: 3,
    maxSeconds: 600,
    signal: deadline.signal,
    ...more,
  };
  const ending = playEpisode(commandAgent({ name: 'mine', command: node(script), cwd }), context, deadline);
  return { ending, steps, context, cwd, deadline };
}

test('a command gets the task, and a reply to each step and search', async () => {
  useEnv({ MY_API_KEY: KEY });
  const video = { perception: 'captions', captions: '0-5 s: tea', parts: ['for our models only'] };
  const { ending, steps, context } = play(
    `const heard = [await read()];
     say({ type: 'step', action: 'type ' + process.env.MY_API_KEY, thought: 'Why not.', url: 'http://tab.test/' });
     heard.push(await read());
     process.stdout.write('\\r\\n' + JSON.stringify({ type: 'search_history', query: 'thé' }) + '\\r\\n');
     heard.push(await read());
     say({ type: 'answer', text: JSON.stringify(heard) });
     say({ type: 'usage', model: 'openai/x', inputTokens: 7, outputTokens: 2 });`,
    { video, history: { search: async (query: string) => [`bought ${query}`] } },
  );
  const [task, recorded, found] = JSON.parse((await ending).answer!);
  expect(task).toEqual({
    type: 'task',
    formatVersion: 1,
    instruction: context.instruction,
    video: { perception: 'captions', captions: '0-5 s: tea' },
    hasHistory: true,
    tools: [expect.objectContaining({ name: 'search_history' })],
    cdpUrl: 'the address',
    model: null,
    rules: expect.stringContaining('CAPTCHA'),
    maxSteps: 3,
    maxSeconds: 600,
  });
  expect(recorded).toEqual({ type: 'recorded', url: 'http://site.test/', error: null, notices: [], stepsLeft: 2 });
  expect(found).toEqual({ type: 'history', records: ['bought thé'], stepsLeft: 1 });
  expect(steps[0]).toEqual(['type [redacted]', 'Why not.', 'http://tab.test/']);
  expect(context.reportUsage.mock.calls).toEqual([
    ['openai/x', { inputTokens: 7, outputTokens: 2, cachedInputTokens: 0, cacheWriteTokens: 0 }],
  ]);
});

test.each([
  ['answered', `say({ type: 'answer', text: 'Done.' }); forever();`],
  ['stopped', `process.stdout.write('{"type":"answer","text":null}', () => process.exit(1));`],
  ['step-limit', `for (let i = 0; i < 9; i++) say({ type: 'step', action: 'go' }); say({ type: 'answer', text: '' });`],
  ['cost-limit', `say({ type: 'usage', model: 'openai/x', inputTokens: 1, outputTokens: 1 }); forever();`],
])('%s is a normal ending, and leaves no process', async (expected, script) => {
  const reportUsage = () => {
    throw new CapReachedError('Spent.', 'task');
  };
  const { ending, cwd } = play(BREED + script, { reportUsage });
  expect((await ending).ending).toBe(expected);
  await untilGone(cwd);
});

test('running out of time while at work is a normal ending', async () => {
  const { ending, steps, cwd, deadline } = play(`${BREED} say({ type: 'step', action: 'go' }); forever();`);
  await expect.poll(() => steps.length, { timeout: 120_000 }).toBe(1);
  deadline.start(0);
  expect((await ending).ending).toBe('time-limit');
  await untilGone(cwd);
});

test('a silent command is an error before the time limit can score it', async () => {
  const { ending, deadline } = play('forever();', { maxSeconds: 2 });
  deadline.start(2);
  await expect(ending).rejects.toThrow(/^The agent "mine" printed nothing for 1 s/);
});

test.each([
  [
    'crashes',
    `console.error('\\x1b[31mBad key ' + process.env.MY_API_KEY); process.exit(3);`,
    /exited with code 3 before it printed an answer line\.\n.*standard error:\nBad key \[redacted\]$/,
  ],
  ['just ends', 'process.exit();', /exited with code 0 before it printed an answer/],
  ['logs', `console.log('Using ' + process.env.MY_API_KEY);`, /not JSON.*The line: Using \[redacted\]$/],
  ['misspells', `say({ type: 'answer', txt: 'Done.' });`, /protocol does not have \(.*"txt"/],
  ['floods', `process.stdout.write('x'.repeat(3e6));`, /over a million characters\. It starts: x{299}…$/],
])('a command that %s ends with a clear error, and leaves no process', async (_, script, message) => {
  useEnv({ MY_API_KEY: KEY });
  const { ending, cwd } = play(BREED + script);
  await expect(ending).rejects.toThrow(message);
  await untilGone(cwd);
});

test.each([
  ['openai/x', 401, FatalModelError, /Check OPENAI_API_KEY.*You sent \[redacted\]/],
  ['openai/x', 503, ModelError, /HTTP 503/],
  ['none', 401, FatalModelError, /HTTP 401/],
  ['none', null, ModelError, /model call failed: You sent \[redacted\]/],
])("a provider's failure (%s, %s) is never the agent's", async (id, status, kind, message) => {
  useEnv({ OPENAI_API_KEY: KEY });
  const script = `say({ type: 'model_error', status: ${status}, message: 'You sent ${KEY}' });`;
  const error = await play(script, { model: { id } }).ending.catch((thrown) => thrown);
  expect(error.constructor).toBe(kind);
  expect(error.message).toMatch(message);
});

test('a killed worker takes the command and its children with it', async () => {
  const worker = `
    import { Subprocess } from ${JSON.stringify(path.join(ROOT, '.compiled/agents/command/subprocess.js'))};
    new Subprocess({ command: ${JSON.stringify(node(`${BREED} forever();`))} });
    console.log('started');`;
  const cwd = scratch({ 'worker.mjs': worker });
  const running = start(process.execPath, ['worker.mjs'], { cwd });
  await untilBred(cwd);
  await expect.poll(running.outputSoFar, { timeout: 60_000 }).toContain('started');
  expect(readJson(cwd, 'pids.json').filter(isRunning)).toHaveLength(3);
  running.kill('SIGKILL');
  await untilGone(cwd);
});

test('a command that cannot run is named before any task', async () => {
  expect(() => commandAgent({ name: 'x', command: 'python3 agent.py' as any })).toThrow(/must be a list/);
  await expect(commandAgent({ name: 'x', command: ['node agent.js'] }).check!()).rejects.toThrow(/no such program/);
  await expect(commandAgent({ name: 'x', command: ['sh'], cwd: 'gone' }).check!()).rejects.toThrow(/cwd "gone"/);
  await expect(commandAgent({ name: 'x', command: ['sh'] }).check!()).resolves.toBeUndefined();
});

test('without Python, browser-use prints the install command', async () => {
  useEnv({ EGO2WEB_PYTHON: path.join(scratch(), 'python') });
  const { message } = await browserUseAgent.check!().catch((error) => error);
  const requirements = /python3 -m venv \.venv && \.venv\/bin\/python -m pip install -r (\S+)/.exec(message)![1]!;
  expect(message).toContain(readFileSync(requirements, 'utf8').trim().replace('==', ' '));
});
