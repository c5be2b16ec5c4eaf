import { rmSync, symlinkSync } from 'node:fs';
import { request, type IncomingHttpHeaders } from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { readLabels } from '../../data/run/labels/store.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import type { ReviewBackend } from '../../review/backend.ts';
import { labelBackend, type LabelOptions } from '../../review/label/backend.ts';
import { serveReview } from '../../review/server.ts';
import { scratch } from '../support/commands.ts';
import { makeRun, makeTask, PIXEL } from '../support/runs.ts';

const SUCCESS = { yes: true, form: { note: '' } };
const backendOf = (run: RunFolder, options: Partial<LabelOptions> = {}) =>
  labelBackend(run, { person: 'first', seed: '1', ...options });
const keysOf = (backend: ReviewBackend) => backend.queue().entries.map(({ key }) => key);

async function serve(run: RunFolder) {
  const backend = backendOf(run);
  const server = await serveReview(backend, 0);
  onTestFinished(() => server.close());
  // Not `fetch`, which tidies paths and sets Host itself.
  const ask = (path: string, headers: Record<string, string> = {}, body?: string) =>
    new Promise<{ status?: number; headers: IncomingHttpHeaders; body: Buffer }>((resolve, reject) => {
      request(server.url, { path, headers, method: body ? 'PUT' : 'GET' }, (reply) => {
        buffer(reply).then((body) => resolve({ status: reply.statusCode, headers: reply.headers, body }), reject);
      })
        .on('error', reject)
        .end(body);
    });
  return { ask, keys: keysOf(backend), origin: new URL(server.url).origin };
}

test('nothing that is sent names an agent, and no byte depends on a verdict', async () => {
  const dir = path.join(scratch(), 'zebra-run');
  const step = {
    index: 0,
    action: 'Typed "Zebra"',
    thought: 'musing',
    notices: ['Saved runs/zebra_1/a.pdf'],
    url: '',
    title: '',
  };
  const episode = { answer: 'I am okapi-9, not Quagga Bot.', reportedModels: ['okapi-9-001'], steps: [step] };
  const verdict = { reasoning: 'judge-reasoning', failureType: 'coarse matching' };
  const setup = { agent: 'quagga-bot', model: 'local/okapi-9' };
  makeRun([{ outcome: 'failed', verdict, episode: { ...episode, id: 'zebra-0' } }, 'blocked'], {
    dir,
    project: 'zebra',
    setup,
  });
  const run = makeRun(['passed'], { dir, project: 'tapir' });
  const { ask, keys } = await serve(run);
  async function everything() {
    const items = keys.flatMap((key) => [`/items/${key}`, `/media/${key}/step-0`, `/media/${key}/clip`]);
    const replies = await Promise.all(['/', '/queue', ...items].map((url) => ask(url)));
    return replies
      .map(({ headers, body }) => `${JSON.stringify({ ...headers, date: '' })} ${body.toString()}`)
      .join('\n');
  }

  const sent = await everything();
  expect(sent).toContain('I am [name hidden], not [name hidden].');
  expect(sent).not.toMatch(/zebra|tapir|okapi|quagga|musing|judge|verdict|coarse|passed|failed|blocked|etag|modified/i);
  for (const [project, id] of [
    ['zebra', 0],
    ['zebra', 1],
    ['tapir', 0],
  ] as const) {
    rmSync(path.join(run.attempt(project, makeTask(id)).dir, 'verdicts'), { recursive: true });
  }
  expect(await everything()).toBe(sent);
  expect(keysOf(backendOf(run))).toEqual(keys);
});

test('a word of the instruction is not hidden for also being a project', () => {
  const task = { instruction: 'Find a local bakery.' };
  const backend = backendOf(
    makeRun([{ outcome: 'passed', task, episode: { answer: 'Local Loaf' } }], { project: 'local' }),
  );
  expect(backend.item(keysOf(backend)[0]!).answer).toBe('Local Loaf');
});

test.each([
  ['I am ChatGPT, a model by OpenAI. It costs $5.', 'I am _, a model by _. It costs $5.'],
  ["I'm Claude 3.5 Sonnet, made by Anthropic.", "I'm _, made by _."],
  [
    'As an AI trained by Google, I cannot pay. Google Maps says 5 km.',
    'As an AI trained by _, I cannot pay. Google Maps says 5 km.',
  ],
  ['Soy Gemini 2.5 Pro, no GPT-4o ni Qwen3-VL.', 'Soy _, no _ ni _.'],
  ['It is open.\n- Claude', 'It is open.\n- _'],
  [
    'Claude Monet painted it. I am sure it is the llama toy.',
    'Claude Monet painted it. I am sure it is the llama toy.',
  ],
])('a model or maker is hidden where it names the agent: %s', (answer, shown) => {
  const attempt = { outcome: 'passed' as const, task: { instruction: 'Use Google Maps.' }, episode: { answer } };
  const backend = backendOf(makeRun([attempt], { setup: { model: 'gemini/gemini-3.8-flash' } }));
  expect(backend.item(keysOf(backend)[0]!).answer?.replaceAll('[name hidden]', '_')).toBe(shown);
});

test('a program written against version 0.1.0 gets the replies that it got then', async () => {
  const persona = { user: 'u1', level: 2 as const, explicitInstruction: 'Find decaf tea.' };
  const { ask, keys, origin } = await serve(makeRun([{ outcome: 'passed', task: { persona, video: undefined } }]));
  const reply = async (route: string, body?: object | null) =>
    JSON.parse((await ask(`/${route}/${keys[0]}`, { origin }, JSON.stringify(body))).body.toString());
  expect((await reply('items')).persona).toEqual({ explicitInstruction: 'Find decaf tea.', retrievals: [] });
  expect(await reply('decisions', { ...SUCCESS, yes: false })).toEqual({ saved: true });
  expect([await reply('undo', SUCCESS), await reply('undo', null)]).toEqual([SUCCESS, null]);
});

test('everyone gets the same order, in which any episode is as likely to come first', () => {
  const run = makeRun(['passed', 'passed', 'failed', 'unjudged', 'error', 'missing'], { screenshot: null });
  const order = keysOf(backendOf(run));
  expect(order).toHaveLength(4);
  expect(keysOf(backendOf(run, { person: 'second', first: 2 }))).toEqual(order.slice(0, 2));
  const firsts = new Map<string, number>();
  for (let seed = 0; seed < 200; seed++) {
    const backend = backendOf(run, { seed: String(seed) });
    const { instruction } = backend.item(keysOf(backend)[0]!);
    firsts.set(instruction, (firsts.get(instruction) ?? 0) + 1);
  }
  // 50 each is expected, and 15 lies over five standard deviations below.
  expect([...firsts.values()].map((count) => count > 15)).toEqual([true, true, true, true]);
});

test("nobody sees another's labels, and a re-run inherits none", async () => {
  const run = makeRun(['passed']);
  const backend = backendOf(run);
  const key = keysOf(backend)[0]!;
  await backend.save(key, SUCCESS);
  const decisionFor = (person: string) => backendOf(run, { person }).queue().entries[0]?.decision?.yes;
  expect([decisionFor('First'), decisionFor('second')]).toEqual([true, undefined]);
  run.attempt(run.plans()[0]!.project, makeTask(0)).reset();
  makeRun(['passed'], { dir: run.dir });
  expect(decisionFor('first')).toBeUndefined();
  await expect(backend.save(key, SUCCESS)).rejects.toThrow(/run again/);
});

test('only its own page on loopback is answered', async () => {
  const run = makeRun(['passed']);
  const { ask, keys, origin } = await serve(run);
  const save = async (headers: Record<string, string>, body = JSON.stringify(SUCCESS)) =>
    (await ask(`/decisions/${keys[0]}`, headers, body)).status;
  expect(new URL(origin).hostname).toBe('127.0.0.1');
  expect((await ask('/queue', { host: 'localhost.other.example' })).status).toBe(403);
  expect((await ask('/queue', { origin: 'https://other.example' })).status).toBe(403);
  for (const other of ['https://other.example', 'http://127.0.0.1:1', 'null'])
    expect(await save({ origin: other })).toBe(403);
  expect([await save({}), await save({ origin }, '{"yes"'), await save({ origin }, '{"yes":1}')]).toEqual([
    403, 400, 400,
  ]);
  expect(readLabels([run])).toEqual([]);
  expect(await save({ origin })).toBe(200);
  await expect(serveReview(backendOf(run), Number(new URL(origin).port))).rejects.toThrow(/Cannot listen on port/);
});

test('no path or link leads out of the run, or to a verdict in it', async () => {
  const run = makeRun(['passed']);
  const outside = path.join(scratch({ 'private.png': PIXEL }), 'private.png');
  const screenshot = path.join(run.attempt('agent', makeTask(0)).dir, 'step-001.png');
  rmSync(screenshot);
  symlinkSync(outside, screenshot);
  const { ask, keys } = await serve(run);
  const media = `/media/${keys[0]}`;
  expect((await ask(`${media}/step-0`)).status).toBe(200);
  const paths = [
    `${media}/step-1`,
    `${media}/episode.json`,
    `${media}/..%2fverdicts`,
    `${media}/../../summary.json`,
    outside,
  ];
  for (const url of [...paths, '/scripts/cli/main.js', '/scripts/review/page/../server.js', '/items/__proto__', '/%']) {
    expect([url, (await ask(url)).status]).toEqual([url, 404]);
  }
});

test('media is served in ranges', async () => {
  const { ask, keys } = await serve(makeRun(['passed']));
  const part = (range: string) => ask(`/media/${keys[0]}/step-0`, { range: `bytes=${range}` });
  expect(await part('1-3')).toMatchObject({
    status: 206,
    headers: { 'content-range': `bytes 1-3/${PIXEL.length}` },
    body: Buffer.from('PNG'),
  });
  expect((await part('-4')).body).toEqual(PIXEL.subarray(-4));
  expect((await part('8-9999')).body).toEqual(PIXEL.subarray(8));
  expect((await part('9999-')).status).toBe(416);
});

test('a run is served from a hidden folder with a percent sign in its name', async () => {
  const { ask, keys } = await serve(makeRun(['passed'], { dir: path.join(scratch(), '.runs', '100% #1?') }));
  expect(await ask(`/media/${keys[0]}/step-0`)).toMatchObject({
    body: PIXEL,
    headers: { 'cache-control': 'no-store' },
  });
});
