import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { allureResults, rows } from '../support/benchmark.ts';
import { scratch, type Result } from '../support/commands.ts';
import { projectWithAgent } from './support.ts';

const MEGABYTES = 8;

function smallDisk({ skip, onTestFinished }: TestContext): string {
  const dir = scratch();
  const { status, stderr } = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${MEGABYTES}m`, 'tmpfs', dir], {
    encoding: 'utf8',
  });
  skip(status !== 0, `A tmpfs cannot be mounted here. ${stderr ?? ''}`);
  onTestFinished(() => void spawnSync('umount', ['--lazy', dir]));
  return dir;
}

function expectOneMessage({ code, output }: Result, folder: string) {
  expect(output.match(/The disk is full.*/g), output).toEqual([expect.stringContaining(path.basename(folder))]);
  expect(output).toMatch(/To carry on without paying twice:\n {2}EGO2WEB_RUN=/);
  expect(output).not.toMatch(/ENOSPC|No space|^\s+at /m);
  expect(code).toBe(1);
}

/** Source text that takes all the room on the file's disk. */
const filling = (file: string) =>
  `try { fs.writeFileSync(${JSON.stringify(file)}, Buffer.alloc(${MEGABYTES} * 2 ** 20)); } catch {}`;

const EACH_ONCE = ['agent 0', 'agent 1', 'judge 0', 'judge 1'];

test("the run folder's disk fills mid-task", async (context) => {
  const disk = smallDisk(context);
  const filler = path.join(disk, 'filler');
  const project = projectWithAgent(`
    if (process.env.FILLS) { ${filling(filler)} }
    await context.browser.act({ type: 'wait', seconds: 0.1 });
    return 'Done.';`);
  const env = { EGO2WEB_RUN: path.join(disk, 'run') };
  expectOneMessage(await project.test([], { ...env, FILLS: '1' }), env.EGO2WEB_RUN);
  expect(project.paid()).toEqual(['agent 0']);

  expect(() => writeFileSync(`${filler}2`, Buffer.alloc(MEGABYTES * 2 ** 20))).toThrow(/ENOSPC/);
  expectOneMessage(await project.test([], env), env.EGO2WEB_RUN);

  rmSync(filler);
  rmSync(`${filler}2`);
  const resumed = await project.test([], env);
  expect(resumed.code, resumed.output).toBe(0);
  // The task that was under way starts again.
  expect(project.paid()).toEqual(['agent 0', ...EACH_ONCE]);
  expect(allureResults(env.EGO2WEB_RUN).map(({ status }) => status)).toEqual(['passed', 'passed']);
});

test('no task starts on a disk that is nearly full', async (context) => {
  const disk = smallDisk(context);
  writeFileSync(path.join(disk, 'filler'), Buffer.alloc((MEGABYTES - 1) * 2 ** 20));
  const project = projectWithAgent(`return 'Done.';`);
  expectOneMessage(await project.test([], { EGO2WEB_RUN: path.join(disk, 'run') }), 'run');
  expect(project.paid()).toEqual([]);
});

test('the disk fills when only Allure has something left to write', async (context) => {
  const disk = smallDisk(context);
  const project = projectWithAgent(
    `fs.writeFileSync('large.png', Buffer.alloc(${MEGABYTES} * 2 ** 20));
     (await import('@playwright/test')).test.info().attachments.push({ name: 'large', path: 'large.png', contentType: 'image/png' });
     return 'Done.';`,
    rows(1),
  );
  expectOneMessage(await project.test([], { EGO2WEB_RUN: path.join(disk, 'run') }), 'run');
});

test("the cache's disk fills between two tasks", async (context) => {
  const disk = smallDisk(context);
  const filler = path.join(disk, 'filler');
  const [first, second] = rows(2);
  const project = projectWithAgent(`if (id === 0) { ${filling(filler)} } return 'Done.';`, [
    first!,
    { ...second!, visual_clues: '00:03-00:04' },
  ]);
  const env = { EGO2WEB_CACHE: disk };
  expectOneMessage(await project.test([], env), disk);
  expect(project.summary().agents.mine).toMatchObject({ passed: 1, error: 0, missing: 1 });
  rmSync(filler);
  expect((await project.test([], env)).code).toBe(0);
  expect(project.paid()).toEqual(EACH_ONCE);
});
