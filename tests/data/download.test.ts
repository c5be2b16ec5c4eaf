import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { ego2web, ROOT, scratch } from '../support/commands.ts';
import { startHub } from './hub.ts';
import { clockVideo } from './videos.ts';

const VIDEO = fs.readFileSync(clockVideo('a.mp4'));
const TASKS = Buffer.from(
  JSON.stringify([
    { id: 0, vid: 'a', instruction: 'On eBay, find it.', domain: 'E-Commerce', visual_clues: '0:01-0:02' },
  ]),
);
const LOOSE = { 'ego2web.json': TASKS, 'ego2web_video/a.mp4': VIDEO };

const downloaded = (cwd: string, name = '') => path.join(cwd, 'datasets/ego2web', name);
const videoIn = (cwd: string) => fs.readFileSync(downloaded(cwd, 'ego2web_video/a.mp4'));

/** A zip archive of one stored file. */
function zip(name: string, content: Buffer): Buffer {
  const le = (bytes: number, ...values: number[]) =>
    Buffer.concat(values.map((value) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)));
  const fields = [le(2, 10, 0, 0, 0, 33), le(4, crc32(content), content.length, content.length), le(2, name.length, 0)];
  const entry = Buffer.concat([le(4, 0x04034b50), ...fields, Buffer.from(name), content]);
  const index = Buffer.concat([
    le(4, 0x02014b50),
    le(2, 10),
    ...fields,
    le(2, 0, 0, 0),
    le(4, 0, 0),
    Buffer.from(name),
  ]);
  return Buffer.concat([
    entry,
    index,
    le(4, 0x06054b50),
    le(2, 0, 0, 1, 1),
    le(4, index.length, entry.length),
    le(2, 0),
  ]);
}

test('a killed download is not the dataset, and carries on from the bytes that it has', async () => {
  const hub = await startHub(LOOSE, { token: 'hf_marker' });
  const options = { cwd: scratch(), env: { ...hub.env, HF_TOKEN: 'hf_marker' } };
  const { send } = hub;
  hub.send = (transfer) =>
    transfer.name.endsWith('.mp4') ? transfer.response.write(VIDEO.subarray(0, 1000)) : send(transfer);
  const first = ego2web(['download'], options);
  const blobs = path.join(options.cwd, 'datasets/.ego2web.download/blobs');
  const sizes = () => fs.readdirSync(blobs).map((name) => fs.statSync(path.join(blobs, name)).size);
  await vi.waitFor(() => expect(sizes()).toEqual(expect.arrayContaining([1000, TASKS.length])), 120_000);
  first.kill('SIGINT');
  expect((await first).output).toMatch(/\d of 2 files, [\d.]+ of [\d.]+ MB/);
  expect(fs.existsSync(downloaded(options.cwd))).toBe(false);

  hub.send = send;
  const second = await ego2web(['download'], options);
  expect(second).toMatchObject({
    code: 0,
    output: expect.stringContaining('Checked 1 task and 1 video in datasets/ego2web'),
  });
  expect(hub.transfers.slice(2)).toEqual([{ name: 'ego2web_video/a.mp4', from: 1000 }]);
  expect(videoIn(options.cwd)).toEqual(VIDEO);
  expect(fs.readdirSync(path.join(options.cwd, 'datasets'))).toEqual(['ego2web']);
});

test('a rerun fetches nothing, or only a video that has gone, and keeps edits to the tasks', async () => {
  const hub = await startHub(LOOSE);
  const edited = TASKS.toString().replace('eBay', 'Etsy');
  const cwd = scratch({ 'datasets/ego2web/ego2web.json': edited });
  expect((await ego2web(['download'], { cwd, env: hub.env })).code).toBe(0);
  expect(videoIn(cwd)).toEqual(VIDEO);
  expect(fs.readFileSync(downloaded(cwd, 'ego2web.json'), 'utf8')).toBe(edited);
  hub.transfers.length = 0;
  expect((await ego2web(['download'], { cwd, env: hub.env })).output).toContain('already holds 1 task');
  expect(hub.transfers).toEqual([]);
});

test('a dropped connection, an ignored range and damaged bytes are all made good', async () => {
  const hub = await startHub(LOOSE);
  const { send } = hub;
  const faults: (typeof send)[] = [
    ({ response }) => response.write(VIDEO.subarray(0, 500), () => response.socket?.end()),
    ({ response }) => response.writeHead(200).end(Buffer.from(VIDEO).fill(0, 600, 700)),
  ];
  hub.send = (transfer) => ((transfer.name.endsWith('.mp4') && faults.shift()) || send)(transfer);
  const cwd = scratch();
  expect((await ego2web(['download'], { cwd, env: hub.env })).code).toBe(0);
  expect(faults).toEqual([]);
  expect(videoIn(cwd)).toEqual(VIDEO);
});

test.each([
  ['videos.zip', () => zip('clips/a.mp4', VIDEO)],
  ['data/videos.tar.gz', () => execFileSync('tar', ['-czf', '-', 'a.mp4'], { cwd: scratch({ 'a.mp4': VIDEO }) })],
])('videos in %s end up in the official layout', async (name, archive) => {
  const hub = await startHub({ 'data/ego2web.json': TASKS, [name]: archive() });
  const cwd = scratch();
  expect((await ego2web(['download'], { cwd, env: hub.env })).code).toBe(0);
  expect(fs.readdirSync(downloaded(cwd))).toEqual(['ego2web.json', 'ego2web_video']);
  expect(videoIn(cwd)).toEqual(VIDEO);
});

test.each([
  ['lacks a video', { 'ego2web.json': TASKS }, /cannot be run as it is[^]*a.mp4 is missing/],
  ['names a file outside its folder', { ...LOOSE, '../outside.json': TASKS }, /unsafe path/],
  [
    'has an archive that leaves its folder',
    { ...LOOSE, 'v.zip': zip('../../a.mp4', VIDEO) },
    /v.zip could not be unpacked/,
  ],
])('a dataset that %s is not installed', async (_, files, message) => {
  const cwd = scratch();
  const { code, output } = await ego2web(['download'], { cwd, env: (await startHub(files)).env });
  expect([code, fs.existsSync(downloaded(cwd))]).toEqual([1, false]);
  expect(output).toMatch(message);
});

test('a refused token is named but not shown', async () => {
  const hub = await startHub(LOOSE, { token: 'hf_right' });
  const { code, output } = await ego2web(['download'], { env: { ...hub.env, HF_TOKEN: 'hf_marker' } });
  expect([code, output]).toEqual([1, expect.stringMatching(/refused access.*set HF_TOKEN/)]);
  expect(output).not.toContain('hf_marker');
});

test('Persona2Web is fetched as the hub stores it', async () => {
  const archive = execFileSync('tar', ['-czf', '-', '.'], { cwd: path.join(ROOT, 'data/sample/personas') });
  const hub = await startHub({ 'all.tgz': archive }, { repo: 'yonsei-dli/Persona2Web' });
  const { code, output } = await ego2web(['download', 'persona2web', '--out', 'people'], { env: hub.env });
  expect([code, output]).toEqual([0, expect.stringMatching(/Checked \d+ tasks .* in people. Set PERSONA2WEB_DATA/)]);
});

test("the hub's rate limit is waited out, on a later page of the listing and on a file", async () => {
  const hub = await startHub(LOOSE);
  const opensAt = new Map<string, number>();
  let refusals = 0;
  hub.limit = ({ href }) => {
    if (!/cursor=1|a\.mp4/.test(href)) return undefined;
    if (!opensAt.has(href)) opensAt.set(href, Date.now() + 950);
    return Date.now() < opensAt.get(href)! ? (refusals++, '"pages";r=90;t=280, "api";r=0;t=1') : undefined;
  };
  const cwd = scratch();
  const { code, output } = await ego2web(['download'], { cwd, env: hub.env });
  expect({ code, refusals }, output).toEqual({ code: 0, refusals: 2 });
  expect(output).toContain('The hub is limiting requests. Waiting 1 s');
  expect(videoIn(cwd)).toEqual(VIDEO);
  hub.limit = () => '"api";r=0;t=86400';
  expect((await ego2web(['download'], { env: hub.env })).output).toMatch(/a wait of 86400 s\. Run the command again/);
});

test('an odd clue is named, and does not refuse the download', async () => {
  const rows = ['0:01-0:02', '0:02-0:01', '00:50-00:60'].map((visual_clues, id) => ({
    ...JSON.parse(String(TASKS))[0],
    id,
    visual_clues,
  }));
  const hub = await startHub({ ...LOOSE, 'ego2web.json': Buffer.from(JSON.stringify(rows)) });
  const { code, output } = await ego2web(['download'], { cwd: scratch(), env: hub.env });
  expect(code, output).toBe(0);
  expect(output).toMatch(
    /Checked 3 tasks[^]*task 1: .*before it starts.*whole video[^]*task 2: .*no such time as 00:60/,
  );
});

test('a listing with no task file is refused before anything is fetched, until the user brings one', async () => {
  const hub = await startHub({ 'ego2web_video/a.mp4': VIDEO });
  const [options, send] = [{ cwd: scratch(), env: hub.env }, vi.spyOn(hub, 'send')];
  expect(await ego2web(['download'], options)).toMatchObject({
    code: 1,
    output: expect.stringContaining('lists no task file'),
  });
  expect(send).not.toHaveBeenCalled();
  fs.mkdirSync(downloaded(options.cwd), { recursive: true });
  fs.writeFileSync(downloaded(options.cwd, 'ego2web.json'), TASKS);
  expect(await ego2web(['download'], options)).toMatchObject({ code: 0 });
  expect(videoIn(options.cwd)).toEqual(VIDEO);
});
