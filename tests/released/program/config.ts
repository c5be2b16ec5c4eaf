// A user's playwright.config.ts. Its agents answer with what they were given, as JSON.
import { existsSync, readFileSync } from 'node:fs';
import { defineConfig } from '@playwright/test';
import { ActionError, agentOccam, askModel, commandAgent, ego2webConfig, ego2webProject } from 'playwright-ego2web';
import { image, persona2webProject, StepLimitError, untrusted, UNTRUSTED_RULE } from 'playwright-ego2web';
import type { Agent, Ego2WebOptions, Judge, Model } from 'playwright-ego2web';
import { z } from 'zod';

const shop = process.env.SHOP_URL!;
const usage = { inputTokens: 1_000_000, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

/** It says which parts it was sent. */
const model: Model = {
  id: 'acme/echo',
  async generate({ system = '', messages }) {
    const parts = messages.flatMap((message) => message.parts);
    const sent = [system, ...parts.map((part) => (part.type === 'text' ? part.text : part.type))];
    return { text: JSON.stringify({ sent }), stop: 'complete', usage, reportedModel: 'echo' };
  },
};

const explorer: Agent = {
  name: 'explorer',
  async run({ instruction, video, browser, page, model, reportUsage, maxSteps, maxSeconds, signal }) {
    const { screenshot, ...first } = await browser.observe();
    const button = first.elements.find(({ name }) => name === 'Place order')!;
    const ordered = await browser.act({ type: 'click', target: { ref: button.ref } }, 'I may buy.');
    const elsewhere = shop.replace('127.0.0.1', 'localhost');
    const read = await browser.act([{ type: 'navigate', url: elsewhere }, { type: 'read' }]);
    const refusal = await page.goto('file:///no-such-file').catch((error: unknown) => error);
    await browser.record('look around', 'By my own means.');
    const limit = await browser.act({ type: 'back' }).catch((error: unknown) => error);
    const reply = await model.generate({ messages: [{ role: 'user', parts: video!.parts }] });
    reportUsage('acme/own-client', usage);
    return JSON.stringify({
      given: { instruction, maxSteps, maxSeconds, aborted: signal.aborted, model: model.id },
      video: { perception: video!.perception, frames: video!.frames!.map(({ path }) => existsSync(path)) },
      images: JSON.parse(reply.text).sent.filter((part: string) => part === 'image').length,
      first: { ...first, screenshot: screenshot!.toString('hex', 0, 2) },
      ordered: ordered.title,
      read: { url: read.url, result: read.result, completed: read.completed },
      errors: [refusal instanceof ActionError, limit instanceof StepLimitError],
    });
  },
};

const judge: Judge = {
  name: 'echo',
  promptHash: 'v1',
  async judge(input) {
    const { episode, screenshots, evidence, remember } = input;
    const files = [screenshots.at(-1)!, evidence!.frames[0]!].map(({ path }) => image(readFileSync(path)));
    const parts = [untrusted('task', episode.task.instruction), ...files];
    const schema = z.object({ sent: z.array(z.string()) });
    const ask = () => remember('key', schema, () => askModel(input, { system: UNTRUSTED_RULE, parts, schema }));
    await ask();
    const reasoning = JSON.stringify({ ...(await ask()), hasClip: existsSync(evidence!.clip.path) });
    return { outcome: 'passed', reasoning, scores: { care: 0.5 } };
  },
};

/** It hands a shipped agent a history of its own, and then a context of the released fields with no history. */
const wrapper: Agent = {
  name: 'wrapper',
  async run(context) {
    const search = async (query: string) => [...(await context.history!.search(query)), 'A record of the wrapper'];
    await agentOccam.run({ ...context, instruction: 'With my own history.', history: { search } });
    await agentOccam.run({ ...context, instruction: 'With the history taken away.', history: undefined });
    const { browser, page, model, reportUsage, maxSteps, maxSeconds, signal } = context;
    const instruction = 'With a context built by hand.';
    return agentOccam.run({ instruction, browser, page, model, reportUsage, maxSteps, maxSeconds, signal });
  },
};

const command = commandAgent({ name: 'talker', command: ['node', 'command.mjs'], cwd: 'bin', silenceSeconds: 200 });
const lenient: Judge = { name: 'lenient', usesModel: false, judge: async () => ({ outcome: 'passed', reasoning: '' }) };

export default defineConfig<Ego2WebOptions>({
  ...ego2webConfig({ data: 'data', run: 'run' }),
  use: { prices: { 'acme/*': { input: 1, output: 2, cachedInput: 0.5, cacheWrite: 4 } }, startUrl: shop },
  projects: [
    ego2webProject('mine', {
      webAgent: explorer,
      model,
      judge,
      judgeModel: model,
      keyframes: 2,
      maxSteps: 4,
      maxSeconds: 600,
      allowedHosts: ['localhost'],
      allowPurchases: true,
    }),
    ego2webProject('command', { webAgent: command, judge: lenient, model, keyframes: 2, maxSteps: 5 }),
    persona2webProject('command-history', { webAgent: command, judge: lenient, embeddings: 'none' }),
    persona2webProject('wrapper', { webAgent: wrapper, model: 'auto', embeddings: 'none' }),
  ],
});

// The docs promise Playwright's own options beside ours.
export const withLocale = ego2webProject('german', { locale: 'de', viewport: { width: 800, height: 600 } });
