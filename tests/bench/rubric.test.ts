import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ego2webJudge } from '../../judge/ego2web.ts';
import type { Judge } from '../../judge/judge.ts';
import { rubricJudge } from '../../judge/rubric/index.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { createModel } from '../../models/providers.ts';
import { grading, replyTo, SEEN, task } from '../judge/rubricReplies.ts';
import { savedEpisode } from '../judge/support.ts';
import { useProvider } from '../models/support.ts';
import { ROOT } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';

const PAGE = readFileSync(path.join(ROOT, 'docs/images/report.jpg'));
const lines = (step: number, count: number) =>
  Array.from({ length: count }, (_, n) => `Stoneware mug number ${step}-${n}, holds 350 ml, price $${n + 5}`).join(
    '\n',
  );

/** Tokens are counted by the loopback provider. Ego2WebJudge's verdict holds more screenshots the more it keeps. */
async function inputTokens(judge: Judge, model: string, keptOf16: number) {
  let scored = 0;
  const provider = await useProvider({
    reply: (call) =>
      stageOf(call) === 'relevance'
        ? { json: { summary: 'A page.', score: scored++ < keptOf16 ? 4 : 1 } }
        : (judgeReply(call) ?? replyTo(call, grading([SEEN, SEEN]))),
  });
  const screenshots = Array.from({ length: 16 }, (_, step) => Buffer.concat([PAGE, Buffer.from([step])]));
  const saved = savedEpisode({ task, screenshots });
  for (const step of saved.episode.steps) {
    Object.assign(step, {
      screenText: lines(step.index, 60),
      readText: step.index === 14 ? lines(99, 110) : undefined,
    });
  }
  expect(await saved.judge(createModel(model), judge)).toMatchObject({ outcome: 'passed' });
  return { calls: provider.calls.length, tokens: provider.tally().inputTokens };
}

test.each(
  [16, 8].flatMap((kept) => [DEFAULT_MODELS.gemini, DEFAULT_MODELS.openai].map((model) => [model, kept] as const)),
)(
  'on %s the rubric judge sends at most half the tokens of an Ego2WebJudge that keeps %i of 16 screenshots',
  async (model, kept) => {
    const [ours, theirs] = [await inputTokens(rubricJudge, model, kept), await inputTokens(ego2webJudge, model, kept)];
    const share = Math.round((100 * ours.tokens) / theirs.tokens);
    console.log(
      `${ours.calls} calls against ${theirs.calls}; ${ours.tokens} tokens against ${theirs.tokens}: ${share}%`,
    );
    expect(ours.tokens).toBeLessThanOrEqual(theirs.tokens / 2);
  },
);
