import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { imageSize } from 'image-size';
import { expect, onTestFinished } from 'vitest';
import { readUsage, totalUsage } from '../../../data/run/ledger.ts';
import { NO_USAGE } from '../../../models/model.ts';
import { serve } from '../../browser/support.ts';
import { isAgentCall } from '../../support/benchmark.ts';
import { scratch, start, userProject, type Env } from '../../support/commands.ts';
import { judgeReply } from '../../support/judgeReplies.ts';
import { startProvider, type Call } from '../../support/provider/index.ts';
import { tokensIn } from '../../support/provider/tokens.ts';
import { CAPTION, SHOP } from '../longTask.ts';
import { dollarsOf, PRICES, THINKING, type Request } from './prices.ts';

const STEPS = 15;
const REMARK = 'None of the mugs on this screen is the blue one from the video, so I scroll on to the next rows.';

/** Gemini's flat rate, Claude's patches of 28 pixels, and GPT's of 32 at 1.2 tokens each. */
function imageTokens(image: Buffer, model: string): number {
  const { width, height } = imageSize(image);
  const patches = (side: number) => Math.ceil(width / side) * Math.ceil(height / side);
  if (model.startsWith('gemini')) return 1120;
  return model.startsWith('claude') ? patches(28) : Math.ceil(patches(32) * 1.2);
}

const videoSeconds = new Map<number, number>();
/** 70 tokens for each second. */
function videoTokens(video: Buffer): number {
  if (!videoSeconds.has(video.length)) {
    const file = path.join(scratch({ 'v.mp4': video }), 'v.mp4');
    const options = '-v error -show_entries format=duration -of csv=p=0'.split(' ');
    videoSeconds.set(video.length, Number(execFileSync('ffprobe', [...options, file])));
  }
  return 70 * Math.round(videoSeconds.get(video.length)!);
}

function purposeOf(call: Call): Request['purpose'] {
  if (isAgentCall(call)) return 'agent';
  return judgeReply(call) ? 'judge' : 'captions';
}

function replyTo(call: Call): unknown {
  if (isAgentCall(call)) {
    const [action, text] = call.turn < STEPS ? ['scroll_down', null] : ['answer', 'The mug is model 75.'];
    return { [call.properties[0]!]: REMARK, note: null, action, ref: null, text };
  }
  if (call.properties.includes('scene')) return CAPTION;
  const captions = Array.from({ length: 36 }, (_, index) => ({ startSecond: 5 * index, ...CAPTION }));
  return judgeReply(call)?.json ?? { captions };
}

export interface SetUp {
  project: string;
  keys: Request['api'][];
  env?: Env;
  /** A built checkout to run in place of this one. */
  build?: string;
}

/** Runs the task through `playwright test`, and gives every request that was billed. */
export async function requestsOf(files: Record<string, string | Buffer>, { project: name, keys, env, build }: SetUp) {
  const spec = 'tests/ego2web.spec.ts';
  const project = userProject({ ...files, ...(build && { [spec]: readFileSync(path.join(build, spec)) }) });
  if (build) {
    for (const [link, target] of [
      ['playwright-ego2web', '.'],
      ['@playwright', 'node_modules/@playwright'],
    ]) {
      rmSync(path.join(project.dir, 'node_modules', link));
      symlinkSync(path.resolve(build, target), path.join(project.dir, 'node_modules', link));
    }
  }
  const site = await serve({ '/': SHOP });
  const provider = await startProvider({
    imageTokens,
    videoTokens,
    implicitCache: false,
    allowsReasoningFields: Boolean(build),
    reply(call) {
      const json = replyTo(call);
      const thinking = call.effort === 'low' ? THINKING.low : THINKING.usual;
      return { json, usage: { outputTokens: tokensIn(JSON.stringify(json)) + thinking } };
    },
  });
  onTestFinished(() => provider.close());
  const prices = Object.fromEntries(Object.entries(PRICES).map(([api, price]) => [`${api}/*`, price]));
  const command = [path.join(project.dir, 'node_modules/@playwright/test/cli.js'), 'test', `--project=${name}`];
  const settings = {
    ...Object.assign({}, ...keys.map((api) => provider.envFor[api])),
    EGO2WEB_DATA: 'data',
    EGO2WEB_CACHE: scratch(),
    EGO2WEB_START_URL: site.origin,
    EGO2WEB_PRICES: JSON.stringify(prices),
    EGO2WEB_RUN: project.run,
    ...env,
  };
  const { code, output } = await start(process.execPath, command, { cwd: project.dir, env: settings });
  expect([code, provider.rejected], output).toEqual([0, []]);
  expect(provider.calls.filter(isAgentCall)).toHaveLength(STEPS + 1);
  expect(provider.caches.filter(({ deleted }) => !deleted)).toEqual([]);
  const requests: Request[] = [
    ...provider.caches.map(({ tokens, ttlSeconds }): Request => {
      const usage = { ...NO_USAGE, inputTokens: tokens, cacheWriteTokens: tokens };
      return { purpose: 'video cache', api: 'gemini', storedSeconds: ttlSeconds, ...usage };
    }),
    ...provider.calls.map((call) => {
      const { api, effort, tier, usage } = call;
      return { purpose: purposeOf(call), api: api as Request['api'], effort, tier, ...usage! };
    }),
  ];
  expect(totalUsage(readUsage([project.run])).usd).toBeCloseTo(dollarsOf(requests), 5);
  return requests;
}
