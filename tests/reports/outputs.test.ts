import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { GOAL_CHECK } from '../../data/run/records.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { checkMinSuccess } from '../../reporters/gate.ts';
import { renderSummary } from '../../reporters/text/terminal.ts';
import { writeReports, type ReportOptions } from '../../reporters/writeReports.ts';
import { readJson } from '../support/commands.ts';
import { JUDGE, makeRun, makeTask } from '../support/runs.ts';
import { charge, HOSTILE, label, read } from './support.ts';

async function report(run: RunFolder, options?: ReportOptions) {
  const summary = await writeReports([run], run.dir, options);
  const csv: Record<string, string>[] = parse(read(run, 'results.csv'), { columns: true });
  const json = readJson(run.path('summary.json'));
  return {
    summary,
    json,
    agent: json.agents.agent,
    csv,
    terminal: renderSummary(summary),
    markdown: read(run, 'summary.md'),
  };
}

const WEBVOYAGER = { name: 'webvoyager', model: 'openai/judge-model' };

describe('summary.json', () => {
  test('counts every outcome, by agent, domain and site, with what produced the score', async () => {
    const { json, agent, terminal } = await report(
      makeRun(['passed', 'failed', 'blocked', 'error', 'unjudged', 'missing']),
    );
    expect(json).toMatchObject({ formatVersion: 1, complete: false, scope: 'run' });
    expect(agent).toMatchObject({ total: 6, passed: 1, failed: 1, blocked: 1, error: 1, unjudged: 1, missing: 1 });
    expect(agent).toMatchObject({
      successRate: 1 / 3,
      successRateWithoutBlocked: 1 / 2,
      possibleRange: [1 / 6, 4 / 6],
    });
    expect(agent.domains['E-Commerce']).toMatchObject({ total: 2, passed: 1, missing: 1, successRate: 1 });
    expect(agent.domains.Others).toMatchObject({ unjudged: 1, successRate: null, interval: null });
    expect(agent.sites.amazon.total).toBe(6);
    expect(agent.unscored).toEqual({ error: ['3'], unjudged: ['4'], missing: ['5'] });
    expect(agent).not.toHaveProperty('agreement');
    expect(agent.provenance).toMatchObject({
      dataset: { name: 'made-up', hash: 'h1' },
      agent: 'built-in',
      model: 'gemini/agent-model',
      reportedModels: ['agent-model-001'],
      perception: 'video',
      maxSteps: 40,
      judges: [{ ...JUDGE, reportedModels: ['judge-model-001'] }],
    });
    expect(terminal).toContain('Ego2Web results on made-up');
    expect(terminal).toMatch(/agent \(partial\) +33\.3% +6\.1–79\.2 +1 +1 +1 +50\.0% +3\n/);
    expect(terminal).toContain('anywhere from 16.7% to 66.7%.\n  error (1): #3\n  unjudged (1): #4\n  missing (1): #5');
  });

  test('an excluded task stays visible with its reason, and unverified tasks are called so', async () => {
    const run = makeRun([
      { outcome: 'passed', task: { unverified: true } },
      { outcome: 'failed', task: { excluded: 'The product is gone' } },
    ]);
    const { json, agent, terminal, markdown } = await report(run);
    expect(json.complete).toBe(true);
    expect(agent).toMatchObject({
      total: 1,
      unverified: ['0'],
      excluded: [{ id: '1', reason: 'The product is gone' }],
    });
    for (const text of [terminal, markdown, read(run, 'report.html')]) {
      expect(text).toContain('1 task excluded: #1 (The product is gone)');
      expect(text).toContain('1 unverified task');
    }
  });

  test('an edited task does not inherit its old result', async () => {
    const run = makeRun(['passed', 'passed']);
    const [plan] = run.plans();
    await expect.poll(() => new Date().toISOString()).not.toBe(plan!.createdAt);
    const { createdAt: _createdAt, ...edited } = {
      ...plan!,
      tasks: [makeTask(0), makeTask(1, { instruction: 'Other.' })],
    };
    run.savePlan(edited);
    expect((await report(run)).agent).toMatchObject({ passed: 1, missing: 1 });
  });

  test("a shard's summary covers its own tasks and says so", async () => {
    const run = makeRun(['passed', 'failed', 'passed'], { shard: { index: 0, of: 2 } });
    makeRun(['missing'], { dir: run.dir, project: 'elsewhere' });
    const only = new Set([0, 2].map((index) => run.attempt('agent', makeTask(index)).dir));
    const { json, terminal } = await report(run, { only });
    expect(json).toMatchObject({ scope: 'shard', complete: true, agents: { agent: { total: 2, passed: 2 } } });
    expect(Object.keys(json.agents)).toEqual(['agent']);
    expect(terminal).toContain('this shard only');
    expect(terminal).toContain("2 of the dataset's 3 tasks");
  });

  test('agents that ran on other terms are not ranked in silence', async () => {
    const run = makeRun(['passed']);
    makeRun(['failed'], {
      dir: run.dir,
      project: 'offline',
      dataset: { name: 'the sample' },
      setup: { judge: GOAL_CHECK },
    });
    expect((await report(run)).terminal).toContain('offline: on the sample (h1), judged by goal.');
  });

  test("each task's own key points count as one judge", async () => {
    const run = makeRun(
      ['a', 'b', 'c'].map((promptHash) => ({
        outcome: 'passed',
        others: [{ judge: { name: 'key-points', promptHash }, outcome: 'passed' }],
      })),
    );
    expect(Object.keys((await report(run)).agent.judges)).toEqual(['ego2web (openai/judge-model)', 'key-points']);
  });
});

describe('agreement in the report', () => {
  test('a judge that always says failure shows 90% beside kappa 0 and the confusion matrix', async () => {
    const run = makeRun(Array(20).fill('failed'));
    label(run, [true, true, ...Array(18).fill(false)]);
    const { agent, terminal, markdown } = await report(run);
    expect(agent.agreement).toMatchObject({ n: 20, rate: 0.9, kappa: 0, tp: 0, fp: 0, fn: 2, tn: 18 });
    expect(agent.agreement.corrected.successRate).toBe(0.1);
    expect(terminal).toMatch(/All +20 +90\.0% +0\.000 +0 +0 +2 +18 +– +0\.0% +0\.0%/);
    expect(markdown).toContain('| All | 20 | 90.0% | 0.000 | 0 | 0 | 2 | 18 |');
  });

  test("several judges give the paper's table, and ties and thin evidence are said aloud", async () => {
    const others = [{ judge: WEBVOYAGER, outcome: 'passed' as const }];
    const run = makeRun(
      (['passed', 'failed', 'blocked', 'failed', 'failed'] as const).map((outcome) => ({ outcome, others })),
    );
    label(run, [true, false, false, true]);
    label(run, [true, false, false, false], { annotator: 'second' });
    const { json, agent, terminal } = await report(run);
    expect(json.humanLabels).toMatchObject({ episodes: 4, people: 2, amongPeople: { n: 4, rate: 0.75, ties: 1 } });
    expect(agent.agreement).toMatchObject({ n: 3, ties: 1, unlabelled: 1, corrected: null });
    expect(agent.judges['webvoyager (openai/judge-model)'].successRate).toBe(1);
    expect(terminal).toMatch(/ego2web \(openai\/judge-model\) +100\.0% +100\.0%\nwebvoyager \S+ +33\.3% +33\.3%/);
    expect(terminal).toContain('Withheld for agent: it needs 5 labelled episodes and has 3.');
  });

  test('the goal check stands beside the judge, and is never called human', async () => {
    const others = [{ judge: GOAL_CHECK, outcome: 'passed' as const }];
    const { json, agent, terminal } = await report(
      makeRun([
        { outcome: 'passed', others },
        { outcome: 'failed', others },
      ]),
    );
    expect(agent.successRate).toBe(0.5);
    expect(agent.goalAgreement['ego2web (openai/judge-model)']).toMatchObject({ n: 2, rate: 0.5, fn: 1 });
    expect([json.humanLabels, agent.agreement]).toEqual([undefined, undefined]);
    expect(terminal).toContain('The judge against the goal check');
    expect(terminal).not.toMatch(/human|people/i);
  });
});

describe('cost', () => {
  test('is split by purpose for each task and agent, and includes attempts that broke', async () => {
    const run = makeRun(['passed', 'error']);
    charge(run, 0, 'agent', 0.5);
    charge(run, 0, 'video', 0.25);
    charge(run, 0, 'judge', 0.125);
    charge(run, 1, 'agent', 1);
    const { json, agent, csv, terminal } = await report(run);
    expect(agent.cost).toMatchObject({ usd: 1.875, inputTokens: 4000, split: { agent: { usd: 1.5, calls: 2 } } });
    expect(json.cost).toEqual(agent.cost);
    expect(csv[0]).toMatchObject({ usd: '0.875', agent_usd: '0.5', video_usd: '0.25', judge_output_tokens: '100' });
    expect(terminal).toMatch(/ {2}agent +2 +2,000 +0 +200 +\$1\.50 +\$0\.750/);
  });

  test('an unknown price is unknown in every output, never 0', async () => {
    const run = makeRun(['passed', 'passed']);
    charge(run, 0, 'agent', null);
    charge(run, 0, 'judge', 0.5);
    const { agent, csv, terminal, markdown } = await report(run);
    expect(agent.cost).toMatchObject({ usd: null, knownUsd: 0.5, unpricedCalls: 1 });
    expect(csv.map(({ usd }) => usd)).toEqual(['unknown', '']);
    for (const text of [terminal, markdown, read(run, 'report.html')]) {
      expect(text).toMatch(/unknown[^]*No price is known for 1 call/);
      expect(text).not.toContain('$0.00');
    }
  });
});

describe('foreign text', () => {
  const hostileRun = () => {
    const task = { instruction: HOSTILE, domain: HOSTILE, sites: [HOSTILE] };
    const run = makeRun([{ outcome: 'failed', task, episode: { answer: ` ${HOSTILE}` } }], { project: HOSTILE });
    label(run, [true], { note: HOSTILE });
    return run;
  };

  test('stays text in CSV, Markdown and the terminal', async () => {
    const { csv, markdown, terminal } = await report(hostileRun());
    const inert = `'${HOSTILE}`;
    expect(csv).toMatchObject([{ agent: inert, instruction: inert, label_notes: inert, answer: `' ${HOSTILE}` }]);
    expect(markdown).toContain('=cmd() \\| &lt;script&gt;');
    expect(markdown).not.toMatch(/<|[^\\]\[a/);
    for (const table of markdown.split('\n\n').filter((block) => block.startsWith('|'))) {
      expect(new Set(table.split('\n').map((line) => line.split(/(?<!\\)\|/).length)).size).toBe(1);
    }
    expect(terminal + markdown).not.toContain('\u001b');
  });

  test('the terminal output fits 100 columns, with long and wide names and every column', async () => {
    const run = makeRun(['passed', 'blocked', ...Array(200).fill('missing')], { project: 'a-long-name-'.repeat(6) });
    makeRun(['failed'], { dir: run.dir, project: '代理'.repeat(20) });
    label(run, [true]);
    const { terminal } = await report(run);
    const widths = terminal.split('\n').map((line) => line.replace(/\p{sc=Han}/gu, '..').length);
    expect(Math.max(...widths)).toBe(100);
    expect(terminal).toContain('and 180 more');
  });
});

describe('EGO2WEB_MIN_SUCCESS', () => {
  test.each([
    [['passed', 'failed'], 0.5, true, 'EGO2WEB_MIN_SUCCESS=0.5 is met.'],
    [['passed', 'failed'], 0.51, false, 'EGO2WEB_MIN_SUCCESS=0.51 is not met: agent has 50.0% (1/2).'],
    [['passed', 'error'], 0, false, 'EGO2WEB_MIN_SUCCESS=0 is not met: agent is partial (1 of 2 scored).'],
    [[], 0, false, 'EGO2WEB_MIN_SUCCESS=0 is not met: agent is partial (0 of 0 scored).'],
  ] as const)('%j against %d', async (outcomes, min, ok, message) => {
    expect(checkMinSuccess((await report(makeRun([...outcomes]))).summary, min)).toEqual({ ok, message });
  });
});

test('results.csv marks the rows of a subset, and no others', async () => {
  const run = makeRun(['passed', 'failed'], { dataset: { size: 500 } });
  run.savePlan({ ...run.plans()[0]!, createdAt: undefined, subset: { limit: 2, seed: 7, order: ['1', '0'] } });
  makeRun(['passed'], { dir: run.dir, project: 'whole' });
  await writeReports([run], run.dir);
  const rows = parse<Record<string, string>>(read(run, 'results.csv'), { columns: true });
  expect(rows.map((row) => [row.agent, row.subset_limit, row.subset_seed].join())).toEqual([
    'agent,2,7',
    'agent,2,7',
    'whole,,',
  ]);
});
