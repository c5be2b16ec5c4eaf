import fs from 'node:fs';
import path from 'node:path';
import StreamZip from 'node-stream-zip';
import { beforeAll, expect, test } from 'vitest';
import { allureResults, datasetFiles, filesUnder, rows } from '../support/benchmark.ts';
import { readJson, ROOT, userProject } from '../support/commands.ts';

const installed = (name: string) => JSON.stringify(path.join(ROOT, 'node_modules', name));

const config = `
  import { ego2webConfig, ego2webProject } from 'playwright-ego2web';
  const webAgent = { name: 'slow', async run({ browser }) {
    console.log('the agent spoke');
    await browser.act({ type: 'wait', seconds: 1 });
    return 'Done.';
  } };
  const judge = { name: 'picky', usesModel: false, judge: async () => ({ outcome: 'failed', reasoning: 'Not it.' }) };
  const ours = ego2webConfig();
  export default {
    ...ours,
    reporter: [
      ...ours.reporter,
      ['json', { outputFile: 'steps.json' }],
      [${installed('allure-playwright/dist/esm/index.js')}, { resultsDir: 'theirs/allure-results' }],
    ],
    projects: [ego2webProject('mine', { webAgent, judge, perception: 'none' })],
  };`;

const spec = `
  import { ego2webTasks, expect, test } from 'playwright-ego2web';
  for (const task of ego2webTasks()) {
    const annotation = [...task.details.annotation, { type: 'allure.label.owner', description: 'shop team' }];
    test('Named by me ' + task.id, { ...task.details, annotation }, async ({ agent, video, page }) => {
      await test.step('Step 1: my own', () => page.setViewportSize({ width: 800, height: 600 }));
      await expect(await agent.run(task.instruction, video)).toPassEgo2WebJudge();
    });
  }`;

let project: ReturnType<typeof userProject>;
let paid: any;
let reported: any;
let theirs: any;
let trace: any[];

const stepNamed = ({ steps }: any, start: string) => steps.find(({ name }: any) => name.startsWith(start));
const allOf = (steps: any[]): any[] => steps.flatMap((step) => [step, ...allOf(step.steps ?? [])]);

beforeAll(async () => {
  project = userProject({ ...datasetFiles(rows(1)), 'playwright.config.ts': config, 'tests/ego2web.spec.ts': spec });
  await project.test(['--trace=on'], { EGO2WEB_DATA: 'data' });
  [paid] = allureResults(project.run);
  [theirs] = allureResults(path.join(project.dir, 'theirs'));
  [reported] = readJson(project.dir, 'steps.json').suites[0].specs[0].tests[0].results;
  const zip = new StreamZip.async({ file: reported.attachments.find(({ name }: any) => name === 'trace').path });
  const lines = (await zip.entryData('test.trace')).toString().trim().split('\n');
  trace = lines.map((line) => JSON.parse(line));
  await zip.close();
  await project.test([], { EGO2WEB_DATA: 'data' });
});

test("Allure has each step's own screenshot and duration, and a resume changes nothing", () => {
  const { start, stop, attachments } = stepNamed(paid, 'Step 1: wait');
  expect(stop - start).toBeGreaterThanOrEqual(1000);
  expect(attachments).toMatchObject([{ name: 'Screenshot 1' }]);
  expect(stepNamed(paid, 'Verdict of picky').status).toBe('failed');
  expect(allureResults(project.run)).toEqual([paid]);
  const pictures = filesUnder(path.join(project.run, 'allure-results')).filter((file) => /\.(jpg|mp4)$/.test(file));
  expect(pictures.map((file) => fs.statSync(file).nlink > 1)).toEqual(Array(11).fill(true));
});

test("Allure keeps the spec's title, label and step, and the paid episode's output and trace", () => {
  expect(paid).toMatchObject({ name: 'Named by me 0', status: 'failed' });
  expect(paid.labels).toContainEqual({ name: 'owner', value: 'shop team' });
  const added = allOf([stepNamed(paid, 'Added by the test')]);
  expect(added.map(({ name }) => name)).toContain('Step 1: my own');
  const files = added.flatMap(({ attachments }) => attachments);
  expect(files.map(({ name }): string => name).sort()).toEqual(['stdout', 'trace']);
  for (const { source } of files) expect(fs.existsSync(path.join(project.run, 'allure-results', source))).toBe(true);
});

test("other reporters get the agent's steps and the spec's calls, and none of ours", () => {
  const wait = reported.steps.find(({ title }: any) => title.startsWith('Step 1: wait'));
  expect(wait.duration).toBeGreaterThanOrEqual(1000);
  expect(allOf(theirs.steps).find(({ name }) => name.startsWith('Verdict of')).status).toBe('failed');
  // A user's own allure-playwright lists every call that Playwright reports.
  const inBody = theirs.steps.filter(({ name }: any) => !name.endsWith(' Hooks'));
  const rowsShown = /^(ego2web|dataset|Task|Evidence|Step \d|Answer|Expect "toPass|trace|error-context)/;
  expect(inBody.map(({ name }: any) => name).filter((name: string) => !rowsShown.test(name))).toEqual([]);
  expect(stepNamed(theirs, 'Step 1: my own').steps).toMatchObject([{ name: expect.stringMatching(/viewport/i) }]);
  expect(JSON.stringify(stepNamed(theirs, 'Step 1: wait'))).toContain('Screenshot 1');
});

test('the trace shows each step over its real time, with our calls folded inside it', () => {
  const begun = trace.filter(({ type }) => type === 'before');
  const wait = begun.find(({ title }) => title.startsWith('Step 1: wait'));
  const { endTime } = trace.find(({ type, callId }) => type === 'after' && callId === wait.callId);
  expect(endTime - wait.startTime).toBeGreaterThan(990);
  const calls = begun.filter(
    ({ method, startTime }) => method === 'pw:api' && startTime > wait.startTime && startTime < endTime,
  );
  expect(calls.length).toBeGreaterThan(2);
  expect(calls.filter(({ group, parentId }) => !group && parentId !== wait.callId)).toEqual([]);
});
