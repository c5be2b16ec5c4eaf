import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { loadDataset, requireVideos, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import { formatSpan, parseSpans } from '../../data/tasks/dataset/clues.ts';
import { detectSites } from '../../data/tasks/dataset/sites.ts';
import { readTable } from '../../data/tasks/table/index.ts';
import { scratch } from '../support/commands.ts';

const ROWS = [
  {
    id: 0,
    vid: 'a',
    instruction: 'On Amazon, find the "café" mug; any size.',
    domain: 'E-Commerce',
    visual_clues: '01:05-01:10',
  },
  {
    id: 1,
    vid: 'b',
    instruction: 'Find the shop\non Google Maps.',
    domain: 'Local / Maps',
    visual_clues: '00:00-00:02, 00:03-00:05',
  },
];
const json = (rows: unknown = ROWS) => JSON.stringify(rows, null, 2);
const csv = (options = {}, rows: object[] = ROWS) => stringify(rows, { header: true, ...options });
const edited = (change: object) => [ROWS[0], { ...ROWS[1], ...change }];
const load = (content: string | Buffer, name = 'tasks.csv') =>
  loadDataset(path.join(scratch({ [name]: content }), name));

afterEach(() => vi.unstubAllEnvs());

test('each official row becomes a task, without its video being there', () => {
  const dir = scratch({ 'ego2web.json': json() });
  const dataset = loadDataset(dir);
  expect(dataset).toMatchObject({ size: 2, isSample: false, path: dir });
  expect(dataset.tasks[0]).toEqual({
    id: '0',
    instruction: ROWS[0]!.instruction,
    domain: 'E-Commerce',
    sites: ['amazon'],
    video: { id: 'a', clues: [{ start: 65, end: 70 }] },
  });
  expect(videoOf(dataset, dataset.tasks[1]!)).toBe(path.join(dir, 'ego2web_video', 'b.mp4'));
  expect(load(json(edited({ instruction: 'Find another.' }))).hash).not.toBe(dataset.hash);
  expect(loadDataset(SAMPLE_PATH)).toMatchObject({ name: 'the sample', isSample: true });
});

test('optional columns give the start page, sites and a reason to exclude', () => {
  const extra = { start_url: 'https://example.com/', sites: 'BestBuy; My Shop', excluded: 'sold out' };
  const rows = [
    { ...ROWS[0], ...extra },
    { ...ROWS[1], excluded: 'FALSE' },
  ];
  const [first, second] = load(csv({}, rows)).tasks;
  expect(first).toMatchObject({ startUrl: extra.start_url, sites: ['best-buy', 'my-shop'], excluded: 'sold out' });
  expect(second).not.toHaveProperty('excluded');
});

test.each<[string, string | Buffer]>([
  ['JSON Lines', `${ROWS.map((row) => JSON.stringify(row)).join('\r\n\r\n')}\r\n`],
  ['JSON under one key', json({ tasks: ROWS })],
  ['JSON with a byte-order mark and empty rows', `\uFEFF${json([{}, ...ROWS, null])}`],
  ['string ids, a list of spans', json(edited({ id: '1', visual_clues: ['0:00–0:02', '00:00:03 — 00:00:05'] }))],
  ['another spelling of the domain', json(edited({ domain: 'local & maps ' }))],
  ['no-break spaces', json(edited({ instruction: ROWS[1]!.instruction.replaceAll(' ', '\u00A0') }))],
  ['CSV', csv()],
  ['CSV in a code fence', `\`\`\`csv\n${csv()}\`\`\`\n`],
  ['CSV with CRLF and a byte-order mark', `\uFEFF${csv().replaceAll('\n', '\r\n')}`],
  ['CSV with semicolons, announced', `sep=;\n${csv({ delimiter: ';' })}`],
  ['CSV with a title and empty rows', `My tasks, May,,,\n,,,,\n${csv()},,,,\n\n`],
  ['CSV with a quote in its title', `"Best" tasks\n${csv()}`],
  ['CSV with other header case', csv().replace(/.*/, 'ID, Vid ,INSTRUCTION,Domain,Visual Clues')],
  ['CSV from a data frame', csv({}, edited({ id: '1.0', visual_clues: "['00:00-00:02', '00:03-00:05']" }) as object[])],
  ['tabs in UTF-16', Buffer.from(`\uFEFF${csv({ delimiter: '\t' })}`, 'utf16le')],
  ['Windows-1252 with an en dash', Buffer.from(csv().replace('01:05-', '01:05\x96'), 'latin1')],
])('%s gives the clean result', (_, content) => {
  expect(load(content).tasks).toEqual(load(json()).tasks);
});

test.each<[string, string | Buffer, RegExp]>([
  ['a duplicate id', json(edited({ id: '0' })), /row 2: duplicate id "0", also at .*row 1/],
  ['a vid above the folder', json(edited({ vid: '../../secret' })), /row 2.*vid .* leaves the dataset folder/],
  ['an absolute vid', json(edited({ vid: 'C:\\clips\\a' })), /leaves the dataset folder/],
  [
    'an empty instruction',
    csv({}, edited({ instruction: ' ' }) as object[]),
    /tasks.csv, line 3: instruction is missing/,
  ],
  ['a number for a domain', json(edited({ domain: 12 })), /domain "?12"? must be a name/],
  [
    'a column of clues in another format',
    json([0, 1, 2].map((id) => ({ ...ROWS[0], id, visual_clues: '1.05-1.10' }))),
    /row 3, task 2: visual_clues "1.05-1.10" holds no time. Write a span as/,
  ],
  ['a missing column', csv().replace('visual_clues', 'when'), /there is no column visual_clues/],
  ['a repeated column', csv().replace('domain', 'ID'), /two columns are called "ID"/],
  ['an unquoted comma', `${csv()}2,c,On eBay, find it,Others,0:01-0:02\n`, /line 5: 6 values under 5 columns/],
  ['an open quote', `${csv()}2,c,"On eBay,Others,0:01-0:02\n`, /line 5: a double quote is never closed/],
  [
    'a trailing comma',
    json().replace(/}\n]/, '},\n]'),
    /line 16: not valid JSON \(value expected at column 1\).*no comma before \]/,
  ],
  ['a missing comma', json().replace('"a",', '"a"'), /line 5: not valid JSON/],
  ['a cut-off file', json().slice(0, -40), /ends too early/],
  ['a broken line', `${JSON.stringify(ROWS[0])}\n{"id": 1,\n`, /line 2: not valid JSON/],
  ['no rows', '[]', /holds no tasks/],
  ['a workbook', Buffer.from('PK\x03\x04\x14\0\0\0'), /save it as CSV/],
  ['deep nesting', '['.repeat(1e6), /nested more than 64 levels/],
  ['deep nesting that is valid', '['.repeat(1e5) + ']'.repeat(1e5), /nested more than 64 levels/],
  ['a huge file', Buffer.alloc(33 * 2 ** 20), /33 MB, and the limit is 32 MB/],
  ['a huge instruction', json(edited({ instruction: 'x'.repeat(10_001) })), /limit of 10000 characters/],
])('%s is refused with its cause', (_, content, message) => {
  expect(() => load(content)).toThrow(message);
});

test('any cells survive CSV with any delimiter', () => {
  const cell = fc
    .string({ unit: fc.constantFrom('a', 'é', ' ', ',', ';', '|', '"', '\t', '\n') })
    .map((text) => `x${text}x`);
  const rows = fc.array(fc.record({ id: cell, note: cell }), { minLength: 1, maxLength: 4 });
  const property = fc.property(rows, fc.constantFrom(',', ';', '\t'), (written, delimiter) => {
    const file = path.join(scratch({ 't.csv': csv({ delimiter }, written) }), 't.csv');
    expect(readTable(file, ['id']).map(({ cells }) => cells)).toEqual(written);
  });
  fc.assert(property, { seed: 1 });
});

describe('clue spans', () => {
  test.each([
    ['1:05-1:10', [[65, 70]]],
    ['01:01:05 to 01:01:10.5', [[3665, 3670.5]]],
    ['65-70 s', [[65, 70]]],
    [
      '2 cups (0:05–0:10), the lid at 1:00',
      [
        [5, 10],
        [60, 60],
      ],
    ],
    ['between 01:00 and 01:10', [[60, 70]]],
    ['00:05-00:10: the red cup', [[5, 10]]],
    ['00:05 - the red cup', [[5, 5]]],
  ])('%s is read', (text, spans) => {
    expect(parseSpans(text).map(({ start, end }) => [start, end])).toEqual(spans);
  });

  test.each(['the start', '1.05-1.10', '1:75-1:80', '1:05-10', '5-1:10', '1:05-', '0.045138889'])(
    '%s is refused',
    (text) => {
      expect(() => parseSpans(text)).toThrow(/no time|no such time|half of a span/);
    },
  );

  test('what is written is read back', () => {
    const property = fc.property(fc.nat(99_999), fc.nat(999), (from, length) => {
      const [span] = parseSpans(formatSpan({ start: from / 10, end: (from + length) / 10 }));
      expect(span).toEqual({ start: expect.closeTo(from / 10), end: expect.closeTo((from + length) / 10) });
    });
    fc.assert(property, { seed: 1 });
  });
});

test.each([
  ['Find a YOUTUBE review, then check it on en.wikipedia.org.', ['youtube', 'wikipedia']],
  ['On Amazon, find Nike shoes like the target of my throw, and the apple I eat.', ['amazon']],
  ['Compare prices on target and bestbuy.com, and on the IKEA site.', ['target', 'best-buy', 'ikea']],
  ['Open google.com/maps, then Booking.com and homedepot.com.', ['google-maps', 'booking', 'homedepot']],
  ['Find the best buy among these.', []],
])('the sites of "%s"', (instruction, sites) => {
  expect(detectSites(instruction)).toEqual(sites);
});

test('missing and unreadable videos are named with their row and the remedy, unless excluded', async () => {
  vi.stubEnv('EGO2WEB_CACHE', scratch());
  const rows = [...ROWS, { ...ROWS[0], id: 2, vid: 'c', excluded: 'lost' }];
  const dataset = loadDataset(scratch({ 'ego2web.json': json(rows), 'ego2web_video/b.mp4': 'text' }));
  const { message } = await requireVideos(dataset, dataset.tasks).catch((error) => error);
  expect(message.split('\n')).toEqual([
    expect.stringMatching(/ego2web.json, row 1, task 0: .*a.mp4 is missing/),
    expect.stringMatching(/row 2, task 1: .*b.mp4 is not a video/),
    expect.stringContaining('npx ego2web download'),
  ]);
});

describe("a team's own table", () => {
  test('has domains and columns of its own, which change no task and no hash', () => {
    const own = ['Shopping list', 'Orders'].map((domain, at) => ({ ...ROWS[at], domain }));
    const [plain, more] = [own, own.map((row) => ({ ...row, 'Expected total': '12', difficulty: '' }))].map((rows) =>
      load(csv({}, rows)),
    );
    expect(more!.tasks.map(({ domain }) => domain)).toEqual(['Shopping list', 'Orders']);
    expect(more!.extras!.get('1')).toEqual({ 'Expected total': '12', difficulty: '' });
    expect([more!.tasks, more!.hash]).toEqual([plain!.tasks, plain!.hash]);
  });

  test.each([
    [{ domain: 'E-Comerce' }, 'Did you mean "E-Commerce"?'],
    [{ domain: 'Media Retreival' }, 'Did you mean "Media Retrieval"?'],
    [{ domain: 'Ohters' }, 'Did you mean "Others"?'],
    [{ exclude: 'yes' }, 'Did you mean "excluded"?'],
    [{ isExcluded: true }, 'Did you mean "excluded"?'],
  ])('%o is a slip', (change, words) => {
    expect(() => load(json(edited(change)), 'tasks.json')).toThrow(words);
  });
});
