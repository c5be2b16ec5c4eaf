import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { frozenProject020 } from '../formats/frozen.ts';
import { filesUnder } from '../support/benchmark.ts';
import { readJson, type Env } from '../support/commands.ts';
import { scriptedProvider, served } from './support.ts';

/** The fields of each JSON output, as `fieldsOf` listed them under version 0.2.0. */
const OUTPUTS: Record<string, string[]> = readJson(import.meta.dirname, 'outputs-0.2.0.json');

/** The path and type of every value, such as `.misses[].kind: string`. A null may become any type. */
function fieldsOf(value: unknown, at = ''): string[] {
  if (Array.isArray(value)) return [at, ...value.flatMap((item) => fieldsOf(item, `${at}[]`))];
  if (value === null) return [at];
  if (typeof value !== 'object') return [at, `${at}: ${typeof value}`];
  return [at, ...Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, `${at}.${key}`))];
}

function expectFields(name: string, output: unknown) {
  const fields = new Set(fieldsOf(output));
  expect
    .soft(
      OUTPUTS[name]!.filter((field) => !fields.has(field)),
      `lost from ${name}`,
    )
    .toEqual([]);
}

/** Runs command lines in a project, and expects each to succeed. */
function commandsIn(project: ReturnType<typeof frozenProject020>, env: Env = {}) {
  return async (line: string) => {
    const { code, stdout, output } = await project.ego2web(line.split(' '), env);
    expect(code, output).toBe(0);
    return stdout;
  };
}

test('calibrate', async () => {
  const provider = await scriptedProvider();
  const project = frozenProject020('half-finished-exam-0.2.0');
  const run = commandsIn(project, provider.env);
  const line = 'calibrate --out exam --seed 1 --judge webvoyager --model openai/gpt-5.4 --concurrency 1 --max-usd 5';
  const result = JSON.parse(await run(`${line} --json`));
  expect(result).toMatchObject({ n: 4, tp: 2, fp: 2, complete: true, misses: { length: 2 } });
  expectFields('calibrate', result);
  expect(provider.calls.map(({ model }) => model)).toEqual(Array(4).fill('gpt-5.4'));
  const other = await project.ego2web('calibrate --out exam --judge goal --seed 2'.split(' '));
  expect(other).toMatchObject({ code: 1, output: expect.stringContaining('seed 1') });
});

test('compare two agents or more, and agreement', async () => {
  const provider = await scriptedProvider();
  const project = frozenProject020('finished-0.2.0', {
    'lenient.js':
      "export default { name: 'lenient', usesModel: false, judge: async () => ({ outcome: 'passed', reasoning: '' }) };",
    'people.csv': 'agent,task_id,label,video\ngemini-rewatch,0,1,greys\ngemini-rewatch,1,0,greys\n',
  });
  const run = commandsIn(project, provider.env);
  await run('export run --out out --project gemini-rewatch --format online-mind2web');
  for (const agent of ['b', 'c']) await run(`import out --out other --data data --agent ${agent}`);
  await run('judge other --judge ./lenient.js');

  const pair = JSON.parse(await run('compare run:gemini-rewatch other:b --json'));
  expect(pair).toMatchObject({ result: { successRateA: 0.5, successRateB: 1 } });
  expectFields('compare', pair);
  const several = JSON.parse(await run('compare run:gemini-rewatch other:b other:c --json'));
  expect(several.pairs).toHaveLength(3);
  expectFields('compare with three agents', several);
  expect(await run('compare run:gemini-rewatch other:b --latex')).toMatch(/\\begin\{tabular\}[^]*50\.0/);
  expectFields('agreement', JSON.parse(await run('agreement --labels people.csv --verdicts run/results.csv --json')));
});

test('judge with the rubric judge', async () => {
  const provider = await scriptedProvider();
  const project = frozenProject020('finished-0.2.0');
  // The scripted grades cite nothing, so they need not make a verdict that counts.
  await project.ego2web('judge run --judge rubric --project gemini-rewatch'.split(' '), provider.envFor.gemini);
  expect(provider.calls.flatMap(({ properties }) => properties)).toContain('criteria');
  expect(project.records('gemini-rewatch', 'verdicts').filter(({ judge }) => judge.name === 'rubric')).toHaveLength(2);
});

test('export as ATIF, and a report without footage', async () => {
  const project = frozenProject020('finished-0.2.0');
  const run = commandsIn(project);
  await run('export run --out out --project gemini-rewatch --format atif');
  const trajectories = filesUnder(path.join(project.dir, 'out')).flatMap((file) =>
    file.endsWith('.json') ? readJson(file) : [],
  );
  expect(trajectories).toMatchObject([0, 1].map(() => ({ schema_version: 'ATIF-v1.8' })));
  expectFields('export as ATIF', trajectories);

  await run('report run --no-footage --out shared --no-allure');
  const shared = path.join(project.dir, 'shared');
  expect(filesUnder(shared).filter((file) => /\.(mp4|webm)$|(frame|look)-[\d-]+\.jpg$/.test(file))).toEqual([]);
  const rows: Record<string, string>[] = parse(readFileSync(path.join(shared, 'results.csv')), {
    columns: true,
    bom: true,
  });
  expect(rows.map(({ outcome }) => outcome)).toEqual(['passed', 'failed', 'passed']);
});

// The docs promise a program these checks.
test('the label server refuses a save from another session or an outdated version', async () => {
  const project = frozenProject020('finished-0.2.0');
  const label = await served(project.ego2web('label run --as B --no-open'.split(' ')));
  const queue = await label.get('/queue');
  const items = await Promise.all(queue.entries.map(({ key }: any) => label.get(`/items/${key}`)));
  expectFields('the label queue', queue);
  expectFields('the label items', items);

  const [{ key }] = queue.entries;
  const decision = { yes: true, form: { note: 'Seen.' } };
  const save = (query: string) => label.put(`/decisions/${key}?${query}`, decision);
  const outdated = `session=${queue.session}&version=${items[0].version}`;
  expect((await save('session=another')).status).toBe(409);
  const saved: any = await (await save(outdated)).json();
  expect(saved).toMatchObject({ version: expect.any(String), decision });
  expect((await save(outdated)).status).toBe(412);
  const undone = await label.put(`/undo/${key}?version=${saved.version}`, null);
  expect(await undone.json()).toMatchObject({ version: expect.any(String), decision: null });
});
