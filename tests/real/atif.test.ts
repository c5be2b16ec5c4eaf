import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readUsage, totalUsage } from '../../data/run/ledger.ts';
import { navigate } from '../computer/support.ts';
import { PAGE_TASK } from '../external/support.ts';
import { filesUnder, isAgentCall, move } from '../support/benchmark.ts';
import { ego2web, readJson, scratch, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider, type Call, type Reply } from '../support/provider/index.ts';
import { makeRun } from '../support/runs.ts';

const PYTHON = process.env.EGO2WEB_PYTHON ?? 'python3';
const VALIDATE = `import sys, pathlib, atif
for file in sys.argv[1:]: atif.Trajectory.model_validate_json(pathlib.Path(file).read_bytes(), strict=True)`;
const validate = (files: string[]) => spawnSync(PYTHON, ['-c', VALIDATE, ...files], { encoding: 'utf8' });

async function exported(run: string) {
  const out = scratch();
  const { code, output } = await ego2web(['export', run, '--format', 'atif', '--out', out]);
  expect(code, output).toBe(0);
  return filesUnder(out).filter((file) => path.basename(file) === 'trajectory.json');
}

function reply(call: Call): Reply | undefined {
  const { path: url } = PAGE_TASK.goal;
  if (call.body.tools) return call.turn === 0 ? { toolCalls: [navigate(url)] } : { text: 'It is open.' };
  if (!isAgentCall(call)) return judgeReply(call);
  return (
    [move('watch', { text: '{"start":0,"end":2}' }), move('navigate', { text: url })][call.turn] ??
    move('answer', { text: 'It is open.' })
  );
}

describe.skipIf(validate([]).status !== 0)('ATIF (needs the atif package in EGO2WEB_PYTHON)', () => {
  const project = userProject();
  let files: string[];
  beforeAll(async () => {
    const provider = await startProvider({ reply });
    const projects = ['--project=gpt-rewatch', '--project=claude-computer-use'];
    const { code, output } = await project.test([...projects, '-g', `#${PAGE_TASK.id} `], provider.env);
    await provider.close();
    expect(code, output).toBe(0);
    files = await exported(project.run);
  });

  test('the validator accepts the episodes of real runs, and would refuse a wrong one', () => {
    expect(files).toHaveLength(2);
    expect(validate(files)).toMatchObject({ status: 0, stderr: '' });
    const wrong = scratch({ 'wrong.json': fs.readFileSync(files[0]!, 'utf8').replace('"step_id": 2', '"step_id": 9') });
    expect(validate([path.join(wrong, 'wrong.json')]).stderr).toContain('not sequential');
  });

  test("they hold the task, the steps, the answer, their pictures and the ledger's tokens", () => {
    const trajectories = files.map((file) => readJson(file));
    for (const [at, { steps, extra, final_metrics: totals }] of trajectories.entries()) {
      expect(steps.slice(0, 3).map(({ source }: any) => source)).toEqual(['system', 'user', 'system']);
      expect(JSON.stringify(steps[1])).toContain(PAGE_TASK.instruction);
      expect(steps.at(-2).tool_calls[0].arguments.action).toContain(PAGE_TASK.goal.path);
      expect([steps.at(-1).message, extra.outcome]).toEqual(['It is open.', 'passed']);
      const pictures = [...JSON.stringify(steps).matchAll(/"path":"(images.*?)"/g)].map(([, name]) => name!);
      expect(pictures.length).toBeGreaterThan(1);
      for (const name of pictures) expect(fs.existsSync(path.join(files[at]!, '..', name))).toBe(true);
      expect(steps.reduce((sum: number, { metrics }: any) => sum + (metrics?.prompt_tokens ?? 0), 0)).toBe(
        totals.total_prompt_tokens,
      );
    }
    expect(trajectories[1].steps[3].tool_calls).toMatchObject([
      { function_name: 'watch', arguments: { start: 0, end: 2 } },
    ]);
    const spent = totalUsage(readUsage([project.run]).filter(({ purpose }) => purpose === 'agent'));
    const sum = (name: string) => trajectories.reduce((total, each) => total + each.final_metrics[name], 0);
    expect(sum('total_prompt_tokens')).toBe(spent.inputTokens);
    expect(sum('total_cost_usd')).toBeCloseTo(spent.usd!, 8);
  });

  test('it accepts episodes without a transcript, a screenshot, a step or an answer', async () => {
    const bare = { outcome: 'failed', episode: { steps: [], answer: null, ending: 'time-limit' } } as const;
    const plain = await exported(makeRun(['passed', 'error', bare], { screenshot: null }).dir);
    expect(plain).toHaveLength(2);
    expect(validate(plain)).toMatchObject({ status: 0, stderr: '' });
    expect(readJson(plain[0]!).final_metrics).toEqual({ total_steps: 4 });
  });
});
