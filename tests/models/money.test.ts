import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, vi } from 'vitest';
import { listFolder } from '../../util/files.ts';
import { writeAtomically } from '../../util/files.ts';
import { ledgerText, openLedger, readUsage, totalUsage } from '../../data/run/ledger.ts';
import { DEFAULT_EMBEDDERS, DEFAULT_MODELS } from '../../models/defaults.ts';
import { createEmbedder } from '../../models/embeddings.ts';
import { Meter, type MeterOptions } from '../../models/meter.ts';
import { NO_USAGE, type Model } from '../../models/model.ts';
import { costOf, requirePrice } from '../../models/prices.ts';
import { createModel } from '../../models/providers.ts';
import { ROOT, scratch, start, type Env } from '../support/commands.ts';
import { inTurn, MODELS, saying, useEnv, useProvider } from './support.ts';

const scope = { project: 'p', taskKey: '1', repeat: 0 };
const thousand = { ...NO_USAGE, inputTokens: 1000 };
/** At these prices, each call of `ownModel` costs a dollar. */
const prices = { 'own/m': { input: 1000, output: 0 } };
const ownModel: Model = {
  id: 'own/m',
  generate: async () => ({ text: '', stop: 'complete', usage: thousand, reportedModel: 'm' }),
};

function metered(options: Partial<MeterOptions> = {}, dir = scratch()) {
  return {
    dir,
    meter: new Meter({ ledger: openLedger(dir), scope, ...options }),
    total: () => totalUsage(readUsage([dir])),
  };
}

/** A process that makes `lanes` calls at a time until a cap stops it. */
function worker(dir: string, env: Env, { lanes = 1, maxUsd = undefined as number | undefined } = {}) {
  const from = (file: string) => `from '${pathToFileURL(path.join(ROOT, '.compiled', file)).href}';`;
  const script = `import { openLedger } ${from('data/run/ledger.js')}
    import { Meter } ${from('models/meter.js')}
    import { createModel } ${from('models/providers.js')}
    const model = new Meter({ ledger: openLedger('.'), maxUsd: ${maxUsd} }).wrap(createModel('local/'), 'judge');
    const lane = async () => { for (;;) await model.generate(${JSON.stringify({ ...saying('Hi'), maxOutputTokens: 1000 })}); };
    for (const { reason } of await Promise.allSettled(Array.from({ length: ${lanes} }, lane))) console.log(reason.name);`;
  return start(process.execPath, ['--input-type=module', '-e', script], { cwd: dir, env });
}

describe('prices', () => {
  it('are known for every hosted default, so that a cap needs no set-up', async () => {
    useEnv({});
    const hosted = [...MODELS.filter((id) => id !== DEFAULT_MODELS.local), ...Object.values(DEFAULT_EMBEDDERS)];
    for (const id of hosted) expect(costOf(id, thousand), id).toBeGreaterThan(0);
  });

  it('count cached input at its own rate, and follow a reroute', () => {
    useEnv({});
    const usage = { inputTokens: 100_000, cachedInputTokens: 60_000, cacheWriteTokens: 10_000, outputTokens: 1000 };
    const byHand = (30_000 * 2 + 60_000 * 0.1 + 10_000 * 2.5 + 1000 * 10) / 1e6;
    const given = { 'own/m': { input: 2, cachedInput: 0.1, cacheWrite: 2.5, output: 10 } };
    expect(costOf('anthropic/claude-sonnet-5-5', usage)).toBeCloseTo(byHand, 9);
    expect(costOf('own/m', usage, { prices: given })).toBeCloseTo(byHand, 9);
    expect(costOf('anthropic/claude-opus-5-5', usage, { reportedModel: 'claude-sonnet-5-5' })).toBeCloseTo(byHand, 9);
  });

  it.each(['openai/not-out-yet', 'local/', 'local/gpt-5.4'])(
    'are unknown for %s until the remedy is followed',
    async (id) => {
      useEnv({});
      expect(costOf(id, thousand)).toBeNull();
      const { message } = await requirePrice(id).then(
        () => expect.unreachable(),
        (error: Error) => error,
      );
      vi.stubEnv('EGO2WEB_PRICES', /EGO2WEB_PRICES='(.*)'/.exec(message)![1]);
      expect(costOf(id, thousand)).toBe(0.002);
    },
  );

  it.each(['2,10', '{"a/b":{"input":-1,"output":1}}', '{"a/b":{"input":1,"output":1,"cached":1}}'])(
    'that cannot be read stop a call before it is sent: %s',
    async (value) => {
      useEnv({ EGO2WEB_PRICES: value });
      const { meter, dir } = metered();
      await expect(meter.wrap(ownModel, 'agent').generate(saying('Hi'))).rejects.toThrow('EGO2WEB_PRICES');
      expect(readUsage([dir])).toEqual([]);
    },
  );
});

describe('the ledger', () => {
  it("equals the provider's tally over retries, cut-short and refused replies, the cache and embeddings", async () => {
    const replies = [
      { error: 'rate-limit' },
      {},
      { stop: 'truncated' },
      { stop: 'refused' },
      { error: { status: 400 } },
    ] as const;
    const provider = await useProvider(inTurn(...MODELS.flatMap(() => replies)));
    const { meter, total, dir } = metered();
    const messages = saying('word '.repeat(2000)).messages.map((message) => ({ ...message, cache: true }));
    for (const id of MODELS) {
      const generate = () => meter.wrap(createModel(id), 'agent').generate({ messages });
      for (const _ of [1, 2, 3]) await generate();
      await expect(generate()).rejects.toThrow('HTTP 400');
    }
    for (const id of Object.values(DEFAULT_EMBEDDERS)) await createEmbedder(id, meter).embed(['a', 'b']);
    expect(total()).toMatchObject({ ...provider.tally(), cutOffCalls: 0, unpricedCalls: 3, usd: null });
    expect(total().cachedInputTokens).toBeGreaterThan(0);
    expect(openLedger(dir).spend()).toEqual({
      usd: expect.closeTo(total().knownUsd, 9),
      unpricedCalls: 3,
      reservedUsd: 0,
    });
    expect(meter.reportedModels('agent')).toContain('loopback-vl');
  });

  it('counts a dropped try and an abort in flight as cut off, but not an abort while waiting', async () => {
    const [inFlight, inWait] = [new AbortController(), new AbortController()];
    const script = inTurn({ drop: true }, {}, { error: { status: 429, retryAfter: 600 } });
    await useProvider({ reply: () => script.reply() ?? (inFlight.abort(), { hang: true }) });
    const { meter, total } = metered();
    const model = meter.wrap(createModel(DEFAULT_MODELS.openai), 'agent');
    await model.generate(saying('Hi'));
    await expect(
      model.generate({ ...saying('Hi'), signal: inWait.signal, onWait: () => inWait.abort() }),
    ).rejects.toThrow();
    expect(total()).toMatchObject({ calls: 1, cutOffCalls: 1 });
    await expect(model.generate({ ...saying('Hi'), signal: inFlight.signal })).rejects.toThrow();
    expect(total()).toMatchObject({ calls: 1, cutOffCalls: 2 });
  });

  it('survives a kill and a torn line, and the dead process holds no money', async () => {
    const dir = scratch();
    const provider = await useProvider({
      reply: () => (provider.calls.length < 4 ? {} : (running.kill('SIGKILL'), { hang: true })),
    });
    const running = worker(dir, { ...provider.env, EGO2WEB_PRICES: '{"local/*":{"input":1,"output":1}}' });
    await running;
    const [file = ''] = listFolder(path.join(dir, 'usage'));
    fs.appendFileSync(file, '\n{"formatVersion":1,"id":"to');
    const total = totalUsage(readUsage([dir]));
    expect(total).toMatchObject({ ...provider.tally(), calls: 3, cutOffCalls: 1 });
    expect(openLedger(dir).spend().reservedUsd).toBeGreaterThan(0);
    fs.utimesSync(file, 0, 0);
    expect(openLedger(dir).spend()).toEqual({
      usd: expect.closeTo(total.knownUsd, 9),
      unpricedCalls: 0,
      reservedUsd: 0,
    });
  });

  it('counts a call once over early, late and rebuilt copies, in any order', () => {
    useEnv({});
    const [{ dir, meter }, early, rebuilt] = [metered({ prices }), scratch(), scratch()];
    for (let call = 0; call < 300; call++) meter.record('own/m', 'video', thousand);
    const settle = openLedger(dir).begin({ purpose: 'judge', model: 'own/模型' });
    fs.cpSync(dir, early, { recursive: true });
    writeAtomically(path.join(rebuilt, 'usage', 'copy.jsonl'), ledgerText(readUsage([early])));
    settle({ status: 'answered', tokens: thousand, usd: 1 });
    expect(openLedger(rebuilt).spend().usd).toBe(300);
    expect(totalUsage(readUsage([dir]))).toMatchObject({ calls: 301, usd: 301, cutOffCalls: 0 });
    expect(readUsage([early, rebuilt, dir])).toEqual(readUsage([dir]));
    expect(readUsage([dir, dir, rebuilt, early])).toEqual(readUsage([dir]));
  });

  it('does not take missing or senseless token counts for a free call', () => {
    useEnv({});
    const { meter, total } = metered({ prices });
    meter.record('own/m', 'agent', NO_USAGE);
    expect(() => meter.record('own/m', 'agent', { ...NO_USAGE, inputTokens: NaN })).toThrow('inputTokens');
    expect(total()).toMatchObject({ usd: null, cutOffCalls: 1 });
  });
});

describe('caps', () => {
  it('stop the agent at the cap of its task, and still let it be judged', async () => {
    useEnv({});
    const { meter, total } = metered({ prices, maxTaskUsd: 2 });
    await meter.wrap(ownModel, 'agent').generate(saying('Hi'));
    expect(() => meter.record('own/m', 'agent', thousand)).toThrow(expect.objectContaining({ scope: 'task' }));
    await expect(meter.wrap(ownModel, 'agent').generate(saying('Hi'))).rejects.toMatchObject({ scope: 'task' });
    await meter.wrap(ownModel, 'judge').generate(saying('Hi'));
    expect(total().usd).toBe(3);
  });

  it('are refused on an unknown price, before the call', async () => {
    useEnv({});
    const { meter, total } = metered({ maxUsd: 5 });
    await expect(meter.wrap(ownModel, 'judge').generate(saying('Hi'))).rejects.toThrow('price of own/m is unknown');
    expect(total().calls).toBe(0);
  });

  it('hold for 24 parallel calls from three processes, to within one call', async () => {
    const dir = scratch();
    const provider = await useProvider({ reply: () => ({ delayMs: 150, usage: { outputTokens: 1000 } }) });
    const env = { ...provider.env, EGO2WEB_PRICES: '{"local/*":{"input":0,"output":1000}}' };
    const results = await Promise.all([1, 2, 3].map(() => worker(dir, env, { lanes: 8, maxUsd: 30.5 })));
    expect(results.map(({ output }) => output).join('')).toBe('CapReachedError\n'.repeat(24));
    expect(totalUsage(readUsage([dir]))).toMatchObject({ ...provider.tally(), usd: 31 });
  });
});
