import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readLabelTable } from '../../data/run/labels/table.ts';
import { seededRandom, shuffled } from '../../util/random.ts';
import { seededOrder } from '../../data/tasks/subset.ts';
import { isWorse } from '../../reporters/compare/regression.ts';
import { evidenceFor } from '../../reporters/compare/settleComparison.ts';
import { percent } from '../../reporters/format.ts';
import { groupBy, mean } from '../../reporters/stats/basics.ts';
import { correctionOf } from '../../reporters/stats/corrected.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { ego2web, NO_REAL, REAL, scratch } from '../support/commands.ts';
import { makeRun } from '../support/runs.ts';

const file = (name: string) => path.join(REAL, 'labels', name);
const agreement = (labels: string, judge: string, ...flags: string[]) =>
  ego2web(['agreement', '--labels', file(labels), '--verdicts', file(`arb-webjudge-${judge}.csv`), ...flags]);

describe.skipIf(NO_REAL)("WebJudge against AgentRewardBench's human labels", () => {
  test.each([
    ['gpt-4o', [210, 75, 85, 736], ['85.5%', '73.7%', '25.8%', '26.7%'], '0.626'],
    ['o4-mini', [141, 31, 154, 780], ['83.3%', '82.0%', '15.6%', '26.7%'], '0.507'],
  ])('%s has its published figures', async (judge, cells, rates, kappa) => {
    const result = JSON.parse((await agreement('arb-human.csv', judge, '--json')).stdout);
    expect([result.tp, result.fp, result.fn, result.tn]).toEqual(cells);
    expect([result.rate, result.precision, result.judgeSuccessRate, result.corrected.successRate].map(percent)).toEqual(
      rates,
    );
    expect(result.kappa.toFixed(3)).toBe(kappa);
    expect(Object.keys(result.agents)).toHaveLength(4);
  });

  test('the raw labels load as published, with agreement among their annotators', async () => {
    const { code, output } = await agreement('arb-annotations.csv', 'o4-mini');
    expect(code).toBe(0);
    expect(output).toContain('196 labels without a verdict. Left out as ties: 9.');
    expect(output).toMatch(/Agreement among people[^]*105 +88\.6%/);
  });

  test("100 random labels cut o4-mini's error from 11.1 points to under 3.2, with 93% to 97% coverage", () => {
    const labels = readLabelTable(file('arb-human.csv'), { kind: 'label' }).rows;
    const verdicts = readLabelTable(file('arb-webjudge-o4-mini.csv'), { kind: 'verdict' }).rows;
    const joined = groupBy([...labels, ...verdicts], ({ agent, taskId }) => `${agent} ${taskId}`);
    const episodes = [...joined.values()].map(([label, verdict]) => ({
      label: label!.success,
      verdict: verdict!.success,
    }));
    const truth = mean(episodes.map(({ label }) => Number(label)))!;
    expect(percent(truth - mean(episodes.map(({ verdict }) => Number(verdict)))!)).toBe('11.1%');

    const random = seededRandom(1);
    const draws = Array.from({ length: 2000 }, () => {
      const sample = shuffled(episodes, random).map((each, index) => (index < 100 ? each : { verdict: each.verdict }));
      return correctionOf(sample).corrected ?? [];
    }).flat();
    const error = mean(draws.map(({ successRate }) => Math.abs(successRate - truth)))!;
    const coverage = draws.filter(({ interval: [low, high] }) => low <= truth && truth <= high).length / 2000;
    const width = mean(draws.map(({ interval: [low, high] }) => high - low))!;
    console.log(`Mean error ${percent(error)}, coverage ${percent(coverage)}, width ${percent(width)}`);
    expect(error).toBeLessThanOrEqual(0.032);
    expect(coverage).toBeGreaterThanOrEqual(0.93);
    expect(coverage).toBeLessThanOrEqual(0.97);
    expect(width).toBeCloseTo(0.14, 2);
  });
});

describe.skipIf(NO_REAL)("Online-Mind2Web's human labels, stored as a run", () => {
  test('give the published success rates and exact McNemar tests', async () => {
    const dir = scratch();
    const { rows } = readLabelTable(file('online-mind2web-human_label.json'), { kind: 'label' });
    const [run] = [...groupBy(rows, ({ agent }) => agent)].map(([project, own]) => {
      const tasks = own.map(
        ({ taskId, success }) => ({ outcome: success ? 'passed' : 'failed', task: { id: taskId } }) as const,
      );
      return makeRun(tasks, { dir, project, screenshot: null });
    });
    const { agents } = await writeReports([run!], dir);
    expect(
      Object.fromEntries(Object.entries(agents).map(([name, { successRate }]) => [name, percent(successRate)])),
    ).toEqual({
      SeeAct: '30.7%',
      'Agent-E': '28.0%',
      Browser_Use: '30.0%',
      'Claude_Computer_Use_3.5': '29.0%',
      'Claude_Computer_Use_3.7': '56.3%',
      Operator: '61.3%',
    });
    const compare = async (a: string, b: string) => (await ego2web(['compare', `${dir}:${a}`, `${dir}:${b}`])).output;
    expect(await compare('Operator', 'Claude_Computer_Use_3.7')).toMatch(
      /better on 53, B on 38\.\s+Exact McNemar: p = 0\.1418/,
    );
    expect(await compare('SeeAct', 'Agent-E')).toMatch(/better on 43, B on 35\.\s+Exact McNemar: p = 0\.4282/);
  });
});

test.skipIf(NO_REAL)("Online-Mind2Web's large gaps settle in a median of at most 40 tasks", () => {
  const { rows } = readLabelTable(file('online-mind2web-human_label.json'), { kind: 'label' });
  const passes = new Map(rows.map(({ agent, taskId, success }) => [`${agent} ${taskId}`, Number(success)]));
  const tasks = [...new Set(rows.map(({ taskId }) => taskId))].map((id) => ({ id, domain: 'Others', sites: [] }));
  const orders = Array.from({ length: 401 }, (_, seed) => seededOrder(tasks, seed));
  for (const better of ['Operator', 'Claude_Computer_Use_3.7']) {
    for (const worse of ['SeeAct', 'Agent-E', 'Browser_Use', 'Claude_Computer_Use_3.5']) {
      const lengths = orders.map((order) => {
        const leads = order.map(({ id }) => passes.get(`${better} ${id}`)! - passes.get(`${worse} ${id}`)!);
        return (
          evidenceFor(
            'a',
            leads.map((lead) => ({ least: lead, most: lead })),
          ).after ?? 1000
        );
      });
      const median = lengths.sort((a, b) => a - b)[200];
      console.log(`${better} against ${worse}: a median of ${median} tasks`);
      expect.soft(median).toBeLessThanOrEqual(40);
    }
  }
});

test.skipIf(NO_REAL)(
  "on 60 of Online-Mind2Web's tasks, the gate spares equal agents and catches the large gaps",
  () => {
    const { rows } = readLabelTable(file('online-mind2web-human_label.json'), { kind: 'label' });
    const passes = new Map(rows.map(({ agent, taskId, success }) => [`${agent} ${taskId}`, Number(success)]));
    const [ids, random] = [[...new Set(rows.map(({ taskId }) => taskId))], seededRandom('gate')];
    /** Two agents become equal when a coin decides, for each task, whose result is the baseline's. */
    const shareFailed = (agents: string[], areEqual: boolean) => {
      const draw = () =>
        shuffled(ids, random)
          .slice(0, 60)
          .map((id) => {
            const [before, after] = (areEqual ? shuffled(agents, random) : agents).map((agent) =>
              passes.get(`${agent} ${id}`)!,
            );
            return { before: before!, after: after! };
          });
      return Array.from({ length: 1000 }, draw).filter(isWorse).length / 1000;
    };
    for (const better of ['Operator', 'Claude_Computer_Use_3.7']) {
      for (const worse of ['SeeAct', 'Agent-E', 'Browser_Use', 'Claude_Computer_Use_3.5']) {
        const [falseAlarms, caught] = [true, false].map((areEqual) => shareFailed([better, worse], areEqual));
        console.log(`${better} against ${worse}: ${percent(falseAlarms)} false alarms, ${percent(caught)} caught`);
        expect.soft(falseAlarms).toBeLessThanOrEqual(0.05);
        expect.soft(caught).toBeGreaterThanOrEqual(0.95);
      }
    }
  },
);
