import { expect, onTestFinished, test } from 'vitest';
import { GROUND_RULES } from '../../agents/prompt.ts';
import { isAgentCall, move } from '../support/benchmark.ts';
import { ego2web } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';

const REFUSAL = {
  type: 'message',
  model: 'claude-sonnet-5-5',
  content: [],
  stop_reason: 'refusal',
  stop_details: { type: 'refusal', category: 'reasoning_extraction' },
  usage: { input_tokens: 900, output_tokens: 0 },
};

test("doctor sends the agent's and the judge's own requests, says their cost, and shows a refusal's remedy", async () => {
  const provider = await startProvider({
    reply: (call) => {
      if (call.api === 'openai' && stageOf(call) === 'verdict') return { stop: 'refused' };
      if (call.api === 'anthropic') return { body: REFUSAL };
      return judgeReply(call) ?? move('click', { ref: 'e1' });
    },
  });
  onTestFinished(() => provider.close());
  const { code, output } = await ego2web(['doctor'], { env: provider.env });
  const sentTo = (name: string) => provider.calls.filter(({ api }) => api === name);
  const shapeOf = (name: string) =>
    sentTo(name).map((call) => [stageOf(call) ?? 'agent', call.images.length, call.videos.length].join(' '));
  expect(shapeOf('gemini')).toEqual(['agent 1 1', 'key points 0 0', 'relevance 1 0', 'verdict 1 1']);
  expect(shapeOf('local')).toEqual(['agent 2 0', 'key points 0 0', 'relevance 1 0', 'verdict 2 0']);
  expect(provider.calls.find(isAgentCall)!.system).toContain(GROUND_RULES);
  expect(provider.rejected).toEqual([]);
  expect(code).toBe(1);
  expect(output).toMatch(/✓ model +gemini.*\n.*with a picture and a clip\. 4 calls cost \$0\.0[01]\d\./);
  expect(output).toMatch(/✓ model +local.*\n.*4 calls cost an unknown amount/);
  expect(output).toMatch(/✗ model +openai.*refusal.*\n.*the judge's request[^✓✗]*EGO2WEB_JUDGE[^✓✗]*calls cost \$/);
  expect(output).toMatch(/✗ model +Anthropic refuses.*rename any field.*\n.*the agent's request/);
  expect(sentTo('anthropic')).toHaveLength(1);
});
