import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import type { Observation } from '../../agents/browser/actions.ts';
import { moveSchema, movesFor } from '../../agents/builtin/moves.ts';
import { ffmpeg } from '../../data/video/ffmpeg.ts';
import type { JudgeInput } from '../../judge/judge.ts';
import { askVerdict, replyFormat } from '../../judge/parts/verdict.ts';
import { ask } from '../../models/ask.ts';
import { connectionFor } from '../../models/connection.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { text, type Billed, type Message, type Part } from '../../models/model.ts';
import { createModel, releaseCaches } from '../../models/providers.ts';
import { clientFor } from '../../models/sdk/gemini.ts';
import { saying } from '../models/support.ts';
import { scratch } from '../support/commands.ts';
import { chosen, HOSTED, skipWithoutKey } from './support.ts';

// A call falls back in silence when a saving is rejected, so each check looks at what was billed.

const [gemini, openai, anthropic] = HOSTED.map(chosen);

async function blueVideo(seconds: number): Promise<Part> {
  const file = path.join(scratch(), 'blue.mp4');
  await ffmpeg(['-f', 'lavfi', '-i', `color=blue:128x128:r=1:d=${seconds}`, '-pix_fmt', 'yuv420p', file]);
  return { type: 'video', path: file, mimeType: 'video/mp4', hash: `live-test-${seconds}` };
}

describe(gemini, () => {
  skipWithoutKey(gemini);
  const model = createModel(gemini);

  it('reads a video from an explicit cache, makes a lost one again, and deletes it', async () => {
    onTestFinished(releaseCaches);
    const { caches } = clientFor(connectionFor(gemini));
    const names = async () => {
      const found = [];
      for await (const { name, displayName } of await caches.list()) if (displayName === 'ego2web') found.push(name!);
      return found;
    };
    const others = await names();
    const ours = async () => (await names()).filter((name) => !others.includes(name));
    const task: Message = { role: 'user', parts: [await blueVideo(90), text('Watch this.')], cache: true };
    const onBilled = vi.fn<(billed: Billed) => void>();
    const request = { system: 'Be brief.', messages: [task, ...saying('Which colour is it?').messages], onBilled };
    const step = async () => (await model.generate({ ...request, schema: z.object({ colour: z.string() }) })).usage;
    expect((await step()).cachedInputTokens).toBeGreaterThan(5000);
    expect(onBilled.mock.calls[0]?.[0].storedTokenHours).toBeGreaterThan(0);
    const made = await ours();
    // With a run under way on the same key, another could be that run's.
    expect(made).toHaveLength(1);
    await caches.delete({ name: made[0] });
    expect((await step()).cachedInputTokens).toBeGreaterThan(5000);
    expect(onBilled).toHaveBeenCalledTimes(2);
    await releaseCaches();
    expect(await ours()).toEqual([]);
  });

  it('spends more tokens on a video at high resolution', async () => {
    const request = saying(await blueVideo(10), 'Which colour is it?');
    const low = await model.generate({ ...request, videoResolution: 'low' });
    const high = await model.generate({ ...request, videoResolution: 'high' });
    expect(high.usage.inputTokens).toBeGreaterThan(2 * low.usage.inputTokens);
  });
});

describe(openai, () => {
  skipWithoutKey(openai);

  it('writes only the repeated part of a prompt to its cache', async () => {
    const list = (word: string) => Array.from({ length: 400 }, (_, n) => `${word} ${n} is in stock.`).join('\n');
    const repeated: Message = { role: 'user', parts: [text(`${Date.now()}\n${list('Item')}`)], cache: true };
    const once = saying(list('Part'), 'Say yes.');
    expect((await createModel(openai).generate(once)).usage.cacheWriteTokens).toBe(0);
    const { usage } = await createModel(openai).generate({ messages: [repeated, ...once.messages] });
    expect(usage.cacheWriteTokens).toBeGreaterThan(1000);
    expect(usage.cacheWriteTokens).toBeLessThan(0.6 * usage.inputTokens);
  });
});

describe.each([gemini, openai])('%s', (id) => {
  skipWithoutKey(id);

  it('serves a call at the flex tier, and says so', async () => {
    expect((await createModel(id).generate({ ...saying('Say yes.'), tier: 'flex' })).tier).toBe('flex');
  });
});

describe.each([gemini, openai, anthropic, chosen(DEFAULT_MODELS.local)])('%s', (id) => {
  skipWithoutKey(id);

  it('takes low effort', async () => {
    const request = saying('Which is cheaper by the litre: 3 l at $7.40, or 750 ml at $1.90?');
    const [usual, low] = [
      await createModel(id).generate(request),
      await createModel(id).generate({ ...request, effort: 'low' }),
    ];
    console.log(`${id}: ${usual.usage.outputTokens} output tokens by default, ${low.usage.outputTokens} at low effort`);
    expect([low.stop, low.ignored]).toEqual(['complete', undefined]);
  });
});

describe(anthropic, () => {
  skipWithoutKey(anthropic);
  const model = createModel(anthropic);

  it("does not refuse the agent's fields or the judge's", async () => {
    const snapshot = '- button "Add to cart" [ref=e1]';
    const schema = moveSchema(movesFor(['click']), { snapshot } as Observation);
    expect(await ask(model, { ...saying(`Add the mug to the cart.\n${snapshot}`), schema })).toMatchObject({
      action: 'click',
    });
    const parts = [text('Key point 1: the cart holds a mug. The page shows a cart with one mug.')];
    const question = { system: replyFormat({ hasKeyPoints: true }), parts, keyPoints: ['The cart holds a mug.'] };
    expect((await askVerdict({ model } as JudgeInput, question)).reasoning).not.toBe('');
  });
});
