import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { ffmpeg } from '../../data/video/ffmpeg.ts';
import { ask } from '../../models/ask.ts';
import { connectionFor, parseModelId } from '../../models/connection.ts';
import { DEFAULT_EMBEDDERS, DEFAULT_MODELS } from '../../models/defaults.ts';
import { createEmbedder } from '../../models/embeddings.ts';
import { FatalModelError } from '../../models/errors.ts';
import { image, text, type Message } from '../../models/model.ts';
import { costOf } from '../../models/prices.ts';
import { createModel } from '../../models/providers.ts';
import { visit } from '../browser/support.ts';
import { AGENTS, run } from '../computer/support.ts';
import { saying } from '../models/support.ts';
import { scratch } from '../support/commands.ts';
import { chosen, HOSTED, skipWithoutKey } from './support.ts';

const colour = z.enum(['green', 'red', 'blue']);

describe.each(Object.values(DEFAULT_MODELS).map(chosen))('%s', (id) => {
  skipWithoutKey(id);
  const model = createModel(id);

  it('reads an image into a schema with bounds, a union and a null', async () => {
    const { stdout } = await ffmpeg(['-f', 'lavfi', '-i', 'color=red:64x64', '-frames:v', '1', '-f', 'mjpeg', '-']);
    const schema = z.object({
      seen: z.discriminatedUnion('kind', [
        z.object({ kind: z.literal('plain'), colour }),
        z.object({ kind: z.literal('photo') }),
      ]),
      certainty: z.int().min(1).max(5),
      note: z.string().nullable(),
    });
    const request = saying(image(stdout), 'Is this image one plain colour, or a photo? If plain, which colour?');
    expect((await ask(model, { ...request, schema })).seen).toEqual({ kind: 'plain', colour: 'red' });
  });

  it('says when a reply is cut short, and what it used', async () => {
    const { stop, usage, reportedModel } = await model.generate({
      ...saying('Count to 500 in words.'),
      maxOutputTokens: 32,
    });
    expect(stop).toBe('truncated');
    expect(usage.inputTokens).toBeGreaterThan(0);
    console.log(
      `${id} answered as ${reportedModel}; dollars: ${costOf(id, usage, { reportedModel })?.toFixed(6) ?? 'unknown'}`,
    );
  });

  if (!model.acceptsVideo) return;
  it('sees the order of events in a video', async () => {
    const file = path.join(scratch(), 'colours.mp4');
    const clips = 'color=blue:128x128:d=2[a];color=red:128x128:d=2[b];[a][b]concat';
    await ffmpeg(['-filter_complex', clips, '-pix_fmt', 'yuv420p', file]);
    const request = saying(
      { type: 'video', path: file, mimeType: 'video/mp4', hash: 'live-test' },
      'Which colour comes first, and which last?',
    );
    expect(await ask(model, { ...request, schema: z.object({ first: colour, last: colour }) })).toEqual({
      first: 'blue',
      last: 'red',
    });
  });
});

describe.each(HOSTED.map(chosen))('%s', (id) => {
  skipWithoutKey(id);

  it('has a wrong key recognised as lasting', async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv(connectionFor(id).keyVariable, 'not-a-real-key');
    await expect(createModel(id).generate(saying('Hi'))).rejects.toThrow('was rejected');
  });

  it('has an unknown model recognised as lasting', async () => {
    const call = createModel(`${parseModelId(id).provider}/no-such-model`).generate(saying('Hi'));
    await expect(call).rejects.toThrow(FatalModelError);
    await expect(call).rejects.toThrow('unknown or retired');
  });

  // Gemini promises to cache only a video, which savings.test.ts checks.
  if (id.startsWith('gemini/')) return;
  it('caches the repeated part of a prompt', async () => {
    const list = Array.from({ length: 800 }, (_, index) => `Item ${index} is in stock.`).join('\n');
    const repeated: Message = { role: 'user', parts: [text(list)], cache: true };
    const say = (word: string) =>
      createModel(id).generate({ messages: [repeated, ...saying(`Say ${word}.`).messages] });
    await say('yes');
    expect((await say('no')).usage.cachedInputTokens).toBeGreaterThan(1000);
  });
});

describe.each(Object.values(DEFAULT_EMBEDDERS))('%s', (id) => {
  skipWithoutKey(id);

  it('puts texts on one subject closer together', async () => {
    const [tea = [], kettle = [], tyre = []] = await createEmbedder(id).embed([
      'brewing green tea',
      'a kettle for tea',
      'winter tyres',
    ]);
    const nearness = (other: number[]) => tea.reduce((sum, value, index) => sum + value * other[index]!, 0);
    expect(nearness(kettle)).toBeGreaterThan(nearness(tyre));
  });
});

describe.each(AGENTS)('$agent.name', (each) => {
  skipWithoutKey(each.model);

  it('opens an address, clicks, and has its reasoning and results accepted back', async () => {
    const button = `<button style="position:fixed;left:70%;top:60%;width:20%;height:20%" onclick="document.title=this.textContent='Pressed'">Press</button>`;
    const { browser } = await visit(
      { '/': 'Nothing here.', '/next': button },
      { maxSteps: 6, context: { viewport: { width: 800, height: 600 } } },
    );
    const instruction = `Open ${browser.page.url()}next and click its button once.`;
    await run({ ...each, model: chosen(each.model) }, browser, { instruction, maxSteps: 6 });
    expect(await browser.page.title()).toBe('Pressed');
  });
});
