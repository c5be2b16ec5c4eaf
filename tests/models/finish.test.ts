import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { openLedger, readUsage, totalUsage } from '../../data/run/ledger.ts';
import { ask } from '../../models/ask.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { Meter } from '../../models/meter.ts';
import { createModel } from '../../models/providers.ts';
import { scratch } from '../support/commands.ts';
import type { ApiName, Reply } from '../support/provider/index.ts';
import { inTurn, saying, useProvider } from './support.ts';

// The back-off is not under test here.
vi.mock('node:timers/promises', () => ({ setTimeout: async () => {} }));

const APIS = Object.keys(DEFAULT_MODELS) as ApiName[];
const request = { ...saying('Go.'), schema: z.object({ ok: z.boolean() }) };
const limitOf = ({ body }: { body: any }) =>
  body.max_tokens ?? body.max_output_tokens ?? body.generationConfig.maxOutputTokens;

async function alwaysReplying(api: ApiName, reply: Reply) {
  const provider = await useProvider({ reply: () => reply });
  const dir = scratch();
  const model = new Meter({ ledger: openLedger(dir) }).wrap(createModel(DEFAULT_MODELS[api]), 'agent');
  const error = await ask(model, request).then(
    () => expect.unreachable(),
    (thrown) => thrown,
  );
  expect(totalUsage(readUsage([dir]))).toMatchObject(provider.tally());
  return { error, calls: provider.calls };
}

const routed = { choices: [{ finish_reason: 'error', error: { code: 502, message: 'Upstream died.' } }] };

it.each<[ApiName, Reply, string, number]>([
  ...APIS.flatMap((api): [ApiName, Reply, string, number][] => [
    [api, { finish: 'NEXT_YEAR' }, 'NEXT_YEAR', 4],
    [api, { finish: 'constructor' }, 'constructor', 4],
    [api, { finish: null }, 'no finish reason', 4],
    [api, { body: {} }, 'HTTP 200', 4],
    [api, { body: { error: 'Out of order.' } }, 'Out of order.', 4],
    [api, { error: { status: 503, message: 'Busy.' }, status200: true }, 'Busy.', 9],
    [api, { error: { status: 400, message: 'Bad.' }, status200: true }, 'Bad.', 1],
  ]),
  ['gemini', { finish: 'OTHER' }, 'OTHER', 4],
  ['gemini', { body: { candidates: [] } }, 'no candidates', 4],
  ['openai', { finish: 'failed' }, 'failed halfway', 9],
  ['openai', { finish: 'cancelled' }, 'cancelled', 4],
  ['openai', { body: { status: 'incomplete', incomplete_details: { reason: 'max_messages' } } }, 'max_messages', 4],
  ['anthropic', { finish: 'pause_turn' }, 'pause_turn', 4],
  ['anthropic', { finish: 'model_context_window_exceeded' }, 'is too small', 1],
  ['local', { finish: 'error' }, '"error"', 4],
  ['local', { finish: 'abort' }, 'abort', 4],
  ['local', { body: routed }, 'Upstream died.', 9],
  ['local', { stop: 'truncated', usage: { inputTokens: 8000, outputTokens: 192 } }, 'is too small', 1],
])("%s, %j is the provider's failure, and what it billed is counted", async (api, reply, quoted, tries) => {
  const { error, calls } = await alwaysReplying(api, reply);
  expect(error).toMatchObject({ name: 'ModelError', message: expect.stringContaining(quoted) });
  expect(calls).toHaveLength(tries);
});

it.each<[ApiName, Reply, string]>([
  ['gemini', { finish: 'PUP_LIMITED_DISABLED' }, 'restricted the account'],
  ...APIS.map((api): [ApiName, Reply, string] => [api, { error: 'spent-quota', status200: true }, 'is spent']),
])('%s, %j stops the run', async (api, reply, words) => {
  const { error, calls } = await alwaysReplying(api, reply);
  expect(error).toMatchObject({ name: 'FatalModelError', message: expect.stringContaining(words) });
  expect(calls).toHaveLength(1);
});

it.each<[ApiName, Reply, string]>([
  ['gemini', { stop: 'filtered' }, 'filter'],
  ['gemini', { stop: 'malformed' }, 'malformed'],
  ['openai', { stop: 'refused' }, 'refusal'],
  ['openai', { stop: 'filtered' }, 'filter'],
  ['anthropic', { stop: 'refused' }, 'refusal'],
  ['anthropic', { stop: 'malformed' }, 'malformed'],
  ['local', { stop: 'refused' }, 'refusal'],
  ['local', { stop: 'filtered' }, 'filter'],
  ['local', { text: 'Hm.' }, 'malformed'],
])('%s, %j is unreadable as a %s, and gets no higher limit', async (api, reply, kind) => {
  const { error, calls } = await alwaysReplying(api, reply);
  expect(error).toMatchObject({ name: 'UnreadableReplyError', kind });
  expect(new Set(calls.map(limitOf)).size).toBe(1);
});

describe.each(APIS)('%s', (api) => {
  it('gets a higher limit after each reply that was cut off', async () => {
    const { error, calls } = await alwaysReplying(api, { stop: 'truncated' });
    expect(error).toMatchObject({ name: 'UnreadableReplyError', kind: 'output-limit' });
    expect(calls.map(limitOf)).toEqual(api === 'local' ? [4096, 8192, 16_384] : [16_000, 32_000, 64_000]);
  });

  it('answers once a failure with status 200 has passed', async () => {
    await useProvider(inTurn({ finish: 'NEXT_YEAR' }, { error: 'rate-limit', status200: true }));
    expect(await ask(createModel(DEFAULT_MODELS[api]), request)).toEqual({ ok: true });
  });
});

it.each<[ApiName, Reply]>([
  ['gemini', { finish: 'ESCALATION' }],
  ...['OTHER', 'ESCALATION', 'NEXT_YEAR'].map((blockReason): [ApiName, Reply] => [
    'gemini',
    { body: { promptFeedback: { blockReason } } },
  ]),
  ['openai', { body: { status: 'failed', error: { code: 'bio_policy', message: 'No.' } } }],
  ['anthropic', { error: { status: 400, message: 'Output blocked by content filtering policy' } }],
])('%s, %j is a filter', async (api, reply) => {
  await useProvider({ reply: () => reply });
  await expect(ask(createModel(DEFAULT_MODELS[api]), request)).rejects.toMatchObject({ kind: 'filter' });
});
