import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { chromium, type Page } from '@playwright/test';
import { expect, test } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { openBrowser } from '../../agents/browser/open.ts';
import { NO_CALLS_HOME } from '../../agents/browser-use/agent.ts';
import { builtInAgent } from '../../agents/builtin/agent.ts';
import { openLedger, readUsage } from '../../data/run/ledger.ts';
import { TranscriptWriter } from '../../data/run/transcript/writer.ts';
import { Meter } from '../../models/meter.ts';
import { createModel } from '../../models/providers.ts';
import { serve } from '../browser/support.ts';
import { useEnv } from '../models/support.ts';
import { scratch, start, type Env } from '../support/commands.ts';
import { makeRun, makeTask } from '../support/runs.ts';
import { nodePeer, pythonPeer } from './peers/install.ts';

const WARM_UP = 2;
const CLICKS = WARM_UP + Number(process.env.BENCH_CLICKS ?? 20);
const TARGET = 2.5;

const rows = Array.from({ length: 40 }, (_, row) => `<li><a href="/${row}">Item ${row}</a> costs $${row}.99</li>`);
const PAGE = `<!doctype html><title>Clicks</title><p>Clicks: <output>0</output></p><ul>${rows.join('')}</ul>
  <button style="position:fixed;left:540px;top:310px;width:200px;height:100px"
    onclick="document.querySelector('output').textContent++">Count</button>`;

interface Stage {
  page: Page;
  cdpUrl: string;
  modelUrl: string;
}
interface Contender {
  /** The model's reply, in the contender's own format: a click on the button, until it has had enough. */
  reply(request: string, isDone: boolean): object;
  run(stage: Stage): Promise<void>;
}

const completion = (content: object) => ({
  model: 'loopback',
  choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: JSON.stringify(content) } }],
  usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
});

async function runPeer([program, ...args]: string[], { cdpUrl, modelUrl }: Stage, more: Env = {}) {
  const cwd = scratch();
  const env = { CDP_URL: cdpUrl, MODEL_URL: modelUrl, CLICKS: String(CLICKS), TMPDIR: cwd, DO_NOT_TRACK: '1', ...more };
  const { code, output } = await start(program!, args, { cwd, env });
  expect(code, output).toBe(0);
}

const ours: Contender = {
  reply(request, isDone) {
    const ref = /Count\\"[^\\]*?\[ref=(\w+)\]/.exec(request)?.[1];
    return completion({ thought: 'On.', note: null, action: isDone ? 'answer' : 'click', ref, text: '' });
  },
  async run({ page, modelUrl }) {
    useEnv({ EGO2WEB_LOCAL_URL: modelUrl });
    const { signal } = new AbortController();
    const limits = { maxSteps: CLICKS, maxSeconds: 600, signal };
    const guards = { startUrl: page.url(), allowedHosts: [], allowPurchases: false };
    const [run, task] = [makeRun([]), makeTask(0)];
    const attempt = run.attempt('bench', task, 0);
    const browser = await openBrowser({
      page,
      ...limits,
      ...guards,
      onStep: (...step) => void attempt.saveStep(...step),
    });
    // As in a capped run, each call is priced, written to the ledger and kept in the transcript.
    const prices = { 'local/*': { input: 1, output: 1 } };
    const meter = new Meter({ ledger: openLedger(run.dir), maxUsd: 100, prices });
    const transcript = new TranscriptWriter({ run, attempt, task, name: 'agent', prices });
    const model = meter.wrap(transcript.wrap(createModel('local/loopback'), 'agent'), 'agent');
    await builtInAgent().run({
      instruction: 'Keep clicking Count.',
      browser,
      page,
      model,
      reportUsage() {},
      ...limits,
    });
    await browser.finish();
    transcript.flush();
    expect(readUsage([run.dir])).toHaveLength(CLICKS + 1);
  },
};

const PEERS: Record<string, Contender> = {
  'Browser-Use': {
    reply(request, isDone) {
      const index = Number([...request.matchAll(/\[(\d+)\]<button/g)].at(-1)?.[1]);
      const action = isDone ? { done: { text: 'Done.', success: true } } : { click: { index } };
      return completion({ evaluation_previous_goal: 'Fine.', memory: 'None.', next_goal: 'On.', action: [action] });
    },
    run: async (stage) =>
      runPeer(await pythonPeer('browserUse.py'), stage, { ...NO_CALLS_HOME, BROWSER_USE_CONFIG_DIR: scratch() }),
  },
  Midscene: {
    reply: () => completion({ bbox: [430, 440, 570, 560] }),
    run: (stage) =>
      runPeer(nodePeer('midscene.mjs'), stage, {
        MIDSCENE_MODEL_BASE_URL: stage.modelUrl,
        MIDSCENE_MODEL_API_KEY: 'loopback',
        MIDSCENE_MODEL_NAME: 'qwen3-vl',
        MIDSCENE_MODEL_FAMILY: 'qwen3-vl',
      }),
  },
  Stagehand: {
    reply: () => ({
      id: randomUUID(),
      role: 'assistant',
      content: [
        {
          type: 'tool_use',
          id: randomUUID(),
          name: 'computer',
          input: { action: 'left_click', coordinate: [640, 360] },
        },
      ],
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
    run: (stage) => runPeer(nodePeer('stagehand.mjs'), stage),
  },
};

/** The median time from one request to the model to the next, which is one whole step, in a new browser. */
async function millisecondsPerStep(contender: Contender) {
  const askedAt: number[] = [];
  async function answer(response: ServerResponse, request: IncomingMessage) {
    const body = await text(request);
    askedAt.push(performance.now());
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(contender.reply(body, askedAt.length > CLICKS)));
  }
  const { origin } = await serve({ '/': PAGE, '/model/chat/completions': answer, '/model/v1/messages': answer });
  const profile = scratch();
  const launch = { executablePath: findChromium(), args: ['--remote-debugging-port=0'] };
  const context = await chromium.launchPersistentContext(profile, launch);
  try {
    const page = context.pages()[0]!;
    await page.goto(origin);
    const [port] = readFileSync(path.join(profile, 'DevToolsActivePort'), 'utf8').split('\n');
    await contender.run({ page, cdpUrl: `http://127.0.0.1:${port}`, modelUrl: `${origin}/model` });
    expect(Number(await page.locator('output').textContent()), 'clicks that the page received').toBe(CLICKS);
  } finally {
    await context.close();
  }
  const steps = askedAt.slice(1, CLICKS).map((at, index) => at - askedAt[index]!);
  const timed = steps.slice(WARM_UP - 1).sort((a, b) => a - b);
  return timed[Math.floor(timed.length / 2)]!;
}

test.each(Object.keys(PEERS))(`a step is at least ${TARGET} times faster than in %s`, async (name) => {
  const theirs = await millisecondsPerStep(PEERS[name]!);
  const mine = await millisecondsPerStep(ours);
  const ratio = theirs / mine;
  console.log(
    `A step: ${mine.toFixed(0)} ms, against ${theirs.toFixed(0)} ms in ${name}, ${ratio.toFixed(1)} times faster.`,
  );
  expect(ratio).toBeGreaterThanOrEqual(TARGET);
});
