import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readUsage, totalUsage } from '../../data/run/ledger.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { ego2webJudge } from '../../judge/ego2web.ts';
import { identityOf } from '../../judge/judgeEpisode.ts';
import { builtInJudge } from '../../judge/named.ts';
import { resultsOf } from '../import/support.ts';
import { ego2web, readJson, ROOT, scratch, userProject } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { startProvider, type Call, type Reply } from '../support/provider/index.ts';
import { makeTask } from '../support/runs.ts';
import { savedEpisode } from './support.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';

const MODEL = 'local/loopback-vl';
const MANUAL = fs.readFileSync(path.join(ROOT, 'docs/judges.md'), 'utf8');

/** A run of `count` episodes that its own judge has not yet seen. */
function unjudgedRun(count: number, { imported = false, judge = ego2webJudge } = {}) {
  const run = new RunFolder(scratch());
  const tasks = Array.from({ length: count }, (_, index) => makeTask(index));
  const dataset = { benchmark: 'ego2web', name: 'made-up', isSample: false, hash: 'h', size: count } as const;
  const setup = { agent: 'agent', judge: imported ? undefined : identityOf(judge, MODEL), details: {} };
  run.savePlan({ project: 'agent', dataset, setup, repeats: 1, tasks });
  for (const task of tasks) savedEpisode({ run, task, id: `episode-${task.id}` });
  return run;
}

async function provide(reply: (call: Call) => Reply | undefined = () => undefined) {
  const provider = await startProvider({ reply: (call) => reply(call) ?? judgeReply(call) });
  onTestFinished(async () => {
    await provider.close();
    expect(provider.rejected.filter((reason) => !reason.includes('You sent'))).toEqual([]);
  });
  return provider;
}

const scoreOf = (run: RunFolder) => readJson(run.dir, 'summary.json').agents.agent;
const scoreBy = (run: RunFolder, judge: string) =>
  Object.entries<any>(scoreOf(run).judges).find(([label]) => label.includes(judge))?.[1];

describe('ego2web judge', () => {
  test("finishes the run's judging, pays for nothing twice, and sets other judges beside it", async () => {
    const run = unjudgedRun(2);
    const provider = await provide((call) =>
      judgeReply(call, { pass: !call.text.includes('item 1') || !call.text.includes('12.') }),
    );
    const cwd = scratch({
      '.env': Object.entries(provider.env)
        .map((entry) => entry.join('='))
        .join('\n'),
    });

    const first = await ego2web(['judge', run.dir], { cwd });
    expect(first.code, first.output).toBe(0);
    expect(first.output).toMatch(/2 episodes to judge, 0 already judged[^]*2\/2 .*cost so far/);
    expect(scoreOf(run)).toMatchObject({ passed: 1, failed: 1 });
    expect(provider.calls).toHaveLength(10);

    // With nothing to do, it needs no key either.
    expect(await ego2web(['judge', run.dir])).toMatchObject({
      code: 0,
      output: expect.stringContaining('0 episodes to judge'),
    });

    await ego2web(['judge', run.dir, '--judge', 'webjudge'], { cwd });
    expect(provider.calls).toHaveLength(12);
    expect(scoreOf(run)).toMatchObject({ passed: 1, failed: 1 });
    expect(scoreBy(run, 'webjudge')).toMatchObject({ passed: 2, failed: 0 });
    expect(resultsOf(run)[1]?.verdicts).toMatchObject([
      {
        outcome: 'failed',
        failureType: 'coarse matching',
        judge: { name: 'ego2web', promptHash: ego2webJudge.promptHash },
      },
      { outcome: 'passed', judge: { name: 'webjudge', model: MODEL, promptHash: expect.stringMatching(/^\w{16}$/) } },
    ]);
    expect(totalUsage(readUsage([run.dir]))).toMatchObject(provider.tally());
  });

  test.each(['gemini/gemini-3.8-flash', 'openai/gpt-5.4', 'anthropic/claude-sonnet-5-5'])(
    '%s accepts every stage',
    async (model) => {
      const run = unjudgedRun(1);
      const provider = await provide();
      const result = await ego2web(['judge', run.dir, '--model', model], { env: provider.env });
      expect(scoreBy(run, model).passed, result.output).toBe(1);
      const { videos, images } = provider.calls.at(-1)!;
      expect([videos.length, images.length]).toEqual(model.startsWith('gemini') ? [1, 3] : [0, 11]);
    },
  );

  test('an unreadable reply and a provider error each cost one episode, and are counted as unjudged', async () => {
    const run = unjudgedRun(3);
    const provider = await provide((call) => {
      if (stageOf(call) !== 'verdict') return undefined;
      if (call.text.includes('item 0')) return { text: 'Hard to say.' };
      return call.text.includes('item 1') ? { error: { status: 500 } } : undefined;
    });
    const result = await ego2web(['judge', run.dir], { env: { ...provider.env, EGO2WEB_MODEL_RETRIES: '0' } });
    expect(result).toMatchObject({ code: 1, output: expect.stringContaining('2 episodes left without a verdict') });
    expect(scoreOf(run)).toMatchObject({ passed: 1, failed: 0, unjudged: 2 });
  });

  test('a dead key stops it with one message, which does not hold the key', async () => {
    const run = unjudgedRun(12);
    const provider = await provide();
    const { code, output } = await ego2web(['judge', run.dir], {
      env: { ...provider.env, EGO2WEB_LOCAL_KEY: 'dead-key-0123456789' },
    });
    expect(code).toBe(1);
    expect(output.trim().split('\n')).toEqual([
      expect.stringContaining('12 episodes'),
      expect.stringContaining('EGO2WEB_LOCAL_KEY'),
    ]);
    expect(output).not.toContain('dead-key-0123456789');
    expect(provider.rejected.length).toBeLessThanOrEqual(4);
  });

  test('--max-usd stops it, and the same command carries on', async () => {
    const run = unjudgedRun(2);
    const provider = await provide((call) => ({ ...judgeReply(call), usage: { inputTokens: 100, outputTokens: 100 } }));
    // Each call costs $1, and each episode five calls.
    const env = { ...provider.env, EGO2WEB_PRICES: JSON.stringify({ 'local/*': { input: 0, output: 10_000 } }) };
    const command = () => ego2web(['judge', run.dir, '--max-usd', '7', '--concurrency', '1'], { env });
    expect(await command()).toMatchObject({ code: 1, output: expect.stringContaining('Stopped at --max-usd 7') });
    expect(provider.calls).toHaveLength(7);
    expect(scoreOf(run)).toMatchObject({ passed: 1, unjudged: 1 });
    expect(await command()).toMatchObject({ code: 0, output: expect.stringContaining('Cost of this command: $3.00') });
    expect(provider.calls).toHaveLength(10);
  });

  test('Ctrl-C keeps the verdicts so far and reports them', async () => {
    const run = unjudgedRun(2);
    const provider = await provide((call) => (call.text.includes('item 1') ? { hang: true } : undefined));
    const command = ego2web(['judge', run.dir], { env: provider.env });
    await vi.waitFor(() => expect(command.outputSoFar()).toContain('1/2'), { timeout: 120_000, interval: 100 });
    command.kill('SIGINT');
    expect(await command).toMatchObject({ code: 1, output: expect.stringContaining('Interrupted.') });
    expect(scoreOf(run)).toMatchObject({ passed: 1, unjudged: 1 });
  });

  test("an imported run's own score comes from the first judge to give a verdict, and from no other", async () => {
    const run = unjudgedRun(2, { imported: true });
    const { env } = await provide((call) =>
      call.text.includes('item 1') && call.text.includes('click link') ? { error: { status: 500 } } : undefined,
    );
    for (const judge of ['webjudge', 'webvoyager']) {
      await ego2web(['judge', run.dir, '--judge', judge, '--model', MODEL], {
        env: { ...env, EGO2WEB_MODEL_RETRIES: '0' },
      });
    }
    expect(scoreOf(run)).toMatchObject({ passed: 1, unjudged: 1 });
    expect(scoreBy(run, 'webvoyager').passed).toBe(2);
    expect(resultsOf(run).map(({ outcome, verdict }) => [outcome, verdict?.judge.name])).toEqual([
      ['passed', 'webjudge'],
      ['unjudged', undefined],
    ]);
  });

  test('an unknown judge is answered with the known ones', async () => {
    const result = await ego2web(['judge', unjudgedRun(1).dir, '--judge', 'webjuge']);
    expect(result).toMatchObject({ code: 1, output: expect.stringContaining('ego2web, webjudge, webvoyager') });
  });
});

describe('docs/judges.md', () => {
  test('every judge in its table is found by that name', () => {
    const table = MANUAL.split('## ')[1]!;
    const names = [...table.matchAll(/^\| `(.+?)`/gm)].map((match) => match[1]!);
    expect(names).toEqual(expect.arrayContaining(['ego2web', 'webjudge', 'webvoyager']));
    expect(names.map((name) => builtInJudge(name)?.name)).toEqual(names);
  });

  test('its example judge runs as a module', async () => {
    const { dir } = userProject({ 'lastPage.js': /```js\n([^]*?)```/.exec(MANUAL)![1]! });
    const run = unjudgedRun(2);
    const provider = await provide((call) => ({ json: { explanation: 'Seen.', done: call.text.includes('item 0') } }));
    const result = await ego2web(['judge', run.dir, '--judge', './lastPage.js'], { cwd: dir, env: provider.env });
    expect(result.code, result.output).toBe(0);
    expect(scoreBy(run, 'last-page')).toMatchObject({ passed: 1, failed: 1 });
    expect(resultsOf(run)[0]?.verdicts).toMatchObject([{ judge: { name: 'last-page', promptHash: 'v1' } }]);
  });
});

test('--model auto is the first provider that is set up', async () => {
  const [run, provider] = [unjudgedRun(1, { imported: true }), await provide()];
  expect(await ego2web(['judge', run.dir, '--model', 'auto'], { env: provider.envFor.openai })).toMatchObject({
    code: 0,
  });
  expect(resultsOf(run)[0]?.verdict?.judge.model).toBe(DEFAULT_MODELS.openai);
});

describe.each([{ imported: false }, { imported: true }])(
  "after the judge's prompt has changed (%o)",
  ({ imported }) => {
    /** Two episodes, of which the old prompt has failed the first `judged`. */
    function oldRun(judged: number) {
      const judge = { ...ego2webJudge, promptHash: 'old' };
      const run = unjudgedRun(2, { imported, judge });
      const identity = identityOf(judge, MODEL);
      for (const { attempt, episode } of resultsOf(run).slice(0, judged)) {
        const verdict = {
          outcome: 'failed',
          reasoning: 'No.',
          judgedAt: '2026-01-01',
          reportedModels: [] as string[],
        } as const;
        attempt.saveVerdict({ formatVersion: 1, episodeId: episode!.id, judge: identity, ...verdict });
        attempt.saveAssertedJudges([identity]);
      }
      return run;
    }

    test('a finished run keeps its score at no cost, and the new verdicts come only on request', async () => {
      const [run, provider] = [oldRun(2), await provide()];
      const { code, output } = await ego2web(['judge', run.dir], { env: provider.env });
      expect([code, provider.calls.length]).toEqual([0, 0]);
      expect(output).toContain('keeps its score');
      await ego2web(['judge', run.dir, '--judge', 'ego2web'], { env: provider.env });
      expect(resultsOf(run).map(({ verdicts }) => verdicts.length)).toEqual([2, 2]);
      expect(scoreOf(run)).toMatchObject({ failed: 2, complete: true });
    });

    test('a half-judged run is scored by the new prompt alone', async () => {
      const [run, provider] = [oldRun(1), await provide()];
      expect((await ego2web(['judge', run.dir], { env: provider.env })).output).toContain('judged again');
      expect(scoreOf(run)).toMatchObject({
        passed: 2,
        provenance: { judges: [{ promptHash: ego2webJudge.promptHash }] },
      });
      expect(resultsOf(run)[0]?.verdicts.map(({ outcome }) => outcome)).toEqual(['failed', 'passed']);
    });
  },
);
