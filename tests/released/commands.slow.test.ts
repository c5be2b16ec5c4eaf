import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startHub } from '../data/hub.ts';
import { frozenFiles, frozenProject } from '../formats/frozen.ts';
import { filesUnder } from '../support/benchmark.ts';
import { ego2web, readJson, ROOT, scratch, start, type Env } from '../support/commands.ts';
import { scriptedProvider, served } from './support.ts';

/** Runs command lines in one folder, and expects each to succeed. */
function commandsIn(cwd: string, env: Env = {}) {
  return async (line: string, ...more: string[]) => {
    const result = await ego2web([...line.split(' '), ...more], { cwd, env });
    expect(result.code, result.output).toBe(0);
    return result;
  };
}

test("init, through the package's bin", async () => {
  const cwd = scratch();
  const bin = path.join(ROOT, readJson(ROOT, 'package.json').bin.ego2web);
  expect(await start(process.execPath, [bin, 'init'], { cwd })).toMatchObject({ code: 0 });
  for (const file of ['playwright.config.ts', 'tests/ego2web.spec.ts', '.github/workflows/ego2web.yml']) {
    expect(existsSync(path.join(cwd, file)), file).toBe(true);
  }
});

test('doctor', async () => {
  const provider = await scriptedProvider();
  const { output } = await commandsIn(scratch(), provider.envFor.gemini)('doctor --no-calls');
  expect(output).toContain('gemini/');
  expect(provider.calls).toEqual([]);
});

test('download', async () => {
  const files = frozenFiles('finished');
  const under = (folder: string) =>
    Object.fromEntries(
      Object.entries(files).flatMap(([file, content]) =>
        file.startsWith(folder) ? [[file.slice(folder.length), Buffer.from(content)]] : [],
      ),
    );
  const cwd = scratch();
  const official = await startHub(under('data/'), { token: 'hf_loopback0123456789' });
  await commandsIn(cwd, { ...official.env, HF_TOKEN: 'hf_loopback0123456789' })('download');
  expect(readJson(cwd, 'datasets/ego2web/ego2web.json')).toHaveLength(2);

  const { env } = await startHub(under('users/'), { repo: 'acme/users' });
  const line = 'download persona2web --out mine --repo acme/users --revision';
  expect(await ego2web([...line.split(' '), 'absent'], { cwd, env })).toMatchObject({ code: 1 });
  await commandsIn(cwd, env)(line, 'main');
  expect(readJson(cwd, 'mine/histories/User_One.json').memory_bank).toHaveLength(2);
});

test('sample', async () => {
  const cwd = scratch();
  await commandsIn(cwd)('sample --seed 7 --out clips');
  await commandsIn(cwd)('sample --seed 7 --out users --personas');
  expect(readJson(cwd, 'clips/ego2web.json')).toHaveLength(20);
  expect(readdirSync(path.join(cwd, 'users/personalization_1'))).toHaveLength(12);
});

test('judge, report and compare', async () => {
  const provider = await scriptedProvider();
  const { dir } = frozenProject('finished', {
    'strict.js':
      "export default { name: 'strict', usesModel: false, judge: async () => ({ outcome: 'failed', reasoning: '' }) };",
  });
  const run = commandsIn(dir, provider.env);
  await run('judge run --judge webjudge --model openai/gpt-6.1-sol --project gemini --concurrency 1 --max-usd 5');
  expect(new Set(provider.calls.map(({ api }) => api))).toEqual(new Set(['openai']));
  for (const judge of ['ego2web', 'webvoyager', './strict.js'])
    await run(`judge run --project gemini --judge ${judge}`);
  for (const judge of ['persona2web', 'action-wise', 'outcome-only']) {
    await run(`judge run --project persona-on-demand --judge ${judge}`);
  }
  await run('judge run --project persona-on-demand --judge ./strict.js');

  await run('report run run --out merged --judge strict --no-allure');
  expect(readJson(dir, 'merged/summary.json').agents.gemini).toMatchObject({ passed: 0, failed: 2 });
  // With no Allure report there is nothing to open, so no server is left running.
  const { output } = await commandsIn(dir, { EGO2WEB_RUN: 'run' })('report --no-allure --open');
  expect(output).toContain('no Allure report to open');
  const judges = Object.values<any>(readJson(dir, 'run/summary.json').agents).flatMap((each) =>
    Object.keys(each.judges),
  );
  for (const name of ['webjudge', 'webvoyager', 'action-wise', 'outcome-only']) expect(judges.join()).toContain(name);

  const { stdout } = await run('compare run:gemini merged:gemini --judge strict --json');
  expect(JSON.parse(stdout)).toMatchObject({ result: { successRateA: 0, successRateB: 0 } });
});

test('label from a table, and agreement', async () => {
  const { dir } = frozenProject('finished', {
    'people.csv': 'agent,case,ok\ngemini,0,yes\ngemini,1,yes\n',
    'judge.csv': 'agent,item,said\ngemini,0,yes\ngemini,1,no\n',
  });
  const run = commandsIn(dir);
  await run('label run --from people.csv --columns task_id=case,label=ok --as B');
  const entries = filesUnder(path.join(dir, 'run/labels')).flatMap((file) => readJson(file).entries);
  expect(entries.filter(({ annotator }) => annotator === 'B')).toHaveLength(2);
  const { stdout } = await run(
    'agreement --labels people.csv --verdicts judge.csv --json',
    '--columns=task_id=case,label=ok',
    '--verdict-columns=task_id=item,verdict=said',
  );
  expect(JSON.stringify(JSON.parse(stdout))).toMatch(/"tp":1.*"fn":1/);
});

// The docs promise a page on 127.0.0.1 and what it stores. The other routes are used here only as that page uses them.
test('label and verify serve their pages, and store each decision at once', async () => {
  const finished = frozenProject('finished');
  const label = await served(
    finished.ego2web('label run --as B --no-open --first 1 --project gemini --seed 2'.split(' ')),
  );
  expect(await (await fetch(label.origin)).text()).toContain('<script');
  const queue = await label.get('/queue');
  expect(queue).toMatchObject({ person: 'B', entries: [{ decision: null }] });
  await label.put(`/decisions/${queue.entries[0].key}`, { yes: true, form: { note: 'Seen.' } });
  expect(filesUnder(path.join(finished.run, 'labels')).flatMap((file) => readJson(file).entries)).toContainEqual(
    expect.objectContaining({ annotator: 'B', source: 'random-order', opinion: { success: true, note: 'Seen.' } }),
  );
  expect(await label.stop()).toMatchObject({ code: 0 });

  const { port } = new URL(label.origin);
  const authored = frozenProject('authored');
  const verify = await served(
    authored.ego2web(`verify tasks --as B --no-open --screened-out --port ${port}`.split(' ')),
  );
  expect(verify.origin).toBe(label.origin);
  expect(await (await fetch(verify.origin)).text()).toContain('<script');
  const { entries } = await verify.get('/queue');
  expect(entries).toMatchObject([{ decision: { yes: true } }, { decision: null }, { decision: null }]);
  const { drafted } = await verify.get(`/items/${entries[2].key}`);
  await verify.put(`/decisions/${entries[2].key}`, { yes: true, form: drafted });
  expect(readJson(authored.dir, 'tasks/ego2web.json')).toMatchObject([
    { verified_by: 'scripted' },
    { verified_by: 'B' },
  ]);
  await verify.stop();
  expect((await served(finished.ego2web(['label', 'run', '--no-open', '--as=B', '--port', port]))).origin).toBe(
    label.origin,
  );
});

test('export and import', async () => {
  const result = { task_id: '1', final_result_response: 'Done.', action_history: [] };
  const [, screenshot] = Object.entries(frozenFiles('finished')).find(([file]) => file.endsWith('step-000.jpg'))!;
  const { dir } = frozenProject('finished', {
    'other/1/result.json': JSON.stringify({ ...result, task: 'In other words.' }),
    'other/1/trajectory/0_full_screenshot.jpg': screenshot,
    'history.json': JSON.stringify({
      history: [
        { model_output: null, result: [], state: { url: '', title: '', screenshot: screenshot.toString('base64') } },
      ],
    }),
  });
  const run = commandsIn(dir);
  await run('export run --out out --project gemini');
  expect(readJson(dir, 'out/0/result.json')).toMatchObject({
    task: 'Do task-0 on Amazon.',
    final_result_response: 'Done.',
  });
  await run('import out --out theirs --data data --agent exported');
  await run('import other --out theirs --data data --agent by-id --ids-only');
  await run('import history.json --out theirs --agent told --instruction', 'Find a mug.');
  const tasksOf = (agent: string) =>
    filesUnder(path.join(dir, 'theirs/attempts', agent)).flatMap((file) =>
      file.endsWith('episode.json') ? readJson(file).task : [],
    );
  expect(tasksOf('exported')).toMatchObject([{ video: { id: 'greys' } }, { video: { id: 'greys' } }]);
  expect(tasksOf('by-id')).toMatchObject([{ instruction: 'Do task-1 on eBay.' }]);
  expect(tasksOf('told')).toMatchObject([{ instruction: 'Find a mug.' }]);
});

test('generate and personas', async () => {
  const provider = await scriptedProvider();
  const { dir } = frozenProject('authored');
  const run = commandsIn(dir, provider.env);
  await run(
    'generate footage footage/kitchen.mp4 --out new --model openai/gpt-5.4 --caption-model anthropic/claude-sonnet-5-5 --yes',
    ...'--sites Walmart,rewe.de=e-commerce --mix e-commerce=1 --tasks 1 --concurrency 1'.split(' '),
  );
  expect(readJson(dir, 'new/ego2web.unverified.json')).toMatchObject([
    { instruction: expect.stringContaining('Walmart') },
  ]);
  const written = provider.calls.find(({ properties }) => properties.includes('unsuitable'));
  expect(written).toMatchObject({ model: 'gpt-5.4', text: expect.stringContaining('rewe.de') });
  expect(new Set(provider.calls.filter(({ images }) => images.length > 0).map(({ model }) => model))).toEqual(
    new Set(['claude-sonnet-5-5']),
  );

  await run('personas --out people --users 2 --records 30 --areas 1 --seed other --model openai/gpt-6.1-sol');
  expect(provider.calls.at(-1)!.model).toBe('gpt-6.1-sol');
  expect(readJson(dir, 'people/histories/User_002.json').memory_bank.length).toBeCloseTo(30, -1);
  expect(readdirSync(path.join(dir, 'people/personalization_1'))).toHaveLength(2);
  expect(readFileSync(path.join(dir, 'people/.generator/recipe.json'), 'utf8')).toContain('other');
});
