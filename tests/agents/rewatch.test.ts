import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { StepLimitError } from '../../agents/browser/actions.ts';
import { callTool } from '../../agents/context/tool.ts';
import { MOST_LOOKS, Rewatch } from '../../agents/context/video/rewatch.ts';
import { openVideo, type Video } from '../../data/video/video.ts';
import { withLooks } from '../../fixtures/worker/contexts/looks.ts';
import { run } from '../computer/support.ts';
import { clockVideo, runFfmpeg, sizeOf, turnUpright } from '../data/videos.ts';
import { useProvider } from '../models/support.ts';
import { scratch } from '../support/commands.ts';
import { notingBrowser, WAYS } from './support.ts';

const BOX = { x: 0, y: 0, width: 0.5, height: 0.5 };
const signal = new AbortController().signal;
let video: Video;
const rewatch = (of = video) => new Rewatch(of, { signal, onLook: () => {} });

const cache = scratch();
beforeEach(() => void vi.stubEnv('EGO2WEB_CACHE', cache));
beforeAll(async () => {
  vi.stubEnv('EGO2WEB_CACHE', cache);
  video = await openVideo(clockVideo('clock.mp4'));
  return () => vi.unstubAllEnvs();
});

describe.each(WAYS.filter(({ agent }) => agent.name !== 'agent-occam'))('$agent.name', (way) => {
  test('is told of a refusal, sees its looks, takes no step, and keeps its prompt cache', async () => {
    const replies = [
      way.call('watch', { start: 50, end: 60 }),
      way.call('watch', { start: 4, end: 6 }),
      way.call('zoom', { seconds: 5, ...BOX }),
    ];
    const provider = await useProvider({ reply: () => replies.shift() ?? way.answer });
    vi.stubEnv('EGO2WEB_CACHE', cache);
    const { browser, steps } = notingBrowser();
    const parts = [{ type: 'text', text: 'A long caption. '.repeat(2000) }];
    await run(way, browser, { video: { perception: 'rewatch', parts }, tools: rewatch().tools() });
    const [, refused, watched, zoomed] = provider.calls;
    expect([provider.rejected, steps]).toEqual([[], []]);
    expect(refused!.text).toContain('must start inside the video');
    const frames = (await rewatch().watch({ start: 4, end: 6 })).map((frame) => readFileSync(frame.path));
    expect(watched!.images).toEqual(expect.arrayContaining(frames));
    expect(zoomed!.images).toContainEqual(readFileSync((await video.zoom(5, BOX)).path));
    const cached = provider.calls.map(({ usage }) => usage!.cachedInputTokens);
    expect(cached[2]).toBeGreaterThan(4000);
    expect(cached[3]).toBeGreaterThan(cached[2]!);
  });
});

test.each([
  ['watch', { start: 6, end: 4 }, 'end after it starts'],
  ['watch', { start: -1, end: 4 }, '10 s long'],
  ['watch', { start: '0:04', end: 6 }, 'Bad arguments'],
  ['zoom', { seconds: 12, ...BOX }, 'outside the video'],
  ['zoom', { seconds: 1, x: 300, y: 200, width: 100, height: 100 }, 'fractions'],
  ['zoom', { seconds: 1, ...BOX, width: 0 }, 'fractions'],
])('%s refuses %j', async (name, input, reason) => {
  const { error } = await callTool({ tools: rewatch().tools(), ...notingBrowser() }, { name, input });
  expect(error).toContain(reason);
});

test('an agent that only looks runs out of looks, and then of steps', async () => {
  const { browser, steps } = notingBrowser();
  const record = async (action: string) => {
    if (steps.length === 3) throw new StepLimitError(3);
    return browser.record(action);
  };
  const context = { tools: rewatch().tools(), browser: { ...browser, record } };
  const errors: unknown[] = [];
  const look = async () => errors.push((await callTool(context, { name: 'watch', input: { start: 4, end: 6 } })).error);
  await expect(async () => {
    while (errors.length < 99) await look();
  }).rejects.toThrow(StepLimitError);
  expect(errors).toEqual([
    ...Array(MOST_LOOKS).fill(undefined),
    ...Array(5 + 3).fill(expect.stringContaining('No looks')),
  ]);
  expect(steps.join()).not.toContain('watch');
});

test("a look that breaks is the machine's fault, even if the agent carries on", async () => {
  vi.stubEnv('EGO2WEB_FFMPEG', 'false');
  const agent = { name: 'a', run: ({ video: view }: any) => view.watch({ start: 0, end: 1 }).catch(() => 'Done.') };
  const play = withLooks(agent, video, { perception: 'none', parts: [] }, { attempt: {} as any, steps: [], looks: [] });
  await expect(play({ signal } as any)).rejects.toMatchObject({ fault: { owner: 'machine' } });
  vi.unstubAllEnvs();
});

test('a zoom into a blank box stays on the frame that was asked for', async () => {
  expect((await rewatch().zoom({ seconds: 5, ...BOX })).seconds).toBe(5);
});

test('a zoom takes the sharpest frame nearby, but not another scene, large enough to read and upright', async () => {
  const file = path.join(scratch(), 'blurred.mp4');
  // Only frame 7 is in focus. From frame 20 on, the picture is sharp but shows something else.
  const filters =
    "testsrc=s=400x200:r=10:d=0.1,loop=29:1,gblur=3:enable='not(eq(n,7))*lt(n,20)',negate=enable='gte(n,20)'";
  runFfmpeg('-f', 'lavfi', '-i', filters, '-crf', '10', '-pix_fmt', 'yuv420p', file);
  turnUpright(file);
  const looks = rewatch(await openVideo(file));
  const zoomed = await looks.zoom({ seconds: 1, ...BOX });
  expect([zoomed.seconds, ...sizeOf(zoomed.path)]).toEqual([0.7, 384, 768]);
  expect((await looks.zoom({ seconds: 1.85, ...BOX })).seconds).toBe(1.85);
  expect(sizeOf((await looks.zoom({ seconds: 3, x: 0.999, y: 0.999, width: 1e-9, height: 0.01 })).path)).toEqual([
    768, 768,
  ]);
});
