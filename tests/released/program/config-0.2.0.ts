// A user's playwright.config.ts that uses what version 0.2.0 added. Its agents answer with what they were given, as JSON.
import { existsSync } from 'node:fs';
import { defineConfig } from '@playwright/test';
import { ActionError, builtInAgent, commandAgent, ego2webConfig, ego2webProject, mcpAgent } from 'playwright-ego2web';
import type { Agent, Ego2WebOptions, Judge, Model } from 'playwright-ego2web';
import { z } from 'zod';

const usage = { inputTokens: 1_000_000, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

/** It answers with its options and the end of its system prompt, and bills one failed try as well. */
const model: Model = {
  id: 'acme/echo',
  async generate({ system = '', effort, onBilled }) {
    onBilled?.({ usage });
    const text = JSON.stringify({ effort, end: system.slice(-40) });
    const move = { explanation: 'Done.', note: null, action: 'answer', ref: null, text };
    return { text: JSON.stringify(move), stop: 'complete', usage, reportedModel: 'echo' };
  },
};

const watcher: Agent = {
  name: 'watcher',
  async run({ rules, video, tools, reportWait, duringModelCall, log, allowCookieConsent }) {
    reportWait!(1);
    log!('A line of my own log.');
    const frames = await video!.watch!({ start: 1, end: 2 });
    const zoomed = await video!.zoom!({ seconds: 1, x: 0, y: 0, width: 0.5, height: 0.5 });
    const refusal = await video!.watch!({ start: 900, end: 901 }).catch((error: unknown) => error);
    const found = await tools!.find(({ name }) => name === 'search_history')!.run({ query: 'soup' });
    return JSON.stringify({
      given: {
        rules,
        perception: video!.perception,
        allowCookieConsent,
        called: await duringModelCall!(async () => 7),
      },
      tools: Object.fromEntries(tools!.map(({ name, input }) => [name, z.toJSONSchema(input).required])),
      pictures: [...frames, zoomed].filter(({ path }) => existsSync(path)).length,
      isRefused: refusal instanceof ActionError,
      found,
    });
  },
};

const crasher: Agent = { name: 'crasher', run: () => Promise.reject(new Error('My own bug.')) };

const judge: Judge = {
  name: 'fixed',
  usesModel: false,
  judge: async () => ({ outcome: 'passed', reasoning: '', firstFaultyStep: 0, impossible: 'The shop has closed.' }),
};

export default defineConfig<Ego2WebOptions>({
  ...ego2webConfig({ data: 'data' }),
  use: { judge, perception: 'rewatch', keyframes: 2, prices: { 'acme/*': { input: 1, output: 1 } } },
  projects: [
    ego2webProject('watcher', { webAgent: watcher, allowCookieConsent: true }),
    ego2webProject('told', { webAgent: builtInAgent({ instructions: 'Check the size.' }), model, effort: 'high' }),
    ego2webProject('crasher', { webAgent: crasher, agentErrors: 'fail' }),
    ego2webProject('command', { webAgent: commandAgent({ name: 'talker', command: ['node', 'command.mjs'] }) }),
    ego2webProject('mcp', { webAgent: mcpAgent({ name: 'client', command: ['node', 'client.mjs'], cwd: 'bin' }) }),
  ],
});
