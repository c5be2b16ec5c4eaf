import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { projectWithAgent } from '../safety/support.ts';
import { filesUnder, rows } from '../support/benchmark.ts';
import { readJson, scratch } from '../support/commands.ts';

const hashesIn = (run: string) =>
  filesUnder(path.join(run, 'attempts'))
    .filter((file) => file.endsWith('software.json'))
    .sort()
    .map((file) => readJson(file).sourceHash);

test('the source is hashed once for a command, whatever its dataset, and again after an edit in mid-run', async () => {
  const project = projectWithAgent(
    `if (process.env.EDITS) fs.writeFileSync('prompt.txt', 'Edited.'); return 'No.';`,
    rows(2),
  );
  cpSync(project.file('data'), project.file('other'), { recursive: true });
  writeFileSync(project.file('prompt.txt'), 'First.');
  writeFileSync(project.file('.gitignore'), 'paid\nnode_modules\nrun*\ntest-results\nplaywright-report\n');
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: project.dir });
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Add'],
  ])
    git(...args);
  const bin = scratch();
  writeFileSync(
    path.join(bin, 'git'),
    `#!/bin/sh\necho "$@" >> ${bin}/calls\nPATH='${process.env.PATH}' exec git "$@"\n`,
  );
  chmodSync(path.join(bin, 'git'), 0o755);

  // Each task fails, so each has a worker of its own.
  await project.test([], { PATH: `${bin}:${process.env.PATH}` });
  expect(readFileSync(path.join(bin, 'calls'), 'utf8').match(/ls-files/g)).toHaveLength(1);
  const [hash, second] = hashesIn(project.run);
  expect([hash, second]).toEqual([expect.any(String), hash]);

  await project.test([], { EGO2WEB_DATA: 'other', EGO2WEB_RUN: 'run-2', EDITS: '1' });
  expect(hashesIn(project.file('run-2'))).toEqual([hash, expect.not.stringMatching(hash)]);
  expect(readJson(project.file('run-2/summary.json')).agents.mine.provenance.mixedCode).toBe(true);
});
