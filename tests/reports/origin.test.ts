import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { RunFolder } from '../../data/run/runFolder.ts';
import { projectSource } from '../../fixtures/projectSource.ts';
import { renderSummary } from '../../reporters/text/terminal.ts';
import { copyWithoutFootage } from '../../reporters/merge/withoutFootage.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { ego2web, scratch } from '../support/commands.ts';
import { makeRun } from '../support/runs.ts';
import { read, resultsOf } from './support.ts';

function project(configDir = '.') {
  const dir = scratch({ [`${configDir}/playwright.config.ts`]: 'config', 'agent.py': 'one', 'notes.txt': 'one' });
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: dir });
  return {
    dir,
    source: () => projectSource(path.join(dir, configDir), []),
    write: (name: string, text = 'two') => {
      mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
      writeFileSync(path.join(dir, name), text);
    },
    commit: () => {
      for (const args of [
        ['init', '-q'],
        ['add', '-A'],
        ['commit', '-qm', 'Edit'],
      ])
        git(...args);
      return git('rev-parse', 'HEAD').toString().trim();
    },
  };
}

const NOT_SOURCE =
  `out.txt result.json .env README.md data/ego2web.json data/ego2web_video/a.mp4 data/make.py node_modules/x/index.js playwright-report/trace/sw.js
  old/report.html old/summary.json old/report/1.js env/pyvenv.cfg env/lib/a.py`.split(/\s+/);

test('without git, code and prompts count as source, and what a run writes does not', async () => {
  const { source, write } = project();
  const before = await source();
  expect(before.git).toBeUndefined();
  for (const name of NOT_SOURCE) write(name);
  expect(await source()).toEqual(before);
  const hashes = new Set([before.sourceHash]);
  for (const name of ['agent.py', 'src/attempts/new.ts', 'prompts/system.txt', 'package-lock.json']) {
    write(name);
    hashes.add((await source()).sourceHash);
  }
  expect(hashes.size).toBe(5);
});

test('in git, two uncommitted edits differ, and committing one changes no source', async () => {
  const { source, write, commit } = project();
  const first = commit();
  const clean = await source();
  expect(clean.git).toEqual({ commit: first, dirty: false });
  for (const name of NOT_SOURCE) write(name);
  expect(await source()).toEqual(clean);
  write('new/tool.ts');
  const added = await source();
  expect(added.git).toEqual({ commit: first, dirty: true });
  write('notes.txt');
  const edited = await source();
  expect(new Set([clean, added, edited].map(({ sourceHash }) => sourceHash)).size).toBe(3);
  write('.gitignore', 'out.txt\nresult.json');
  const second = commit();
  expect(await source()).toEqual({ ...edited, git: { commit: second, dirty: false } });
});

test('an agent elsewhere in the repository counts, and a repository that ignores the project does not', async () => {
  const { dir, source, write, commit } = project('bench');
  commit();
  const before = await source();
  rmSync(path.join(dir, 'agent.py'));
  expect(await source()).toMatchObject({
    git: { dirty: true },
    sourceHash: expect.not.stringMatching(before.sourceHash),
  });
  write('other/agent.ts');
  expect((await projectSource(path.join(dir, 'other'), [])).git).toBeUndefined();
});

const V1 = {
  package: '0.2.0',
  playwright: '1.66.1',
  browser: 'chromium 156.0',
  git: { commit: 'a'.repeat(40), dirty: true },
  sourceHash: 'one',
};

/** A run with one episode for each of `software`, a day apart. */
function runOn(...software: (object | undefined)[]) {
  const run = makeRun(
    software.map((_, day) => ({ outcome: 'passed', episode: { startedAt: `2026-03-0${day + 1}T12:00:00.000Z` } })),
    { setup: { details: { 'agent version': 'v7' } } },
  );
  resultsOf(run).forEach(
    ({ attempt }, index) => software[index] && attempt.saveSoftware({ ...V1, ...software[index] }),
  );
  return run;
}

test('every form of a score has its dates and versions, and says when its code differs', async () => {
  const [mixed, same] = [runOn({}, {}, { sourceHash: 'two' }), runOn({}, { git: { commit: 'b', dirty: false } })];
  const summary = await writeReports([mixed], mixed.dir);
  const compare = async (...args: string[]) => (await ego2web(['compare', mixed.dir, same.dir, ...args])).output;
  const [pair, ranking, json] = await Promise.all([compare(), compare(runOn({}).dir), compare('--json')]);
  for (const text of [renderSummary(summary), read(mixed, 'summary.md'), read(mixed, 'report.html'), pair, ranking]) {
    const line = text.replace(/\s+/g, ' ');
    for (const fact of ['2026-03-01 to 2026-03-03', '0.2.0', '1.66.1', 'chromium 156.0', 'aaaa (dirty)', 'v7']) {
      expect(line).toContain(fact);
    }
    expect(line.match(/different code: 2 episodes with source hash one; 1 episode with source hash two/g)).toHaveLength(
      1,
    );
  }
  expect(JSON.parse(json).provenance).toMatchObject({ a: { mixedCode: true }, b: { mixedCode: false } });

  const shared = new RunFolder(scratch());
  copyWithoutFootage([mixed], shared);
  expect((await writeReports([shared], shared.dir)).agents.agent!.provenance).toEqual(summary.agents.agent!.provenance);
});

test.each([
  ['another browser', [{}, { browser: 'chromium 157.0' }], /with browser chromium 156.0; .* chromium 157.0/],
  ['an old run that was resumed', [undefined, {}], /1 episode from before versions were recorded; 1 episode with/],
  ['an old run', [undefined, undefined], undefined],
])('different code: %s', async (_, software, remark) => {
  const run = runOn(...software);
  const summary = await writeReports([run], run.dir);
  expect(summary.agents.agent!.provenance.mixedCode).toBe(remark !== undefined);
  expect(read(run, 'summary.md')).toMatch(remark ?? /versions: not recorded for 2 episodes/);
});

test('an episode that was replaced still counts as an earlier start after a merge', async () => {
  const run = runOn({});
  const { attempt, episode } = resultsOf(run)[0]!;
  attempt.reset();
  attempt.saveSoftware({ ...V1, sourceHash: 'two' });
  attempt.saveEpisode({ ...episode!, id: 'second' });
  const { provenance } = (await writeReports([run], scratch())).agents.agent!;
  expect(provenance.software).toMatchObject([
    { sourceHash: 'one', episodes: 0, earlierStarts: 1 },
    { sourceHash: 'two', episodes: 1, earlierStarts: 0 },
  ]);
});
