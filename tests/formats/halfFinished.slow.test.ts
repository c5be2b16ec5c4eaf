import { expect, test } from 'vitest';
import { scriptedProvider } from '../released/support.ts';
import { isAgentCall, taskOf } from '../support/benchmark.ts';
import { frozenProject } from './frozen.ts';
import { ego2webJudge } from '../../judge/ego2web.ts';

test('a half-finished run of version 1 resumes to a complete score, with its episodes kept', async () => {
  const provider = await scriptedProvider();
  const project = frozenProject('half-finished');
  const { code, output } = await project.resume(provider);
  expect(code, output).toBe(0);
  expect(project.summary()).toMatchObject({
    complete: true,
    agents: {
      gemini: { total: 6, passed: 5, failed: 1, agreement: { n: 1, tn: 1 } },
      'persona-on-demand': { total: 3, passed: 3 },
    },
  });
  // A newer judge may replace `assertions.json`, and nothing else of a finished episode.
  expect(project.changed(/^run\/attempts\/(gemini\/[013]-|persona)(?!.*assertions\.json)/)).toEqual([]);
  expect(project.changed(/^run\/(labels|usage|evidence\/[013]-)/)).toEqual([]);

  // The judge's prompt has changed since, so one new judge scores every task, and the old verdicts stay beside its own.
  expect(output).toMatch(/has changed since this run began.*judged again \(2 had a verdict\)/);
  expect(project.summary().agents.gemini.provenance.judges).toMatchObject([{ promptHash: ego2webJudge.promptHash }]);
  expect(project.records('gemini', 'verdicts')).toHaveLength(6 + 2);

  const played = provider.calls.filter(isAgentCall);
  expect(new Set(played.map(taskOf).filter(Number.isInteger))).toEqual(new Set([2, 4, 5]));
  const forPersona = played.filter((call) => Number.isNaN(taskOf(call)));
  expect(new Set(forPersona.map(({ text }) => text.includes('At kestrel.example, find')))).toEqual(new Set([true]));
  // The frozen ledger holds 20 answered calls.
  expect(project.summary().cost.calls).toBe(20 + provider.tally().calls);
  expect(provider.rejected).toEqual([]);
});
