import { expect, test } from 'vitest';
import { scriptedProvider } from '../released/support.ts';
import { scoresOf } from '../support/benchmark.ts';
import { frozenProject } from './frozen.ts';

/** The stored intervals took tasks that share a video for independent, so today's may be wider. */
function noNarrower(key: string, stored: any) {
  if (key !== 'interval' || !stored) return stored;
  return expect.toSatisfy(([low, high]: number[]) => low! <= stored[0] + 1e-12 && high! >= stored[1] - 1e-12);
}

test('a finished run of version 1 resumes to the same score, and calls no model', async () => {
  const provider = await scriptedProvider();
  const project = frozenProject('finished');
  const before = project.summary();
  const { code, output } = await project.resume(provider);
  expect(code, output).toBe(0);
  expect(output).toContain('The run is finished, so it keeps its score.');
  expect(provider.tally().calls).toBe(0);
  expect(provider.rejected).toEqual([]);
  for (const [name, agent] of Object.entries<any>(before.agents)) {
    const { cost, agreement, persona } = agent;
    expect(project.summary().agents[name]).toMatchObject(
      JSON.parse(
        JSON.stringify({ ...scoresOf(agent), cost, agreement, persona }),
        agent.persona ? undefined : noNarrower,
      ),
    );
  }
  expect(project.changed(/^run\/(attempts|evidence|labels|usage)\//)).toEqual([]);
});

test('a run of version 1 on the shipped samples resumes, with its cart and goal checks', async () => {
  const project = frozenProject('sample');
  const args = ['--project=offline', '--project=persona-offline', '--grep=#0 |#Sample_One_A3 ', '--workers=1'];
  const { code, output } = await project.test(args);
  expect(code, output).toBe(0);
  const passed = { total: 1, passed: 1 };
  expect(project.summary().agents).toMatchObject({ offline: passed, 'persona-offline': passed });
  expect(project.changed(/^run\/attempts\//)).toEqual([]);
  for (const name of ['offline', 'persona-offline']) expect(project.records(name, 'episode.json')).toHaveLength(1);
});

test("resuming part of a half-finished run never mixes the old judge's verdicts with the new", async () => {
  const provider = await scriptedProvider();
  const project = frozenProject('half-finished');
  await project.resume(provider, ['--project=gemini', '--grep=#5 ']);
  expect(project.summary().agents.gemini).toMatchObject({
    total: 6,
    passed: 1,
    failed: 0,
    unjudged: 3,
    complete: false,
  });
  const { output } = await project.resume(provider, ['--project=gemini']);
  expect(output).not.toContain('has changed');
  expect(project.summary().agents.gemini).toMatchObject({ passed: 5, failed: 1, complete: true });
});
