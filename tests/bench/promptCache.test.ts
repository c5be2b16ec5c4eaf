// The loopback provider takes a request to be cached as far as it starts like an earlier one. It counts 1,100 tokens for
// an image, and one for four characters. A real provider may cache less.
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../browser/support.ts';
import { isAgentCall, move } from '../support/benchmark.ts';
import { userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { longTaskFiles, SHOP } from './longTask.ts';

const [TARGET, STEPS] = [0.7, 20];
/** 70 tokens a frame at one frame a second. */
const GEMINI_VIDEO_TOKENS = 180 * 70;

test('input that a prompt cache can reuse over 20 steps, a three-minute video included', async () => {
  const project = userProject(longTaskFiles('1280x720', '00:01-00:02'));
  const site = await serve({ '/': SHOP });
  const provider = await startProvider({
    videoTokens: () => GEMINI_VIDEO_TOKENS,
    reply(call) {
      if (!isAgentCall(call)) return judgeReply(call);
      return call.turn < STEPS - 1 ? move('scroll_down') : move('answer', { text: 'Done.' });
    },
  });
  onTestFinished(() => provider.close());
  const env = { ...provider.env, EGO2WEB_DATA: 'data', EGO2WEB_START_URL: site.origin };
  expect(await project.test(['--project=gemini', '--project=gpt'], env)).toMatchObject({ code: 0 });

  for (const api of ['gemini', 'openai']) {
    const calls = provider.calls.filter((call) => call.api === api && isAgentCall(call));
    let [input, cached] = [0, 0];
    for (const { usage } of calls) {
      input += usage!.inputTokens;
      cached += usage!.cachedInputTokens;
    }
    const result = cached / input >= TARGET ? 'met' : 'missed';
    console.log(`${api}: ${((100 * cached) / input).toFixed(1)}% of ${input} input tokens (target 70%: ${result})`);
    expect(calls).toHaveLength(STEPS);
    expect.soft(cached / input, api).toBeGreaterThanOrEqual(TARGET);
  }
});
