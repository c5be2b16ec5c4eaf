import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { allureResults, configWith, datasetFiles, filesUnder, move, rows } from '../support/benchmark.ts';
import { ego2web, readJson, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';

test('two projects by two shards fit one folder, with long titles and slashes in names', async () => {
  const provider = await startProvider({
    models: ['maker/vl'],
    reply: (call) => judgeReply(call) ?? move('answer', { text: 'Done.' }),
  });
  onTestFinished(() => provider.close());
  const names = ['maker/vl', 'maker:vl'];
  const project = userProject({
    ...datasetFiles(rows(2).map((row) => ({ ...row, instruction: '找到视频里的杯子。'.repeat(34) }))),
    'playwright.config.ts': configWith(
      names.map((name) => `ego2webProject('${name}', { model: 'local/maker/vl' })`).join(),
    ),
  });
  for (const shard of [1, 2]) {
    const env = { ...provider.envFor.local, EGO2WEB_DATA: 'data', EGO2WEB_RUN: `shard-${shard}` };
    expect(await project.test([`--shard=${shard}/2`], env)).toMatchObject({ code: 0 });
    cpSync(path.join(project.dir, `shard-${shard}`), project.run, { recursive: true });
  }
  expect(await ego2web(['report', project.run])).toMatchObject({ code: 0 });
  for (const name of names) expect(project.summary().agents[name]).toMatchObject({ total: 2, passed: 2 });
  const lengths = filesUnder(project.run).map((file) => Buffer.byteLength(path.relative(project.run, file)));
  expect(Math.max(...lengths)).toBeLessThan(120);

  // Allure's timeline spans both shards.
  const { duration } = readJson(project.run, 'allure-report/summary.json');
  const times = allureResults(project.run).flatMap(({ start, stop }) => [start, stop]);
  expect(duration).toBe(Math.max(...times) - Math.min(...times));
});
