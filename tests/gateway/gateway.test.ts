import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect, test, vi } from 'vitest';
import { NO_USAGE } from '../../models/model.ts';
import { serve } from '../browser/support.ts';
import { inTurn, useProvider, videoPart } from '../models/support.ts';
import { filesHolding } from '../support/benchmark.ts';
import type { Reply } from '../support/provider/index.ts';
import { behindProxy, startProxy } from '../support/proxy.ts';
import { CLAUDE, CLIENTS, GEMINI, geminiAt, GPT, play, WAYS } from './support.ts';

const { chat, responses, messages } = CLIENTS as Required<typeof CLIENTS>;
const SAID = 'A red mug, für 3 €.';
/** About five cents on GPT-5.4. */
const DEAR = { usage: { inputTokens: 20_000, outputTokens: 10 } };
const swallowing = (call: Promise<unknown>) =>
  call.then(
    () => 'Done.',
    () => 'I give up.',
  );

describe.each(WAYS)('%s, streamed: %s', (api, stream) => {
  const ask = (gateway: any) => CLIENTS[api]!(gateway, stream);

  test("gives the provider's own count, waits out a 429 and a 503, and keeps the calls", async () => {
    const faults: Reply[] = [
      { error: { status: 429, retryAfter: 0.05 } },
      { error: { status: 503 }, status200: stream },
    ];
    const provider = await useProvider({ reply: () => faults.shift() ?? { text: SAID } });
    const { ending, usage, calls } = await play(async (gateway) => (await ask(gateway), ask(gateway)));
    expect(provider.rejected).toEqual([]);
    expect(ending).toEqual({ ending: 'answered', answer: SAID });
    expect(usage).toMatchObject({
      ...provider.tally(),
      calls: 2,
      cutOffCalls: 0,
      usd: expect.toSatisfy((usd) => usd > 0),
    });
    expect(calls).toMatchObject([{ failedTries: { length: 2 } }, { purpose: 'agent', outcome: { stop: 'complete' } }]);
    expect(calls[1]!.messages).toMatchObject([
      { role: 'system', pieces: [{ text: 'Be brief.' }] },
      { role: 'user', pieces: [{ text: 'What is it?' }, { type: 'picture', width: 1 }] },
    ]);
    expect(calls[1]!.reply[0]).toMatchObject({ text: SAID });
  });

  test("an outage is the provider's, although the agent swallows it and answers", async () => {
    await useProvider({ reply: () => ({ error: { status: 503 } }) });
    vi.stubEnv('EGO2WEB_MODEL_RETRIES', '1');
    const { ending } = await play((gateway) => swallowing(ask(gateway)));
    expect(ending).toMatchObject({ name: 'ModelError', message: expect.stringContaining('HTTP 503') });
  });

  test('a filter ends an episode that is judged, if the agent then gives up', async () => {
    await useProvider({ reply: () => ({ stop: 'filtered' }) });
    const { ending } = await play((gateway) => ask(gateway).then(() => Promise.reject(new TypeError('No text.'))));
    expect(ending).toMatchObject({ ending: 'stopped', notableEnding: api === 'messages' ? 'refusal' : 'filter' });
  });
});

describe('a stream', () => {
  test.each(Object.keys(CLIENTS))(
    "of %s that breaks off is the provider's failure, and perhaps billed",
    async (api) => {
      await useProvider(inTurn({ afterFirstEvent: (response) => sleep(50).then(() => response.destroy()) }));
      const { ending, usage } = await play((gateway) => swallowing(CLIENTS[api]!(gateway, true)));
      expect([ending.message, usage.cutOffCalls]).toEqual([expect.stringContaining('A streamed reply broke off'), 1]);
    },
  );

  test('reaches the client before it ends, and is counted although the client leaves early', async () => {
    let goOn = () => {};
    const provider = await useProvider(
      inTurn({ afterFirstEvent: () => new Promise<void>((resolve) => (goOn = resolve)) }),
    );
    const { ending, usage } = await play(async ({ openai }) => {
      const body = { model: GPT, messages: [{ role: 'user' as const, content: 'Hi' }], stream: true as const };
      for await (const _ of await new OpenAI(openai).chat.completions.create(body)) break;
      setTimeout(goOn, 100);
      return 'Done.';
    });
    expect([ending.ending, usage]).toEqual(['answered', expect.objectContaining(provider.tally())]);
  });

  test("keeps a tool call whole in the transcript, and Anthropic's pause is no failure", async () => {
    const toolCalls = [{ name: 'click', input: { ref: 'e12' } }];
    await useProvider(inTurn({ toolCalls }, { toolCalls, finish: 'pause_turn' }));
    const { ending, calls } = await play(
      async (gateway) => (await chat(gateway, true), await messages(gateway, true), 'Done.'),
    );
    expect(ending.ending).toBe('answered');
    for (const { reply } of calls) expect(JSON.stringify(reply)).toMatch(/click.*ref.{3,9}e12/);
  });
});

describe('a cap', () => {
  const forever = async (call: () => unknown) => {
    for (let tries = 0; tries < 20; tries++)
      await Promise.resolve()
        .then(call)
        .catch(() => {});
    return 'Done.';
  };

  test('stops an agent that catches everything, also with its calls side by side', async () => {
    const provider = await useProvider({ reply: () => DEAR });
    const many = (gateway: any) => Promise.all([1, 2, 3, 4, 5].map(() => responses(gateway, false)));
    const { ending, signal } = await play((gateway) => forever(() => many(gateway)), { maxTaskUsd: 0.06 });
    expect([ending, signal.aborted, provider.calls.length]).toEqual([{ ending: 'cost-limit', answer: null }, true, 2]);
  });

  test('stops one that reports its calls, under the name that its SDK has for the model', async () => {
    const report = (_: unknown, { reportUsage, signal }: any) =>
      forever(() => signal.aborted || reportUsage(GPT, DEAR.usage));
    const { ending, entries } = await play(report, { maxTaskUsd: 0.06 });
    expect([ending.ending, entries.map(({ model }) => model)]).toEqual([
      'cost-limit',
      ['openai/gpt-5.4', 'openai/gpt-5.4'],
    ]);
  });

  test('of the run stops the run', async () => {
    await useProvider({ reply: () => DEAR });
    const { ending } = await play((gateway) => forever(() => chat(gateway, true)), { maxUsd: 0.06 });
    expect(ending).toMatchObject({ name: 'CapReachedError', scope: 'run' });
  });

  test('stops the run at a priced model that reports no tokens, but not at a free one', async () => {
    await useProvider({ reply: () => ({ usage: NO_USAGE }) });
    const stopped = { name: 'FatalModelError', message: expect.stringContaining('reported no tokens') };
    expect((await play((gateway) => swallowing(chat(gateway, false)), { maxUsd: 1 })).ending).toMatchObject(stopped);
    expect((await play(async (_, { reportUsage }) => reportUsage(GPT, NO_USAGE), { maxUsd: 1 })).ending).toMatchObject(
      stopped,
    );
    const prices = { 'openai/*': { input: 0, output: 0 } };
    expect((await play((gateway) => chat(gateway, false), { maxUsd: 1, prices })).ending.ending).toBe('answered');
  });

  test.each<[string, (client: OpenAI) => Promise<unknown>]>([
    ['an image', (client) => client.images.generate({ prompt: 'A mug' })],
    ['a web search', (client) => client.chat.completions.create({ model: GPT, messages: [], web_search_options: {} })],
  ])('refuses %s, which without a cap makes the total unknown', async (_, call) => {
    let requests = 0;
    await useProvider({
      intercept: () => {
        requests++;
      },
    });
    const run = ({ openai }: any) =>
      call(new OpenAI(openai)).then(
        () => 'Done.',
        ({ message }) => message,
      );
    expect((await play(run, { maxUsd: 5 })).ending.answer).toContain('cannot be priced');
    expect(requests).toBe(0);
    expect(await play(run)).toMatchObject({ ending: { answer: 'Done.' }, usage: { calls: 1, usd: null } });
  });
});

test("Gemini's upload and cache go through, and the cache is billed for its lifetime", async () => {
  const provider = await useProvider({ videoTokens: () => 9000 });
  const { ending, usage, entries, dir } = await play(
    async ({ gemini }) => {
      const { files, caches, models } = geminiAt(gemini);
      const { name, uri } = await files.upload({ file: videoPart().path, config: { mimeType: 'video/mp4' } });
      await files.get({ name: name! });
      const contents = [{ fileData: { fileUri: uri, mimeType: 'video/mp4' } }];
      const cache = await caches.create({ model: GEMINI, config: { contents, ttl: '1800s' } });
      const ask = () =>
        models.generateContent({ model: GEMINI, contents: 'What?', config: { cachedContent: cache.name } });
      await ask();
      const inlineData = { mimeType: 'video/mp4', data: 'Zm9vdGFn'.repeat(500) };
      await models.generateContent({ model: GEMINI, contents: [{ inlineData }] });
      await caches.delete({ name: cache.name! });
      return ask().catch(({ status }) => `Gone: ${status}`);
    },
    { maxUsd: 5 },
  );
  expect(ending.answer).toBe('Gone: 403');
  expect(usage).toMatchObject({ ...provider.tally(), unpricedCalls: 0 });
  expect(entries[0]!.storedTokenHours! / provider.caches[0]!.tokens).toBeCloseTo(0.5);
  expect(await filesHolding(dir, 'Zm9vdGFnZm9vdGFn')).toEqual([]);
});

test('a call that the agent also reports is counted once, and one that it made directly is counted too', async () => {
  const provider = await useProvider({ reply: () => DEAR });
  const { usage } = await play(async (gateway, { reportUsage }) => {
    const tokens = { ...NO_USAGE, ...DEAR.usage };
    await chat(gateway, true);
    reportUsage(`openai/${GPT}`, tokens);
    await chat(gateway, false);
    await chat(gateway, false);
    reportUsage(`${GPT}-2026-03-05`, { ...tokens, inputTokens: 40_000, outputTokens: 20 });
    reportUsage(`anthropic/${CLAUDE}`, { ...tokens, inputTokens: 7 });
  });
  expect(usage).toMatchObject({ calls: 4, inputTokens: provider.tally().inputTokens + 7 });
});

test("a rejected request is the agent's to handle, and its crash if it cannot", async () => {
  await useProvider({ reply: () => ({ error: { status: 400, message: 'No such parameter.' } }) });
  const handled = await play((gateway) =>
    chat(gateway, false).catch(({ status, error }) => `${status} ${error.message}`),
  );
  expect(handled.ending.answer).toBe('400 No such parameter.');
  const silent = await play((gateway) => chat(gateway, false).catch(() => undefined));
  expect(silent.ending.fault).toMatchObject({ owner: 'agent', message: expect.stringContaining('No such parameter.') });
});

test('a client that gives up during a rate limit is not blamed', async () => {
  await useProvider({ reply: () => ({ error: { status: 429, retryAfter: 60 } }) });
  const { ending } = await play(({ openai }) =>
    new OpenAI({ ...openai, timeout: 1500, maxRetries: 0 }).responses.create({ model: GPT, input: 'Hi' }),
  );
  expect(ending).toMatchObject({ name: 'ModelError', message: expect.stringContaining('stopped waiting') });
});

describe('keys', () => {
  /** Sends the path as it is written, which `fetch` would not. */
  const statusOf = (baseURL: string, path: string, headers: object) =>
    new Promise((resolve) =>
      request(baseURL, { path, headers: { ...headers } }, (reply) => resolve(reply.resume().statusCode))
        .on('error', () => resolve('closed'))
        .end(),
    );

  test("only this task's key opens it, it leads only to the provider, and it ends with the task", async () => {
    const seen: any[] = [];
    const provider = await useProvider({ intercept: (sent) => void seen.push(sent) });
    const elsewhere = await serve();
    let earlier: any;
    await play(async (gateway) => void (earlier = gateway.openai));
    const statuses: unknown[] = [];
    await play(async ({ openai: { baseURL, apiKey }, anthropic }) => {
      for (const key of ['', earlier.apiKey, provider.env.OPENAI_API_KEY]) {
        statuses.push(await statusOf(baseURL, '/openai/v1/models', { authorization: `Bearer ${key}` }));
      }
      expect(seen).toEqual([]);
      for (const path of [
        '/openai/v1/../../x',
        `/gemini//127.0.0.1:${elsewhere.port}/`,
        `${elsewhere.origin}/anthropic/x`,
      ]) {
        statuses.push(
          await statusOf(baseURL, path, { authorization: `Bearer ${apiKey}`, host: `127.0.0.1:${elsewhere.port}` }),
        );
      }
      const body = { model: CLAUDE, max_tokens: 9, messages: [{ role: 'user' as const, content: 'Hi' }] };
      await new Anthropic(anthropic).messages.create(body, { headers: { 'anthropic-beta': 'mine' } });
      expect(seen.at(-1)).toMatchObject({ body: JSON.stringify(body), headers: { 'anthropic-beta': 'mine' } });
      expect(JSON.stringify(seen)).not.toContain(apiKey);
      return 'Done.';
    }).then(({ ending }) => expect(ending).toEqual({ ending: 'answered', answer: 'Done.' }));
    expect([statuses, elsewhere.hits]).toEqual([[401, 401, 401, 404, 404, 404], []]);
    expect(await statusOf(earlier.baseURL, '/openai/v1/models', { authorization: `Bearer ${earlier.apiKey}` })).toBe(
      'closed',
    );
  });

  test('a redirect is not followed with the real key', async () => {
    const elsewhere = await serve();
    const moved = await serve({
      '/responses': (response) => response.writeHead(307, { location: elsewhere.origin }).end(),
    });
    await useProvider();
    vi.stubEnv('OPENAI_BASE_URL', moved.origin);
    await play((gateway) => responses(gateway, false));
    expect([moved.hits.length, elsewhere.hits]).toEqual([1, []]);
  });

  test('a dead or missing one stops the run, and the client never sees the real one', async () => {
    await useProvider();
    vi.stubEnv('OPENAI_API_KEY', 'wrong-key-5f1c9a7e30b2');
    let said: Promise<string> | undefined;
    const { ending } = await play((gateway) => (said = chat(gateway, false).catch(({ message }) => message)));
    expect([ending.name, await said]).toEqual(['FatalModelError', expect.stringContaining('You sent [redacted]')]);
    vi.stubEnv('ANTHROPIC_API_KEY', undefined);
    expect((await play((gateway) => swallowing(messages(gateway, false)))).ending.message).toContain(
      'needs ANTHROPIC_API_KEY',
    );
  });
});

test("a project's local model is behind OpenAI's address, and the proxy settings apply", async () => {
  const [provider, proxy] = await Promise.all([useProvider({ models: [GPT] }), startProxy()]);
  vi.stubEnv('EGO2WEB_LOCAL_URL', behindProxy(provider.env.EGO2WEB_LOCAL_URL, 'http'));
  for (const name of ['HTTP_PROXY', 'http_proxy']) vi.stubEnv(name, proxy.url);
  const { entries } = await play((gateway) => chat(gateway, true), { model: 'local/' });
  expect([entries.map(({ model }) => model), proxy.hits]).toEqual([
    ['local/gpt-5.4'],
    [expect.stringContaining('far.test')],
  ]);
});
