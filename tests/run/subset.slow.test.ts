import { expect, test } from 'vitest';
import { datasetFiles, rows } from '../support/benchmark.ts';
import { userProject } from '../support/commands.ts';

// What a subset does when it runs is in day.slow.test.ts.

const idsIn = (output: string) => [...output.matchAll(/› #(\S+)/g)].map(([, id]) => id!);

test('--list shows a subset that mixes domains, grows by adding, and keeps each task in its shard', async () => {
  const project = userProject(datasetFiles(rows(60)));
  const list = async (env: object, ...args: string[]) =>
    idsIn((await project.test(['--list', '--project=gemini', ...args], { EGO2WEB_DATA: 'data', ...env })).output);
  const six = await list({ EGO2WEB_LIMIT: '6' });
  expect(six.map((id) => Number(id) % 2).toSorted((a, b) => a - b)).toEqual([0, 0, 0, 1, 1, 1]);
  expect(await list({ EGO2WEB_LIMIT: '6', EGO2WEB_SEED: '1' })).not.toEqual(six);
  const shard = await list({ EGO2WEB_LIMIT: '6' }, '--shard=2/3');
  const grown = await list({ EGO2WEB_LIMIT: '12' }, '--shard=2/3');
  expect([shard.length, grown.length]).toEqual([2, 4]);
  expect(grown.filter((id) => six.includes(id))).toEqual(shard);
  const ofDomain = await list({ EGO2WEB_LIMIT: '4' }, '-g', '@knowledge-lookup', '--repeat-each=2');
  expect([...new Set(ofDomain)].map((id) => Number(id) % 2)).toEqual([1, 1, 1, 1]);
  const personas = await project.test(['--list', '--project=persona-offline'], { EGO2WEB_LIMIT: '5' });
  expect(idsIn(personas.output)).toHaveLength(5);
});
