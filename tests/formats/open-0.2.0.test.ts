import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scriptedProvider } from '../released/support.ts';
import { stageOf } from '../support/judgeReplies.ts';
import { expectWhole } from './whole.ts';
import { frozenProject020 } from './frozen.ts';
import { lostAdditions, reportText } from './shown.ts';

test('a finished run of 0.2.0 opens whole, also a second time and in a merge', async () => {
  const project = frozenProject020('finished-0.2.0');
  for (const out of ['run', 'run', 'merged']) {
    const { code, output } = await project.ego2web(['report', 'run', '--no-allure', '--out', out]);
    expect(code, output).toBe(0);
    expectWhole(project, path.join(project.dir, out));
  }
});

test('a killed run of 0.2.0 opens as a partial score', async () => {
  const project = frozenProject020('half-finished-0.2.0');
  expect(await project.ego2web(['report', 'run', '--no-allure'])).toMatchObject({ code: 1 });
  expect(project.summary().agents.gpt).toMatchObject({
    complete: false,
    total: 4,
    failed: 1,
    unjudged: 1,
    missing: 2,
    subset: { limit: 4, seed: 3 },
    cost: { calls: 11, cutOffCalls: 1 },
  });
  expect(reportText(project.run)).toContain('Unreadable.');
  for (const id of [1, 2]) expect(lostAdditions(project.run, id)).toEqual([]);
  expect(project.changed(/^run\/(attempts|evidence|pictures|usage|plans|cache)\//)).toEqual([]);
});

test("a half-finished exam of 0.2.0 is sat under today's prompts, and keeps its old verdicts", async () => {
  const provider = await scriptedProvider();
  const project = frozenProject020('half-finished-exam-0.2.0');
  const calibrate = async () => {
    const { code, stdout, output } = await project.ego2web(
      ['calibrate', '--out', 'exam', '--json'],
      provider.envFor.gemini,
    );
    expect(code, output).toBe(0);
    return JSON.parse(stdout);
  };
  // The scripted judge passes everything.
  const marks = { n: 4, tp: 2, fp: 2, complete: true, traps: { 'look-alike': { fp: 1 }, 'never-opened': { fp: 1 } } };
  expect(await calibrate()).toMatchObject(marks);
  expect(provider.calls.filter((call) => stageOf(call) === 'verdict')).toHaveLength(4);
  // The old prompt's two verdicts are marked beside the new ones.
  expect(fs.readFileSync(path.join(project.dir, 'exam/report.html'), 'utf8')).toMatch(/is right on \d of 2 episodes/);
  const paid = provider.tally();
  expect(await calibrate()).toMatchObject({ ...marks, usd: 0 });
  expect(provider.tally()).toEqual(paid);
  expect(provider.rejected).toEqual([]);
  expect(project.changed(/^exam\/(exam\.json|(attempts|evidence|usage|plans|cache)\/)/)).toEqual([]);
});
