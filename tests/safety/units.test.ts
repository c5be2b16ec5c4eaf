import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { Attempt, AttemptTakenError } from '../../data/run/attempt.ts';
import { episodeSchema } from '../../data/run/records.ts';
import { readSettings, VARIABLES } from '../../data/settings.ts';
import { rememberIn } from '../../util/cache.ts';
import { listFolder } from '../../util/files.ts';
import { Lock, tryLock } from '../../util/lock.ts';
import { oneLine } from '../../util/names.ts';
import { redact } from '../../util/secrets.ts';
import { filesUnder } from '../support/benchmark.ts';
import { ego2web, readJson, ROOT, scratch } from '../support/commands.ts';

const [, storedEpisode] = Object.entries(readJson(ROOT, 'tests/formats/run-v1.json')).find(([file]) =>
  file.endsWith('episode.json'),
)!;

afterEach(() => void (vi.unstubAllEnvs(), vi.restoreAllMocks()));

describe('a misspelt variable', () => {
  test.each([
    ['EGO2WEB_MAXUSD', 'EGO2WEB_MAX_USD'],
    ['EGO2WEB_USD_MAX', 'EGO2WEB_MAX_USD'],
    ['ego2web_max_usd', 'EGO2WEB_MAX_USD'],
    ['EGOWEB_MAX_USD', 'EGO2WEB_MAX_USD'],
    ['PERSONA2WEB_MAX_USD', 'EGO2WEB_MAX_USD'],
    ['EGO2WEB_MAX_STEP', 'EGO2WEB_MAX_STEPS'],
    ['EGO2WEB_JUGDE', 'EGO2WEB_JUDGE'],
    ['EGO2WEB_EMBEDDINGS', 'PERSONA2WEB_EMBEDDINGS'],
    ['PERSONA2WEB_DAT', 'PERSONA2WEB_DATA'],
  ])('%s is taken for %s', (typed, meant) => {
    expect(() => readSettings({ [typed]: '5' })).toThrow(`${typed} is not a setting. Did you mean ${meant}?`);
  });

  test("is not a user's own, or an empty one", () => {
    expect(() =>
      readSettings({ EGO2WEB_MY_THING: '1', EGO2WEB_TEAM: 'a', MAX_USD: '1', EGO2WEB_MAXUSD: '' }),
    ).not.toThrow();
  });

  test('is refused by the command line too, from .env', async () => {
    const { code, output } = await ego2web(['judge', 'run'], { cwd: scratch({ '.env': 'EGO2WEB_MAXUSD=5' }) });
    expect([code, output]).toEqual([1, expect.stringContaining('Did you mean EGO2WEB_MAX_USD?')]);
  });

  test('is none that the source uses: add a new one to data/settings.ts', () => {
    const used = ['agents', 'cli', 'data', 'fixtures', 'judge', 'models', 'reporters', 'review']
      .flatMap((folder) => filesUnder(path.join(ROOT, folder)))
      .filter((file) => /\.(ts|mjs|py)$/.test(file))
      .flatMap((file) => fs.readFileSync(file, 'utf8').match(/\b(EGO|PERSONA)2WEB_[A-Z_]+/g) ?? []);
    expect(used.length).toBeGreaterThan(50);
    expect(used.filter((name) => !VARIABLES.includes(name))).toEqual([]);
  });
});

describe('a key', () => {
  test('is never left in half by shortening', () => {
    vi.stubEnv('MY_KEY', 'open-sesame-please');
    const check = (before: number) => {
      expect(oneLine(`${'x'.repeat(before)}open-sesame-please`, 50)).not.toContain('op');
    };
    fc.assert(fc.property(fc.integer({ min: 33, max: 60 }), check), { seed: 1 });
  });

  test.each([
    ['CACHE_KEY', '2026-12-25'],
    ['CACHE_KEY', '20261225'],
    ['CACHE_KEY', '2026-12-25T10:30:00Z'],
    ['CACHE_KEY', 'Dec 25, 2026'],
    ['BUILD_KEY', 'v10.12.3-beta.1'],
    ['BUILD_KEY', 'release-2026-12'],
    ['SORT_KEY', 'created_at'],
    ['SORT_KEY', 'recommendations'],
    ['PARTITION_KEY', 'customerId'],
    ['CITY_KEY', 'Düsseldorf'],
    ['API_KEY_EXPIRES', '25/12/2026'],
    ['TOKEN_VERSION', '10.12.345'],
  ])('is not %s=%s', (name, value) => {
    vi.stubEnv(name, value);
    expect(redact(`It says ${value}.`)).toBe(`It says ${value}.`);
  });

  test.each([
    ['CACHE_KEY', 'Zq7Lw3Xv9Tb2'],
    ['MY_KEY', 'qzkvbwhtrmxpaelo'],
    ['MY_KEY', 'secret-value'],
    ['MY_KEY', '4821-7730-1954-2026'],
    ['MY_KEY', '550e8400-e29b-41d4-a716-446655440000'],
    ['OPENAI_API_KEY', 'sk-local'],
    ['EGO2WEB_LOCAL_KEY', 'let-me-12'],
    ['SHOP_PASSWORD', '2026-12-25'],
  ])('is %s=%s', (name, value) => {
    vi.stubEnv(name, value);
    expect(redact(`It says ${value}.`)).toBe('It says [redacted].');
  });

  test('is found in a piece that something else cut, and in an address', () => {
    vi.stubEnv('MY_KEY', 'sk-Zq7Lw3Xv9Tb2Rk8Md4Hn6Yc1');
    vi.stubEnv('A_PROXY', 'http://me:pw1@proxy');
    vi.stubEnv('B_PROXY', 'http://me:p%40ss%2Fword@proxy');
    expect(['a sk-Zq7Lw3Xv9T…', '…b2Rk8Md4Hn6Yc1 b', 'http://me:pw1@proxy', 'p@ss/word'].map(redact)).toEqual([
      'a [redacted]…',
      '…[redacted] b',
      'http://[redacted]@proxy',
      '[redacted]',
    ]);
  });
});

test.each([
  ['empty', () => ''],
  ['cut short', (text: string) => text.slice(0, 30)],
  ['of another shape', () => '[]'],
  ['changed by a letter', (text: string) => text.replace('mug', 'mud')],
])('a cache entry that is %s is made again, once', async (_name, damage) => {
  const dir = scratch();
  const compute = vi.fn(async () => 'a red mug');
  const ask = () => rememberIn(dir)('key', z.string(), compute);
  await ask();
  const [file] = listFolder(dir);
  fs.writeFileSync(file!, damage(fs.readFileSync(file!, 'utf8')));
  expect([await ask(), await ask()]).toEqual(['a red mug', 'a red mug']);
  expect(compute).toHaveBeenCalledTimes(2);
});

describe('a lock', () => {
  /** Processes that all try for the lock when they are told to, and then stay. */
  async function contenders(file: string, count: number) {
    const script = `
      const { tryLock } = await import(${JSON.stringify(path.join(ROOT, '.compiled/util/lock.js'))});
      process.on('message', async () => process.send(typeof (await tryLock(${JSON.stringify(file)})) !== 'string'));
      process.send('ready');`;
    const children = Array.from({ length: count }, () =>
      spawn(process.execPath, ['--input-type=module', '-e', script], { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] }),
    );
    await Promise.all(children.map((child) => once(child, 'message')));
    return children;
  }

  test('goes to one of many, also after each holder is killed', async () => {
    let children = await contenders(path.join(scratch(), 'task'), 4);
    try {
      while (children.length > 0) {
        const hasWon = await Promise.all(
          children.map(async (child) => (child.send('go'), (await once(child, 'message'))[0])),
        );
        expect(hasWon.filter(Boolean)).toHaveLength(1);
        const winner = children[hasWon.indexOf(true)]!;
        winner.kill('SIGKILL');
        await once(winner, 'exit');
        children = children.filter((child) => child !== winner);
      }
    } finally {
      for (const child of children) child.kill('SIGKILL');
    }
  });

  test('on another machine is left while it beats, and taken when it is silent', async () => {
    const dir = scratch({ '.task.lock/elsewhere_1_1_a': '' });
    const beat = setInterval(
      () => fs.utimesSync(path.join(dir, '.task.lock/elsewhere_1_1_a'), new Date(), new Date()),
      20,
    );
    expect(await tryLock(path.join(dir, 'task')).finally(() => clearInterval(beat))).toBe('on another machine');
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => (now += 4000));
    const lock = await tryLock(path.join(dir, 'task'));
    expect(lock).toBeInstanceOf(Lock);
    (lock as Lock).release();
  });

  test('of a process id that may have been reused, as without /proc, expires with its heartbeat', async () => {
    const task = path.join(scratch(), 'task');
    const held = (await tryLock(task)) as Lock;
    const dir = path.join(path.dirname(task), '.task.lock');
    const [scope] = fs.readdirSync(dir)[0]!.split('_');
    held.release();
    fs.mkdirSync(dir);
    fs.writeFileSync(path.join(dir, `${scope}_${process.pid}__a`), '');
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => (now += 4000));
    const lock = await tryLock(task);
    expect(lock).toBeInstanceOf(Lock);
    (lock as Lock).release();
  });

  test('that was lost lets its holder change nothing, and no episode is ever replaced', async () => {
    const episode = episodeSchema.parse(JSON.parse(storedEpisode as string));
    const dir = path.join(scratch(), 'task');
    const [sleeper, successor] = [new Attempt(dir), new Attempt(dir)];
    await sleeper.claim();
    fs.rmSync(path.join(dir, '../.task.lock'), { recursive: true });
    await successor.claim();
    const writes = [
      () => sleeper.saveEpisode(episode),
      () => sleeper.saveStep(episode.steps[0]!),
      () => sleeper.reset(),
    ];
    for (const write of writes) expect(write).toThrow(AttemptTakenError);
    sleeper.release();
    successor.saveEpisode(episode);
    expect(() => successor.saveEpisode({ ...episode, answer: 'other' })).toThrow(AttemptTakenError);
    successor.release();
    expect(successor.episode()).toEqual(episode);
  });
});
