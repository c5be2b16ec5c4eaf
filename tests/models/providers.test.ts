import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { ask } from '../../models/ask.ts';
import { DEFAULT_EMBEDDERS, DEFAULT_MODELS } from '../../models/defaults.ts';
import { createEmbedder } from '../../models/embeddings.ts';
import { FatalModelError } from '../../models/errors.ts';
import { guided } from '../../models/guide.ts';
import { image, text, type Message } from '../../models/model.ts';
import { createModel, chooseModelId, requireKey } from '../../models/providers.ts';
import { serve } from '../browser/support.ts';
import { embeddingOf } from '../support/provider/tokens.ts';
import { PIXEL } from '../support/runs.ts';
import { inTurn, MODELS, saying, useEnv, useProvider, videoPart } from './support.ts';

const awkwardSchema = z.object({
  move: z.discriminatedUnion('type', [
    z.object({ type: z.literal('click'), ref: z.string().min(1) }),
    z.object({ type: z.literal('back') }),
  ]),
  score: z.number().int().min(2).max(5),
  points: z.array(z.object({ pattern: z.boolean() })).length(3),
  note: z.string().nullable(),
});

describe.each(MODELS)('%s', (id) => {
  it('sends the system text, texts and images, and reports what the provider billed', async () => {
    const provider = await useProvider(inTurn({ text: 'A kettle.', model: 'rerouted' }));
    const reply = await createModel(id).generate({
      system: 'Be brief.',
      messages: [
        { role: 'user', parts: [text('Look.'), text(' ')] },
        { role: 'user', parts: [image(PIXEL)] },
        { role: 'assistant', parts: [text('Seen.')] },
        { role: 'user', parts: [text('What is it?')] },
      ],
    });
    expect(provider.calls).toMatchObject([
      { system: 'Be brief.', texts: ['Look.', 'Seen.', 'What is it?'], images: [PIXEL] },
    ]);
    expect(reply).toMatchObject({ text: 'A kettle.', stop: 'complete', reportedModel: 'rerouted' });
    expect({ calls: 1, ...reply.usage }).toEqual(provider.tally());
  });

  it('writes a schema in a form that the provider accepts', async () => {
    const provider = await useProvider();
    const value = await ask(createModel(id), { ...saying('Go.'), schema: awkwardSchema });
    expect(value).toMatchObject({ move: { type: 'click' }, score: 2, points: [{ pattern: true }, {}, {}] });
    expect([provider.calls.length, provider.rejected]).toEqual([1, []]);
  });

  it.each(['truncated', 'refused'] as const)('reports a %s reply with its usage', async (stop) => {
    const provider = await useProvider(inTurn({ stop }));
    const reply = await createModel(id).generate({ ...saying('Go.'), schema: awkwardSchema });
    expect(reply.stop).toBe(stop);
    expect({ calls: 1, ...reply.usage }).toEqual(provider.tally());
  });

  it('lets the provider cache a growing conversation whose last message changes', async () => {
    const provider = await useProvider();
    const kept: Message[] = [{ role: 'user', parts: [text('task '.repeat(2000))], cache: true }];
    for (let step = 0; step < 8; step++) {
      const { usage } = await createModel(id).generate({ messages: [...kept, ...saying(`page ${step}`).messages] });
      expect(usage).toEqual(provider.calls[step]!.usage);
      if (step > 0) expect(usage.cachedInputTokens).toBeGreaterThan(2500 + (step - 1) * 100);
      kept.push({ role: 'assistant', parts: [text(`move ${step}`)] });
      kept.push({ role: 'user', parts: [text('done'.repeat(100))], cache: true });
    }
  });
});

it.each(MODELS)('a guide goes to %s only if it is local, and rejects no reply', async (id) => {
  const json = { ref: 'the first link', tags: ['a', 'b'] };
  const provider = await useProvider(inTurn({ json }));
  const schema = z.object({
    ref: guided(z.string(), { enum: ['e6'] }).nullable(),
    tags: guided(z.array(z.string()), { maxItems: 1 }),
  });
  expect(await ask(createModel(id), { ...saying('Go.'), schema })).toEqual(json);
  const keywords = JSON.stringify(provider.calls[0].schema).match(/e6|maxItems/g);
  expect(keywords).toEqual(id === DEFAULT_MODELS.local ? ['e6', 'maxItems'] : null);
  expect(provider.calls[0].system).not.toContain('e6');
});

describe('a local server', () => {
  it.each(['rejected', 'ignored'] as const)('gives structured replies where response_format is %s', async (mode) => {
    const provider = await useProvider({ structuredOutput: mode });
    for (const _ of [1, 2]) {
      expect(await ask(createModel('local/'), { ...saying('Go.'), schema: awkwardSchema })).toMatchObject({ score: 2 });
    }
    expect(provider.rejected).toHaveLength(mode === 'rejected' ? 1 : 0);
  });

  it('needs a name only when it has several models', async () => {
    const provider = await useProvider({ models: ['org/small', 'org/large'] });
    await expect(createModel('local/').generate(saying('Hi'))).rejects.toThrow('"local/org/small", "local/org/large"');
    await createModel('local/org/large').generate(saying('Hi'));
    expect(provider.calls).toMatchObject([{ model: 'org/large' }]);
  });

  it('has the reasoning that it left in a reply removed', async () => {
    await useProvider(inTurn({ text: '<think>Perhaps {"ok":false}.</think>\n{"ok":true}' }));
    expect((await createModel('local/').generate(saying('Hi'))).text).toBe('{"ok":true}');
  });

  it("is found without /v1, and is sent nothing of OpenAI's", async () => {
    const choices = [{ message: { content: 'Hello.' }, finish_reason: 'stop' }];
    let headers = '';
    const server = await serve({
      '/v1/chat/completions': (response, request) => {
        headers = request.rawHeaders.join();
        response.setHeader('content-type', 'application/json').end(JSON.stringify({ choices }));
      },
    });
    useEnv({
      EGO2WEB_LOCAL_URL: server.origin,
      OPENAI_API_KEY: 'private-key',
      OPENAI_ORG_ID: 'private-org',
      OPENAI_CUSTOM_HEADERS: 'x-gateway: private-pass',
    });
    expect(await createModel('local/m').generate(saying('Hi'))).toMatchObject({ text: 'Hello.', reportedModel: 'm' });
    expect(headers).not.toContain('private');
  });

  it('gets video only when the user says that it takes it', async () => {
    const provider = await useProvider();
    await expect(createModel('local/').generate(saying(videoPart()))).rejects.toThrow('takes no video');
    vi.stubEnv('EGO2WEB_LOCAL_VIDEO', '1');
    await createModel('local/').generate(saying(videoPart('frames')));
    expect(provider.calls.map(({ videos }) => String(videos))).toEqual(['frames']);
  });
});

describe('keys', () => {
  it.each([
    [DEFAULT_MODELS.gemini, 'GEMINI_API_KEY'],
    [DEFAULT_MODELS.openai, 'OPENAI_API_KEY'],
    [DEFAULT_MODELS.anthropic, 'ANTHROPIC_API_KEY'],
    [DEFAULT_MODELS.local, 'EGO2WEB_LOCAL_URL'],
  ])('%s names %s when it is missing or blank', (id, variable) => {
    useEnv({ [variable]: ' ' });
    expect(() => requireKey(id)).toThrow(FatalModelError);
    expect(() => requireKey(id)).toThrow(variable);
  });

  it('picks the first provider that is set up', () => {
    useEnv({});
    expect(chooseModelId()).toBeUndefined();
    useEnv({ ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'b', GEMINI_API_KEY: '' });
    expect(chooseModelId()).toBe(DEFAULT_MODELS.openai);
  });

  it.each(['gpt-6-sol', 'claude/sonnet', 'openai/', 'constructor/x'])('refuses the id %s', (id) => {
    expect(() => createModel(id)).toThrow('gemini/, openai/, anthropic/, local/');
  });

  it('refuses an address without a scheme, and a key pasted in two lines', () => {
    useEnv({ EGO2WEB_LOCAL_URL: 'localhost:8000', OPENAI_API_KEY: 'first-half\nsecond-half' });
    expect(() => requireKey('local/')).toThrow('EGO2WEB_LOCAL_URL must be an address');
    expect(() => requireKey('openai/gpt-6-sol')).toThrow('OPENAI_API_KEY holds a space');
  });

  it('stays quietly on GEMINI_API_KEY when the environment is set up for other Google services', async () => {
    const provider = await useProvider();
    vi.stubEnv('GOOGLE_GENAI_USE_VERTEXAI', 'true');
    vi.stubEnv('GOOGLE_API_KEY', 'a-key-for-maps');
    const warn = vi.spyOn(console, 'warn');
    await createModel(DEFAULT_MODELS.gemini).generate(saying('Hi'));
    expect([provider.calls.length, warn.mock.calls, process.env.GOOGLE_API_KEY]).toEqual([1, [], 'a-key-for-maps']);
  });
});

it.each([...Object.values(DEFAULT_EMBEDDERS), 'gemini/gemini-embedding-2', 'local/embedder'])(
  '%s embeds each of 250 texts, in order',
  async (id) => {
    await useProvider();
    const texts = Array.from({ length: 250 }, (_, index) => 'a'.repeat(index));
    expect(await createEmbedder(id).embed(texts)).toEqual(texts.map(embeddingOf));
  },
);
