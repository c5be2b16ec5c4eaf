import { expect, onTestFinished, test } from 'vitest';
import { readUsage, totalUsage } from '../../data/run/ledger.ts';
import { configWith, isAgentCall, move } from '../support/benchmark.ts';
import { userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';

const numberIn = (text: string) => Number(text.replace(/[$,]/g, ''));

/** The first estimate that starts with these words. */
function estimateIn(output: string, start: string) {
  const found = RegExp(`${start}: (\\S+?)(?: to (\\S+))?, in (\\S+)(?: to (\\S+))? requests`).exec(output);
  expect(found, output).not.toBeNull();
  const [, low, high = low, fewest, most = fewest] = found!;
  return { usd: [low!, high!].map(numberIn), requests: [fewest!, most!].map(numberIn) };
}

test("the estimate holds the ledger's total, counts only what is left, and then comes from the ledger", async () => {
  const provider = await startProvider({
    reply: (call) => {
      if (!isAgentCall(call)) return judgeReply(call);
      // The last link leads to another page, so each step has a screenshot of its own.
      const ref = /^[^]*\blink\b.*?\[ref=(\w+)\]/.exec(call.text)?.[1];
      return call.text.includes('Steps left: 38') || !ref ? move('answer', { text: 'Done.' }) : move('click', { ref });
    },
  });
  onTestFinished(() => provider.close());
  const project = userProject();
  const env = { ...provider.envFor.gemini, ...provider.envFor.openai, ...provider.envFor.anthropic };
  const paid = () => totalUsage(readUsage([project.run]));
  const args = ['--project=gemini', '--project=gpt', '--project=claude', '--workers=1', '--trace=off'];

  const first = await project.test([...args, '-g', '#1 '], env);
  expect(provider.calls.filter(isAgentCall), provider.calls.find(isAgentCall)!.text).toHaveLength(9);
  const before = estimateIn(first.output, 'Estimate for 3 tasks');
  expect(first.output.indexOf('Estimate for')).toBeLessThan(first.output.indexOf('1/3'));
  for (const [[low, high], real] of [
    [before.usd, paid().usd!],
    [before.requests, paid().calls],
  ] as const) {
    expect(real).toBeGreaterThanOrEqual(low!);
    expect(real).toBeLessThanOrEqual(high!);
  }
  expect((await project.test([...args, '-g', '#1 '], env)).output).not.toContain('Estimate');

  // Of the four attempts, one is stored. After three more have been paid for, one is left.
  const { output } = await project.test(['--project=gpt', '-g', '#1 ', '--repeat-each=5', '--workers=1'], env);
  expect(output).toMatch(
    /Estimate for 4 tasks left.*\n.*assuming[^]*4\/5[^]*Estimate for 1 task left.*\n.*ledger of 4 tasks/,
  );
  const last = totalUsage(readUsage([project.run]).filter(({ scope }) => scope?.repeat === 4));
  const after = estimateIn(output, 'Estimate for 1 task left');
  expect(last.usd).toBeLessThanOrEqual(after.usd[1]! + 0.005);
  expect(last.usd).toBeGreaterThanOrEqual(after.usd[0]! - 0.005);
  expect(after.requests).toEqual([last.calls, last.calls]);
  expect(after.usd[1]).toBeLessThan(estimateIn(output, 'Estimate for 4 tasks left').usd[1]! / 4);
});

test("a keyless run says nothing of money; with a key, a shard's cap is warned of and the user's agent left out", async () => {
  const provider = await startProvider({ reply: (call) => judgeReply(call) });
  onTestFinished(() => provider.close());
  const mine = `ego2webProject('mine', { webAgent: { name: 'mine', run: async () => 'Done.' } })`;
  const project = userProject({ 'playwright.config.ts': configWith(mine) });
  const keyless = await project.test(['--shard=1/20'], { EGO2WEB_RUN: 'keyless', EGO2WEB_LIMIT: '2' });
  expect(keyless.output).toContain('1/1');
  expect(keyless.output).not.toMatch(/estimate|\$/i);
  const { output } = await project.test(['--shard=1/10', '--workers=1'], {
    ...provider.envFor.gemini,
    EGO2WEB_MAX_USD: '0.0001',
  });
  expect(output).toMatch(/Estimate for 2 tasks in this shard: \$.*, plus your agent's calls/);
  expect(output).toMatch(/Warning: The cap .* will stop the run[^]*The run stopped early/);
});
