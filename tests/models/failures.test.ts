import { inspect } from 'node:util';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { connectionFor } from '../../models/connection.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { diagnose } from '../../models/calls/diagnose.ts';
import {
  CutOffError,
  ContextFullError,
  FatalModelError,
  ModelError,
  UnreadableReplyError,
} from '../../models/errors.ts';
import { HttpFailure } from '../../models/calls/http.ts';
import type { ModelRequest } from '../../models/model.ts';
import { createModel } from '../../models/providers.ts';
import { redact } from '../../util/secrets.ts';
import { startProvider } from '../support/provider/index.ts';
import { inTurn, MODELS, saying, useEnv, useProvider } from './support.ts';

const MARKER = 'marker-key-7f3a9c1e5b';
const failureOf = (id: string, more: Partial<ModelRequest> = {}) =>
  createModel(id)
    .generate({ ...saying('Hi'), ...more })
    .then(
      () => expect.unreachable(),
      (error: Error) => error,
    );
const everythingIn = (error: Error) => inspect(error, { depth: null, showHidden: true });

describe.each(MODELS)('%s', (id) => {
  it('waits as long as the provider asks, says so first, and then succeeds', async () => {
    const provider = await useProvider(inTurn({ error: 'rate-limit' }, { error: { status: 503, retryAfter: 0.12 } }));
    const waits: number[] = [];
    const started = performance.now();
    await createModel(id).generate({
      ...saying('Hi'),
      onWait: (milliseconds, past) => past || waits.push(milliseconds),
    });
    expect(waits).toEqual([50, 120]);
    expect(performance.now() - started).toBeGreaterThan(165);
    expect(provider.calls).toHaveLength(3);
  });

  it.each([
    ['dead-key', /was rejected\. Check \w+_KEY/],
    ['spent-quota', /quota .* is spent/],
    ['retired-model', /unknown or retired/],
  ] as const)('stops at once on %s', async (error, message) => {
    const provider = await useProvider({ reply: () => ({ error }) });
    expect(await failureOf(id)).toMatchObject({ name: 'FatalModelError', message: expect.stringMatching(message) });
    expect(provider.calls).toHaveLength(1);
  });

  it('retries by our count alone, and keeps an echoed key out of the error', async () => {
    const provider = await useProvider({
      keys: [MARKER],
      reply: () => ({ error: { status: 500, message: `Bearer ${MARKER}` } }),
    });
    vi.stubEnv('EGO2WEB_MODEL_RETRIES', '2');
    const error = await failureOf(id);
    expect(error).toMatchObject({ name: 'ModelError', message: expect.stringContaining('Bearer [redacted]') });
    expect(everythingIn(error)).not.toContain('marker');
    expect(provider.calls).toHaveLength(3);
  });

  it('keeps a wrong key out of the error', async () => {
    await useProvider();
    vi.stubEnv(connectionFor(id).keyVariable, MARKER);
    const error = await failureOf(id);
    expect(error).toBeInstanceOf(FatalModelError);
    expect(everythingIn(error)).not.toContain('marker');
  });

  it('throws the reason of an abort, in flight or in a wait', async () => {
    const [inFlight, inWait, reason] = [new AbortController(), new AbortController(), new Error('Enough.')];
    await useProvider({
      reply: () =>
        inFlight.signal.aborted
          ? { error: { status: 429, retryAfter: 600 } }
          : (inFlight.abort(reason), { hang: true }),
    });
    expect(await failureOf(id, { signal: inFlight.signal })).toBe(reason);
    expect(await failureOf(id, { signal: inWait.signal, onWait: () => inWait.abort(reason) })).toBe(reason);
  });
});

it('gives up on a call that hangs, with no key in the error', async () => {
  await useProvider({ keys: [MARKER], reply: () => ({ hang: true }) });
  vi.stubEnv('EGO2WEB_MODEL_TIMEOUT', '1');
  vi.stubEnv('EGO2WEB_MODEL_RETRIES', '0');
  for (const error of await Promise.all(
    Object.values(DEFAULT_MODELS)
      .slice(0, 3)
      .map((id) => failureOf(id)),
  )) {
    expect(error).toBeInstanceOf(CutOffError);
    expect(error.message).toContain('no answer in 1 s');
    expect(everythingIn(error)).not.toContain('marker');
  }
});

it("works with a timeout beyond Node's own", async () => {
  await useProvider(inTurn({ text: 'Still here.' }));
  vi.stubEnv('EGO2WEB_MODEL_TIMEOUT', '3600');
  expect((await createModel('local/').generate(saying('Hi'))).text).toBe('Still here.');
});

it("gives the caller's clock back the time of a failed try, and reports a broken connection as cut off", async () => {
  await useProvider(inTurn({ drop: true, delayMs: 200 }));
  const [onWait, onCutOff] = [vi.fn(), vi.fn()];
  await createModel(DEFAULT_MODELS.openai).generate({ ...saying('Hi'), onWait, onCutOff });
  expect(onWait.mock.calls[0]).toEqual([expect.toSatisfy((milliseconds) => milliseconds > 190), true]);
  expect(onCutOff).toHaveBeenCalledOnce();
});

it('stops the run when the server is not running, or a rate limit never lifts', async () => {
  await useProvider({ reply: () => ({ error: 'rate-limit' }) });
  vi.stubEnv('EGO2WEB_MODEL_RETRIES', '0');
  expect(await failureOf('local/')).toMatchObject({
    name: 'FatalModelError',
    message: expect.stringContaining('--workers'),
  });
  const stopped = await startProvider();
  await stopped.close();
  vi.stubEnv('EGO2WEB_LOCAL_URL', stopped.env.EGO2WEB_LOCAL_URL);
  expect(await failureOf('local/any')).toMatchObject({
    name: 'FatalModelError',
    message: expect.stringContaining('ECONNREFUSED'),
  });
});

describe('an error from a provider', () => {
  function diagnosed(status: number, body: string, headers: Record<string, string> = {}) {
    useEnv({ OPENAI_API_KEY: MARKER });
    return diagnose(new HttpFailure(status, body, new Headers(headers)), connectionFor(DEFAULT_MODELS.openai));
  }

  it.each([
    [400, 'Bad input: "rooms at $90 per day"', {}, ModelError, false],
    [403, 'Your input was flagged by moderation.', {}, UnreadableReplyError, false],
    [500, 'image input is not supported', {}, FatalModelError, false],
    [529, 'Overloaded', {}, ModelError, true],
    [429, 'Limit reached on requests per day (RPD).', {}, FatalModelError, false],
    [429, 'Slow down.', { 'retry-after': '86400' }, FatalModelError, false],
    [403, 'Country not supported.', {}, FatalModelError, false],
  ])('is read rightly: %i %s', (status, body, headers, kind, isRetried) => {
    const { error, retries } = diagnosed(status, body, headers);
    expect([error.constructor, retries > 0]).toEqual([kind, isRetried]);
  });

  it('says what to do about a small context, and stops only that task', () => {
    const message = 'request (9009 tokens) exceeds the available context size (8192 tokens), try increasing it';
    const { error, retries } = diagnosed(
      400,
      JSON.stringify({ error: { message, type: 'exceed_context_size_error' } }),
    );
    expect([error.constructor, retries]).toEqual([ContextFullError, 0]);
    expect(error.message).toMatch(/context .* is too small.* fewer keyframes .*9009 tokens/);
  });

  it('may give its wait as a date or in milliseconds, or as nonsense', () => {
    const inAMinute = new Date(Date.now() + 60_000).toUTCString();
    expect(diagnosed(429, '', { 'retry-after': inAMinute }).askedMs).toBeGreaterThan(30_000);
    expect(diagnosed(429, '', { 'retry-after': '2', 'retry-after-ms': '1500' }).askedMs).toBe(1500);
    expect(diagnosed(429, '', { 'retry-after': 'soon' }).askedMs).toBeUndefined();
  });

  it('becomes one short line with no part of a key, wherever it is shortened', () => {
    const check = (before: number) => {
      const { message } = diagnosed(400, `\u001b[2J\n${'x'.repeat(before)}${MARKER}${'y'.repeat(5000)}`).error;
      expect(message).toMatch(/^\P{Cc}{1,800}$/u);
      expect(message).not.toContain('mar');
    };
    fc.assert(fc.property(fc.integer({ min: 560, max: 620 }), check), { seed: 1, numRuns: 30 });
  });
});

it('redacts every key-like variable in the forms it travels in, and nothing else', () => {
  useEnv({
    HF_TOKEN: 'hf/a+b"c-12345',
    SOME_PROXY: 'http://me:proxy-pass@host',
    EGO2WEB_KEYFRAMES: 'not-a-secret',
    A_KEY: 'the',
  });
  const forms = ['hf/a+b"c-12345', 'hf%2Fa%2Bb%22c-12345', String.raw`hf/a+b\"c-12345`, 'proxy-pass'];
  expect(forms.map(redact)).toEqual(forms.map(() => '[redacted]'));
  expect(redact('the not-a-secret')).toBe('the not-a-secret');
});
