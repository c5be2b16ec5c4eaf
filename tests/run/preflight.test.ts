import { existsSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { datasetFiles, rows } from '../support/benchmark.ts';
import { ego2web, userProject } from '../support/commands.ts';
import { startProvider } from '../support/provider/index.ts';

const provider = await startProvider();
const KEYED = provider.envFor.gemini;
afterAll(() => provider.close());

test('a missing key is named once, before anything starts, whatever the reporter', async () => {
  const project = userProject();
  const { code, output } = await project.test(['--project=gemini', '--reporter=line']);
  expect(code).toBe(1);
  expect(output.match(/GEMINI_API_KEY/g)).toHaveLength(1);
  expect(existsSync(project.run)).toBe(false);
});

test('a missing video names the file, the row and the remedy', async () => {
  const project = userProject(datasetFiles([...rows(2), { ...rows(3)[2]!, vid: 'gone' }]));
  const { code, output } = await project.test(['--project=gemini'], { ...KEYED, EGO2WEB_DATA: 'data' });
  expect(code).toBe(1);
  expect(output).toMatch(/ego2web\.json[^]*gone\.mp4|gone\.mp4[^]*ego2web\.json/);
  expect(output).not.toMatch(/^\s+at /m);
  expect(existsSync(`${project.run}/attempts`)).toBe(false);
});

test('an ablation goes on without video where the model takes none, and each excluded task is named first', async () => {
  const project = userProject(
    datasetFiles(rows(2).map((row) => ({ ...row, excluded: ['not yet', 'Sold out'][row.id] }))),
  );
  const env = { ...provider.envFor.openai, EGO2WEB_MODEL: 'openai/gpt-5.4', EGO2WEB_DATA: 'data' };
  const { output } = await project.test(['--project=ablation-*'], env);
  expect(output).toMatch(/^ablation-video is left out[^]*reason "not yet": #0[^]*reason "Sold out": #1[^]*Run folder/);
  expect(Object.keys(project.summary().agents)).toEqual(['ablation-captions', 'ablation-keyframes', 'ablation-none']);
});

test('a cap on an unknown price is refused with the remedy', async () => {
  const env = { ...KEYED, EGO2WEB_MODEL: 'gemini/unheard-of', EGO2WEB_MAX_USD: '5' };
  const { code, output } = await userProject().test(['--project=gemini'], env);
  expect(code).toBe(1);
  expect(output).toMatch(/price of gemini\/unheard-of is unknown[^]*EGO2WEB_PRICES=/);
});

test('after a download, offline stays on the sample while the others move on', async () => {
  const files = Object.entries(datasetFiles(rows(2))).map(([name, data]) => [
    name.replace('data', 'datasets/ego2web'),
    data,
  ]);
  const project = userProject(Object.fromEntries(files));
  const { output } = await project.test(['--list', '--project=offline', '--project=gpt']);
  expect(output.match(/\[gpt\].*/g)).toEqual([expect.stringContaining('task-0'), expect.stringContaining('task-1')]);
  expect(output.match(/\[offline\]/g)).toHaveLength(20);
  expect(existsSync(project.run)).toBe(false);
});

test('doctor passes what works and names what does not', async () => {
  const env = { ...provider.envFor.gemini, ...provider.envFor.openai, OPENAI_API_KEY: 'dead-key-0123456789' };
  const { code, output } = await ego2web(['doctor'], { env });
  expect(code).toBe(1);
  expect(output).toMatch(/✓ browser[^]*✓ ffmpeg[^]*✓ data +the sample[^]*✓ model +gemini[^]*✗ model .*OPENAI_API_KEY/);
  expect(output).not.toContain('dead-key-0123456789');
});
