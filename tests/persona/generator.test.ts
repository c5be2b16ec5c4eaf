import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { spellsOut } from '../../data/authoring/personas/year.ts';
import { loadPersonaDataset, requireTwins } from '../../data/tasks/persona2web/dataset.ts';
import { readHistory, readProfile } from '../../data/tasks/history.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { ego2web, scratch, type Env, type Result } from '../support/commands.ts';
import { startProvider, type Provider } from '../support/provider/index.ts';
import { authorReply, PREFERENCES } from './support.ts';

const [whole, resumed] = [scratch(), scratch()];
const PRICES = JSON.stringify({ [DEFAULT_MODELS.openai]: { input: 1000, output: 1000 } });
let provider: Provider;
let results: Record<'whole' | 'capped' | 'resumed', Result & { calls: number }>;

async function generate(out: string, env: Env = {}, ...flags: string[]) {
  const before = provider.calls.length;
  const args = [
    'personas',
    '--out',
    out,
    '--model',
    DEFAULT_MODELS.openai,
    '--users',
    '2',
    '--areas',
    '2',
    '--records',
    '200',
  ];
  const result = await ego2web([...args, ...flags], {
    env: { ...provider.envFor.openai, EGO2WEB_PRICES: PRICES, ...env },
  });
  return { ...result, calls: provider.calls.length - before };
}

beforeAll(async () => {
  provider = await startProvider({ reply: authorReply });
  results = {
    whole: await generate(whole),
    capped: await generate(resumed, { EGO2WEB_MAX_USD: '8' }),
    resumed: await generate(resumed),
  };
});
afterAll(() => provider.close());

test('writes three levels that hide what they should, and ask only for what the history shows', () => {
  expect(results.whole.code, results.whole.output).toBe(0);
  const { tasks } = loadPersonaDataset(whole);
  expect(tasks).toHaveLength(12);
  expect(() => requireTwins(tasks)).not.toThrow();
  expect(tasks.slice(0, 3)).toMatchObject([
    { instruction: 'Find chinos, with my usual waist and inseam.', persona: { level: 2, preferences: ['32x32'] } },
    { instruction: 'Find chinos, with waist and inseam 32x32.', unverified: true },
    { instruction: 'At kestrel.example, find chinos, with waist and inseam 32x32.' },
  ]);
});

test('a history fills a year in order, a tenth of it is noise, and none of it spells a preference out', () => {
  const dataset = loadPersonaDataset(whole);
  const { records } = readHistory(dataset.historyOf(dataset.tasks[0]!)!);
  const times = records.map(({ timestamp }) => timestamp);
  expect(records).toHaveLength(200);
  expect(times).toEqual(times.toSorted());
  expect(new Set(times.map((time) => time.slice(0, 7))).size).toBe(12);
  expect(records.filter(({ object }) => object.startsWith('Noise'))).toHaveLength(20);
  expect(JSON.stringify(records)).not.toContain('32x32');
  expect(results.whole.output).toMatch(/200 records \(20 noise\); [1-9]\d* dropped for spelling/);
  expect(readProfile(dataset.historyOf(dataset.tasks[0]!)!)?.join()).toContain('32x32');
});

test('stops at the cap, and then resumes to the same files without paying for any reply twice', () => {
  expect(results.capped).toMatchObject({ code: 1, output: expect.stringMatching(/cap of \$8[^]*carries on/) });
  expect(results.capped.calls).toBeGreaterThan(1);
  expect(results.capped.calls + results.resumed.calls).toBe(results.whole.calls);
  const history = (dir: string) => readFileSync(path.join(dir, 'histories/User_002.json'), 'utf8');
  expect(history(resumed)).toBe(history(whole));
});

test("writes over neither another recipe's users nor somebody's files", async () => {
  const [reseeded, taken] = await Promise.all([
    generate(whole, {}, '--seed', '2'),
    generate(scratch({ 'notes.txt': '' })),
  ]);
  expect(reseeded).toMatchObject({ code: 1, calls: 0, output: expect.stringContaining('--seed 1') });
  expect(taken).toMatchObject({ code: 1, output: expect.stringContaining('is in use') });
});

test.each([
  ['Green jackets in OLIVE', true],
  ['Review: I always buy these', true],
  ['My go-to chinos', true],
  ['Slim chinos, W32 L32, sage', false],
  ['Green tea', false],
])('%s spells a preference out: %s', (object, expected) => {
  expect(spellsOut(object, { preferences: PREFERENCES })).toBe(expected);
});

test('--model auto is the first provider that is set up', async () => {
  const { code, output } = await generate(scratch(), {}, '--model', 'auto', '--users', '1');
  expect(code, output).toBe(0);
  expect(output).toMatch(/Writing 1 user with (gemini|openai)\//);
});
