import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { rows } from '../support/benchmark.ts';
import { ego2web } from '../support/commands.ts';
import { projectWithAgent } from './support.ts';

const EACH_ONCE = ['agent 0', 'agent 1', 'judge 0', 'judge 1'];

test('two commands started in the same instant run and judge each task once', async () => {
  // Neither task ends before both have begun, so the commands must overlap.
  const project = projectWithAgent(`fs.writeFileSync('at' + id, ''); await until('at' + (1 - id)); return 'Done.';`);
  const results = await Promise.all([project.test(), project.test(['--output=other'])]);
  expect(project.paid()).toEqual(EACH_ONCE);
  expect(results.map(({ output }) => output).join()).toMatch(/Another command \(process \d+\) is at work/);
  await ego2web(['report', project.run, '--no-allure']);
  expect(project.summary().agents.mine).toMatchObject({ passed: 2, complete: true });
});

test('a suspended command keeps its task, and finishes it when it wakes', async () => {
  const project = projectWithAgent(
    `if (id === 0) { fs.writeFileSync('begun', ''); await until('go'); } return 'Done.';`,
  );
  const first = project.test();
  await project.untilFile('begun');
  first.kill('SIGSTOP');
  const second = await project.test(['--output=other']).finally(() => first.kill('SIGCONT'));
  writeFileSync(project.file('go'), '');
  expect(second.code).toBe(1);
  expect(second.output).toMatch(/Another command[^]*To carry on/);
  const { code, output } = await first;
  expect(code).toBe(0);
  // On a slow machine the suspension lasts long enough to set that episode aside.
  expect(project.paid()).toEqual([...(output.includes('The machine slept') ? ['agent 0'] : []), ...EACH_ONCE]);
});

test('`ego2web judge` leaves an episode to the run that is judging it', async () => {
  const project = projectWithAgent(`return 'Done.';`, rows(1));
  const judge = `export default { name: 'mine', usesModel: false, judge: async () => ({ outcome: 'failed', reasoning: '' }) };`;
  writeFileSync(project.file('judge.mjs'), judge);
  const running = project.test([], { SLOW_JUDGE: '1' });
  await project.untilFile('judging');
  const { code, output } = await ego2web(['judge', 'run', '--judge', './judge.mjs'], { cwd: project.dir });
  writeFileSync(project.file('go'), '');
  expect([code, output]).toEqual([1, expect.stringContaining('Another command')]);
  expect((await running).code).toBe(0);
});

test('a run finishes after the reader of its output has gone', async () => {
  const project = projectWithAgent(`fs.writeFileSync('begun', ''); await until('go'); return 'Done.';`);
  const running = project.test(['--workers=1']);
  await project.untilFile('begun');
  running.closeOutput();
  writeFileSync(project.file('go'), '');
  expect((await running).code).toBe(0);
  expect(project.summary().agents.mine).toMatchObject({ passed: 2, complete: true });
});

const isRunning = (pid: string) => {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
};

function descendantsOf(pid: string): string[] {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return children.flatMap((child) => [child, ...(isRunning(child) ? descendantsOf(child) : [])]);
}

test.runIf(process.platform === 'linux')(
  'SIGHUP or SIGKILL of the runner alone leaves nothing running, and no lock',
  async () => {
    const project = projectWithAgent(
      `if (!process.env.MISHAP) return 'Done.';
     if (process.env.MISHAP === 'SIGKILL') spawn('sleep', ['300'], { detached: true, stdio: 'ignore' });
     fs.writeFileSync(process.env.MISHAP, '');
     while (process.env.MISHAP === 'SIGKILL');
     await until('never');`,
      rows(1),
    );
    for (const signal of ['SIGHUP', 'SIGKILL'] as const) {
      const running = project.test([], { MISHAP: signal });
      await project.untilFile(signal);
      const started = descendantsOf(String(running.pid));
      const commands = started.filter(isRunning).map((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
      for (const name of [/worker/, /chrom/]) expect(commands.join()).toMatch(name);
      process.kill(running.pid, signal);
      try {
        await expect.poll(() => started.filter(isRunning), { timeout: 30_000 }).toEqual([]);
      } finally {
        for (const pid of started.filter(isRunning)) process.kill(Number(pid), 'SIGKILL');
      }
      if (signal === 'SIGHUP') expect((await running).output).toContain('To carry on');
    }
    expect((await project.test()).code).toBe(0);
  },
);
