import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { loadDataset } from '../../data/tasks/dataset/index.ts';
import { readHistory } from '../../data/tasks/history.ts';
import { episodesOf } from '../external/support.ts';
import { configWith, datasetFiles, isAgentCall, move, rows, taskOf } from '../support/benchmark.ts';
import { ROOT, scratch, userProject } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';

const history = (size: string) =>
  JSON.stringify({
    memory_bank: [
      { timestamp: '2026-01-03', type: 'purchase', object: `green tea, ${size} tin`, website: 'tea.test' },
      { timestamp: '2026-02-01', type: 'visit', object: 'bicycle pumps', website: 'bikes.test' },
    ],
  });
const [first, second] = rows(2);
const ROWS = [
  { ...first!, instruction: 'task-0: order the tea that I pick up, in my usual size.', history: 'people/me.json' },
  second!,
];
const FILES = { ...datasetFiles(ROWS), 'data/people/me.json': history('250 g') };
const spec = (name: string) => readFileSync(path.join(ROOT, 'tests', name), 'utf8');

describe('a row with a video and a history', async () => {
  const provider = await startProvider({
    reply: (call) =>
      judgeReply(call) ??
      (taskOf(call) === 0 && call.turn === 0
        ? move('search_history', { text: 'tea' })
        : move('answer', { text: 'OK' })),
  });
  afterAll(() => provider.close());
  const own = `const mine = { name: 'mine', async run({ video, history, tools }) {
    return JSON.stringify([video.frames.length, await history?.search('tea'), tools.map(({ name }) => name)]);
  } };`;
  const project = userProject({
    ...FILES,
    'playwright.config.ts': configWith(
      `ego2webProject('built-in', { keyframes: 2 }), ego2webProject('mine', { webAgent: mine, keyframes: 2 })`,
      own,
    ),
  });
  const env = { EGO2WEB_DATA: 'data', PERSONA2WEB_EMBEDDINGS: 'none', ...provider.envFor.openai };

  test('gives the agent both, and the judge the clue and what was retrieved', async () => {
    expect(await project.test([], env)).toMatchObject({ code: 0 });
    const [before, after] = provider.calls.filter((call) => isAgentCall(call) && taskOf(call) === 0);
    expect(before!.text).toMatch(/search_history[^]*Frames of the video/);
    expect(before!.text).not.toContain('250 g');
    expect(after!.text).toContain('250 g');
    expect(provider.calls.find((call) => isAgentCall(call) && taskOf(call) === 1)!.text).not.toContain(
      'search_history',
    );

    const answers = episodesOf(project.run, 'mine').map(({ answer }) => JSON.parse(answer));
    expect(answers).toEqual([
      [2, [expect.stringContaining('250 g')], ['search_history']],
      [2, null, []],
    ]);

    const verdicts = provider.calls.filter((call) => stageOf(call) === 'verdict');
    expect(verdicts.map(taskOf).toSorted((a, b) => a - b)).toEqual([0, 0, 1, 1]);
    for (const call of verdicts) {
      expect(call.text).toContain("Frame of the user's video");
      expect(/name="history">[^<]*green tea, 250 g/.test(call.text)).toBe(taskOf(call) === 0);
      expect(call.text).not.toContain('bicycle');
    }
  });

  test('is run again when its history changes, and the other row is not', async () => {
    writeFileSync(path.join(project.dir, 'data/people/me.json'), history('500 g'));
    const { output } = await project.test(['--project=mine'], env);
    expect(output.match(/run again, as its video or history changed/g)).toHaveLength(1);
  });

  test('is an error, and no failure, under a spec that leaves the history out', async () => {
    const old = userProject({ ...FILES, 'tests/ego2web.spec.ts': spec('ego2web.spec.ts').replaceAll(', history', '') });
    const { output } = await old.test(['--project=offline', '-g', '#0 '], env);
    expect(output).toContain('agent.run(task.instruction, video, history)');
    expect(old.summary().agents.offline).toMatchObject({ error: 1, failed: 0 });
  });

  test('is refused before any call if the file is missing', async () => {
    const calls = provider.calls.length;
    const { output } = await userProject(datasetFiles(ROWS)).test(['--project=gpt'], env);
    expect(output).toMatch(/The history is missing: data.people.me\.json\nThe "history" column/);
    expect(provider.calls).toHaveLength(calls);
  });
});

test('a history outside the dataset, or one of several users, is refused', () => {
  const outside = scratch({ 'ego2web.json': JSON.stringify([{ ...first, history: '../me.json' }]) });
  expect(() => loadDataset(outside)).toThrow(/history "..\/me.json" leaves the dataset folder/);
  const file = path.join(scratch({ 'all.csv': 'user_id,object\nAda,tea\nBo,coffee\n' }), 'all.csv');
  expect(() => readHistory({ file })).toThrow(/several users/);
});

describe("a spec file's name decides nothing", () => {
  const project = userProject({
    'tests/ego2web.spec.ts': '',
    'tests/persona2web.spec.ts': '',
    'tests/personal-shopper.spec.ts': spec('ego2web.spec.ts'),
    'tests/vague.spec.ts': spec('persona2web.spec.ts'),
  });

  test.each([
    ['offline', /Total: 20 tests in 1 file/, 'PERSONA2WEB_DATA', 'EGO2WEB_DATA'],
    ['persona-offline', /Total: 36 tests in 1 file/, 'EGO2WEB_DATA', 'PERSONA2WEB_DATA'],
  ])('%s lists its own tasks, and only its own dataset must be readable', async (name, total, other, own) => {
    const list = (variable: string, ...args: string[]) =>
      project.test([`--project=${name}`, ...args], { [variable]: 'nowhere' });
    expect(await list(other, '--list')).toMatchObject({ code: 0, output: expect.stringMatching(total) });
    for (const args of [['--list'], ['-g', '#1']]) {
      expect(await list(own, ...args)).toMatchObject({
        code: 1,
        output: expect.stringContaining('nowhere does not exist'),
      });
    }
  });
});
