import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Deadline } from '../../agents/deadline.ts';
import { playEpisode } from '../../agents/episode.ts';
import { CapReachedError, ModelError, UnreadableReplyError } from '../../models/errors.ts';
import { z } from 'zod';
import { callTool } from '../../agents/context/tool.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const seconds = (count: number) => new Promise((resolve) => setTimeout(resolve, count * 1000));

/** Plays an agent with a limit of 10 seconds. */
async function play(run: (context: any) => Promise<string>, generate: (deadline: Deadline) => Promise<unknown>) {
  const deadline = new Deadline();
  deadline.start(10);
  const context: any = { signal: deadline.signal, model: { id: 'test', generate: () => generate(deadline) } };
  const ending = playEpisode({ name: 'test', run }, context, deadline).catch((error: Error) => error);
  await vi.advanceTimersByTimeAsync(100_000);
  return ending;
}
const askThenAnswer = async ({ model }: any) => (await model.generate({}), await seconds(1), 'Done.');

test("a provider that hangs across the limit does not use up the agent's time", async () => {
  const hangs = (deadline: Deadline) => seconds(60).then(() => deadline.noteWait(60_000, true));
  expect(await play(askThenAnswer, hangs)).toEqual({ ending: 'answered', answer: 'Done.' });
});

test('a model that is merely slow does', async () => {
  expect(await play(askThenAnswer, () => seconds(60))).toEqual({ ending: 'time-limit', answer: null });
});

test('calls that wait side by side get that time back once', async () => {
  const waits = (deadline: Deadline) => (deadline.noteWait(20_000), seconds(20));
  const worksFor =
    (count: number) =>
    async ({ model }: any) => {
      await Promise.all([model.generate({}), model.generate({}), seconds(4).then(() => model.generate({}))]);
      return (await seconds(count), 'Done.');
    };
  expect(await play(worksFor(9), waits)).toMatchObject({ ending: 'answered' });
  expect(await play(worksFor(11), waits)).toMatchObject({ ending: 'time-limit' });
});

test('a try that fails while another call waits is given back where the two do not overlap', async () => {
  const worksFor =
    (count: number) =>
    async ({ model }: any) => (await model.generate({}), await seconds(count), 'Done.');
  const overlaps = async (deadline: Deadline) => {
    await seconds(8).then(() => deadline.noteWait(12_000));
    await seconds(2).then(() => deadline.noteWait(10_000, true));
    await seconds(10);
  };
  expect(await play(worksFor(9), overlaps)).toMatchObject({ ending: 'answered' });
  expect(await play(worksFor(11), overlaps)).toMatchObject({ ending: 'time-limit' });
});

test('an agent that always has a call under way still meets its limit', async () => {
  const keepsCalling = async ({ model }: any) => {
    for (let call = 0; call < 20; call++) await Promise.race([model.generate({}), seconds(2)]);
    return 'Done.';
  };
  expect(await play(keepsCalling, () => seconds(5))).toEqual({ ending: 'time-limit', answer: null });
});

test('an agent that idles to its limit after a provider failed has not failed', async () => {
  const idles = ({ model }: any) => model.generate({}).catch(() => seconds(60));
  expect(await play(idles, () => Promise.reject(new ModelError('Down.')))).toBeInstanceOf(ModelError);
});

test("a model that gives no usable action is the agent's failure", async () => {
  const babbles = () => Promise.reject(new UnreadableReplyError('No action.', '…'));
  expect(await play(askThenAnswer, babbles)).toMatchObject({ ending: 'stopped', endingDetail: 'No action.' });
});

test.for([
  { scope: 'run', expected: expect.any(CapReachedError) },
  { scope: 'task', expected: { ending: 'cost-limit', answer: null } },
] as const)("an agent that catches the $scope's cap from reportUsage", async ({ scope, expected }) => {
  const deadline = new Deadline();
  const reportUsage = () => {
    throw new CapReachedError('Spent.', scope);
  };
  const run = async (context: any) => {
    expect(() => context.reportUsage('own/model', {})).toThrow('Spent.');
    return 'I stop here.';
  };
  const context: any = { signal: deadline.signal, reportUsage };
  expect(await playEpisode({ name: 'test', run }, context, deadline).catch((error: Error) => error)).toEqual(expected);
});

test("a tool that breaks is not the agent's crash", async () => {
  const broken = new Error('ffmpeg failed.');
  const tools: any = [{ name: 'look', input: z.object({}), run: () => Promise.reject(broken) }];
  const calls = ({ browser }: any) => callTool({ tools, browser }, { name: 'look', input: {} }).then(String);
  const noModel = () => Promise.resolve();
  expect(await play(calls, noModel)).toBe(broken);
  expect(await play(() => Promise.reject(new Error('Mine.')), noModel)).toMatchObject({ fault: { owner: 'agent' } });
});
