import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { openLedger, readUsage, totalUsage } from '../../data/run/ledger.ts';
import { rememberIn } from '../../util/cache.ts';
import { ask } from '../../models/ask.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { Meter } from '../../models/meter.ts';
import { image, text, type Message, type ModelRequest } from '../../models/model.ts';
import { costOf } from '../../models/prices.ts';
import { createModel, releaseCaches } from '../../models/providers.ts';
import { scratch } from '../support/commands.ts';
import { PIXEL } from '../support/runs.ts';
import { inTurn, MODELS, saying, useProvider, videoPart } from './support.ts';

// Waits are read from `onWait`, and not sat through.
vi.mock('node:timers/promises', () => ({ setTimeout: async () => {} }));

const { gemini, openai, anthropic } = DEFAULT_MODELS;
const LONG_VIDEO = { videoTokens: () => 12_600, implicitCache: false };

beforeEach(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));
afterEach(async () => {
  await releaseCaches();
  vi.restoreAllMocks();
});

function metered(id: string) {
  const dir = scratch();
  const meter = new Meter({ ledger: openLedger(dir) });
  return { meter, model: meter.wrap(createModel(id), 'agent'), usage: () => readUsage([dir]) };
}

describe("Gemini's explicit cache", () => {
  function episode(more: Partial<ModelRequest> = {}) {
    const task: Message = { role: 'user', parts: [videoPart(), text('The task.')], cache: true };
    const { model, ...rest } = metered(gemini);
    const step = (system = 'Rules.') =>
      model.generate({ system, messages: [task, ...saying('A page.').messages], ...more });
    return { step, ...rest };
  }
  const cacheRequests = (seen: string[], error?: { status: number; message?: string }) => ({
    intercept: ({ path }: { path: string }) =>
      path.endsWith('/cachedContents') ? (seen.push(path), error) : undefined,
  });

  it('is made once, shows the model the same, is on the ledger with its storage, and is deleted', async () => {
    const provider = await useProvider(LONG_VIDEO);
    const { step, usage, meter } = episode({ tools: [{ computerUse: {} }], videoResolution: 'high' });
    await Promise.all([step(), step(), step()]);
    const [{ tokens, body }] = provider.caches;
    expect(provider.caches).toMatchObject([{ ttlSeconds: 600, deleted: false }]);
    expect(body.contents[0].parts[0]).toMatchObject({
      mediaProcessing: 'STATIC',
      mediaResolution: { level: 'MEDIA_RESOLUTION_HIGH' },
    });
    const shown = { system: 'Rules.', texts: ['The task.', 'A page.'], videos: { length: 1 } };
    expect(provider.calls).toMatchObject(Array(3).fill({ ...shown, usage: { cachedInputTokens: tokens } }));
    expect(totalUsage(usage())).toMatchObject(provider.tally());
    const stored = usage().find((entry) => entry.storedTokenHours)!;
    expect(stored.storedTokenHours).toBeCloseTo(tokens / 6);
    expect(stored.usd! / costOf(gemini, stored.tokens)!).toBeCloseTo((0.75 + 0.5 / 6) / 0.75, 3);
    expect(meter.reportedModels('agent')).toEqual(['gemini-3.8-flash']);
    await releaseCaches();
    expect([provider.caches[0].deleted, provider.rejected]).toEqual([true, []]);
  });

  it('is made again each time that it has expired, whether or not our clock knows', async () => {
    const provider = await useProvider(LONG_VIDEO);
    const { step } = episode();
    for (const _ of [1, 2, 3]) {
      await step();
      provider.caches.at(-1)!.expiresAt = 0;
    }
    await step();
    expect([provider.caches.length, provider.rejected.length]).toEqual([4, 3]);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 590_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await step()).usage.cachedInputTokens).toBeGreaterThan(12_600);
    expect([provider.caches.length, provider.rejected.length]).toEqual([5, 3]);
  });

  it.each([
    ['too small', undefined, 1],
    ['unsupported', { status: 404 }, 1],
    ['forbidden', { status: 403 }, 1],
    ['over quota', { status: 429, message: 'TotalCachedContentStorageTokensPerModelFreeTier limit: 0' }, 2],
    ['down', { status: 503 }, 2],
  ])('gives way to plain calls when it is %s', async (_, error, tries) => {
    const seen: string[] = [];
    const provider = await useProvider(cacheRequests(seen, error));
    const { step, usage } = episode();
    for (const _step of [1, 2, 3, 4]) await step();
    expect(provider.calls).toMatchObject(Array(4).fill({ system: 'Rules.', videos: { length: 1 } }));
    expect([seen.length, usage().length]).toEqual([tries, 4]);
  });

  it.each([
    [{ status: 400, message: 'Request contains an invalid argument.' }, 1],
    [{ status: 403, message: 'CachedContent not found (or permission denied)' }, 2],
  ])('is given up when every call that names it gets %j', async (error, tries) => {
    let named = 0;
    const intercept = ({ body }: { body: string }) => (body.includes('"cachedContent"') ? (named++, error) : undefined);
    const provider = await useProvider({ ...LONG_VIDEO, intercept });
    const { step } = episode();
    for (const _ of [1, 2, 3]) await step();
    expect([provider.calls.length, named]).toEqual([3, tries]);
  });

  it('is not made for a video that is shown once, nor without end for a prompt that keeps changing', async () => {
    const provider = await useProvider(LONG_VIDEO);
    await createModel(gemini).generate(saying(videoPart(), 'Judge this.'));
    expect(provider.caches).toEqual([]);
    const { step } = episode();
    for (const number of [1, 2, 3, 4, 5]) await step(`Step ${number}.`);
    expect(provider.caches).toHaveLength(3);
  });

  it('gets a new upload when the file has gone', async () => {
    const provider = await useProvider(LONG_VIDEO);
    const { step } = episode();
    await step();
    provider.uploads[0].expiresAt = provider.caches[0].expiresAt = 0;
    expect((await step()).usage.cachedInputTokens).toBeGreaterThan(12_600);
    expect(provider.uploads).toHaveLength(2);
  });
});

describe("OpenAI's cache", () => {
  const task: Message = { role: 'user', parts: [text('task '.repeat(2000))], cache: true };
  const screen: Message = { role: 'user', parts: [image(PIXEL)] };
  const said: Message = { role: 'assistant', parts: [text('Hm.')] };

  it.each<[string, Message[], number]>([
    ['a screenshot that is scored once', [screen], 1100],
    ["a step's screenshot", [task, screen], 1100],
    ['a screenshot that stays', [task, { ...screen, cache: true }], 0],
    ['a conversation without marks', [screen, said, screen], 0],
  ])('leaves out only what is used once: %s', async (_, messages, unwritten) => {
    await useProvider();
    const { usage } = await createModel(openai).generate({ messages });
    expect(usage.inputTokens - usage.cacheWriteTokens - unwritten).toBeOneOf([0, 4]);
  });

  it('is left alone on an older model, and where the options are rejected', async () => {
    const error = { status: 400, message: "Unknown parameter: 'prompt_cache_options'." };
    let rejections = 0;
    const provider = await useProvider({
      intercept: ({ body }) => (body.includes('prompt_cache') ? (rejections++, error) : undefined),
    });
    for (const id of ['openai/gpt-5.4', openai, openai]) await createModel(id).generate({ messages: [task, screen] });
    expect([provider.calls.length, rejections]).toEqual([3, 1]);
  });
});

describe.each([gemini, openai])('the flex tier of %s', (id) => {
  const request = { ...saying('Hi'), tier: 'flex' as const };

  it('is priced as it was served', async () => {
    await useProvider(inTurn({}, { upgrade: true }));
    const { model, usage } = metered(id);
    await model.generate(request);
    await model.generate(request);
    const shares = usage().map(({ tier, usd, tokens }) => [tier, usd! / costOf(id, tokens)!]);
    expect(shares).toEqual([
      ['flex', 0.5],
      [undefined, 1],
    ]);
  });

  it('is left for one call when it has no room, but not for a rate limit', async () => {
    const shed = id === gemini ? { status: 503 } : { status: 429, code: 'resource_unavailable' };
    const provider = await useProvider(
      inTurn(...Array(3).fill({ error: shed }), {}, ...Array(3).fill({ error: 'rate-limit' })),
    );
    await createModel(id).generate(request);
    await createModel(id).generate(request);
    expect(provider.calls.map(({ tier }) => tier ?? '-').join(' ')).toBe('flex flex flex - flex flex flex flex');
  });
});

it.each(MODELS)('%s is sent the effort, and the tier only if it has one', async (id) => {
  const provider = await useProvider();
  await createModel(id).generate({ ...saying('Hi'), effort: 'low', tier: 'flex', videoResolution: 'high' });
  expect(provider.calls).toMatchObject([{ effort: 'low', tier: id === gemini || id === openai ? 'flex' : undefined }]);
  expect(provider.rejected).toEqual([]);
});

describe('an option that a model rejects', () => {
  it.each([
    ['gemini/gemini-2.5-flash', 2, 'effort and videoResolution'],
    ['openai/gpt-4.1', 2, 'effort'],
    ['anthropic/claude-haiku-4-5', 1, 'effort'],
  ])('is left out for %s from then on, and the record says so', async (id, rejections, without) => {
    const provider = await useProvider();
    const { model, meter } = metered(id);
    const parts = model.acceptsVideo ? [videoPart()] : ['Hi'];
    for (const _ of [1, 2, 3])
      await model.generate({ ...saying(...parts), effort: 'low', tier: 'flex', videoResolution: 'high' });
    expect([provider.calls.length, provider.rejected.length]).toEqual([3, rejections]);
    expect(meter.reportedModels('agent')).toEqual([`${id.split('/')[1]} (without ${without})`]);
    expect(console.warn).toHaveBeenCalledWith(expect.stringContaining('rejected the effort "low"'));
  });
});

it('keeps the options when a plain call fails too', async () => {
  const error = { status: 400, message: 'Request contains an invalid argument.' };
  const provider = await useProvider(inTurn({ error }, { error }));
  const request = { ...saying('Hi'), effort: 'low' as const };
  await expect(createModel(gemini).generate(request)).rejects.toThrow('invalid argument');
  await createModel(gemini).generate(request);
  expect(provider.calls.map(({ effort }) => effort)).toEqual(['low', undefined, 'low']);
});

it("stops the run at once when Anthropic refuses a request for the model's reasoning, and counts it", async () => {
  const provider = await useProvider();
  const { model, usage } = metered(anthropic);
  const asked = ask(model, {
    ...saying('Hi'),
    schema: z.object({ steps: z.array(z.object({ thinking: z.string() })) }),
  });
  await expect(asked).rejects.toMatchObject({
    name: 'FatalModelError',
    message: expect.stringContaining('rename any field'),
  });
  expect(totalUsage(usage())).toMatchObject({ ...provider.tally(), calls: 1 });
});

it.each([undefined, 1])("outlasts Gemini's ten-minute spending window, when asked to wait %s s", async (retryAfter) => {
  let waited = 0;
  const error = {
    status: 429,
    retryAfter,
    message: 'You exceeded a spend-based rate limit. Check your spending limit.',
  };
  await useProvider({ reply: () => (waited < 600_000 ? { error } : { text: 'At last.' }) });
  const onWait = (milliseconds: number) => void (waited += milliseconds);
  expect((await createModel(gemini).generate({ ...saying('Hi'), onWait })).text).toBe('At last.');
});

it('names a full file store, and does not wait for it', async () => {
  const message = 'Quota exceeded for metric: generativelanguage.googleapis.com/file_storage_bytes';
  const intercept = vi.fn(() => ({ status: 429, message }));
  await useProvider({ intercept });
  const failure = { name: 'FatalModelError', message: expect.stringContaining('file store is full') };
  await expect(createModel(gemini).generate(saying(videoPart()))).rejects.toMatchObject(failure);
  expect(intercept).toHaveBeenCalledOnce();
});

// Last, since the modules that it loads anew have error classes of their own.
it('does not let the next worker try a rejected option again', async () => {
  const provider = await useProvider();
  const remember = rememberIn(scratch());
  for (const _ of [1, 2]) {
    vi.resetModules();
    const worker = await import('../../models/providers.ts');
    await worker.createModel('openai/gpt-4.1', { remember }).generate({ ...saying('Hi'), effort: 'low' });
  }
  expect([provider.calls.length, provider.rejected.length]).toEqual([2, 1]);
});
