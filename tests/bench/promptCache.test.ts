import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../browser/support.ts';
import { runFfmpeg } from '../data/videos.ts';
import { isAgentCall, move } from '../support/benchmark.ts';
import { scratch, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { VIDEO_TOKENS } from '../support/provider/tokens.ts';

const [TARGET, STEPS] = [0.7, 20];
/** Captions miss the target, for the reason in docs/performance.md. This only keeps them from getting worse. */
const FLOOR_FOR_CAPTIONS = 0.65;
/** 70 tokens a frame at one frame a second. The loopback provider counts every video alike. */
const GEMINI_VIDEO_TOKENS = 180 * 70;

/** A grid of products, as a shop's results are: each screen differs from the last. */
const SHOP = `<style>ul { display: grid; grid-template-columns: repeat(5, 1fr) } li { height: 150px }</style><ul>${Array.from(
  { length: 500 },
  (_, n) =>
    `<li><a href="/item/${n}">Stainless steel kitchen item, model ${n}</a><p>4.5 stars, $${n}.99</p><button>Add to cart</button>`,
).join('')}</ul>`;

/** About as long as the captioner is asked to make one. */
const CAPTION = {
  scene: 'The wearer stands at a kitchen counter, lifts a blue mug from the rack and sets it beside a steel kettle.',
  objects: ['mug', 'kettle', 'dish rack'].map((name) => ({
    name,
    colour: 'blue',
    shape: 'round',
    brand: null,
    text: null,
    state: 'clean and empty',
    interaction: 'picked up with the right hand',
  })),
};

test('input that a prompt cache can reuse over 20 steps, a three-minute video included', async () => {
  const video = path.join(scratch(), 'video.mp4');
  runFfmpeg(
    '-f',
    'lavfi',
    '-i',
    'testsrc2=s=1280x720:r=1:d=180',
    '-g',
    '5',
    '-preset',
    'ultrafast',
    '-pix_fmt',
    'yuv420p',
    video,
  );
  const row = {
    id: 0,
    vid: 'v',
    instruction: 'Find the mug on Amazon.',
    domain: 'E-Commerce',
    visual_clues: '00:01-00:02',
  };
  const project = userProject({
    'data/ego2web.json': JSON.stringify([row]),
    'data/ego2web_video/v.mp4': readFileSync(video),
  });
  const site = await serve({ '/': SHOP });
  const provider = await startProvider({
    reply(call) {
      if (call.properties.includes('scene')) return { json: CAPTION };
      if (!isAgentCall(call)) return judgeReply(call);
      return call.turn < STEPS - 1 ? move('scroll_down') : move('answer', { text: 'Done.' });
    },
  });
  onTestFinished(() => provider.close());
  const env = { ...provider.env, EGO2WEB_DATA: 'data', EGO2WEB_START_URL: site.origin };
  expect(await project.test(['--project=gemini', '--project=gpt', '--project=claude'], env)).toMatchObject({ code: 0 });

  for (const api of ['gemini', 'openai', 'anthropic']) {
    const calls = provider.calls.filter((call) => call.api === api && isAgentCall(call));
    let [input, cached] = [0, 0];
    for (const { usage, videos } of calls) {
      const rest = videos.length * (GEMINI_VIDEO_TOKENS - VIDEO_TOKENS);
      input += usage!.inputTokens + rest;
      cached += usage!.cachedInputTokens + (usage!.cachedInputTokens >= VIDEO_TOKENS ? rest : 0);
    }
    console.log(`${api}: ${((100 * cached) / input).toFixed(1)}% of ${input} input tokens (target 70%)`);
    expect(calls).toHaveLength(STEPS);
    expect.soft(cached / input, api).toBeGreaterThanOrEqual(api === 'anthropic' ? FLOOR_FOR_CAPTIONS : TARGET);
  }
});
