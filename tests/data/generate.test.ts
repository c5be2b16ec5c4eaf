import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readDrafts } from '../../data/authoring/drafts.ts';
import type { NewReview } from '../../data/authoring/records.ts';
import { saveReview } from '../../data/authoring/reviews.ts';
import { loadDataset } from '../../data/tasks/dataset/index.ts';
import { authoringReply, WRITTEN_TASKS } from '../support/authoringReplies.ts';
import { ego2web, readJson, scratch, type Env, type Result } from '../support/commands.ts';
import { startProvider } from '../support/provider/index.ts';
import { clockVideo, runFfmpeg } from './videos.ts';

type Provider = Awaited<ReturnType<typeof startProvider>>;

const models = ['qwen3-vl'];
const PHONE = fs.readFileSync(clockVideo('phone.mov', '-metadata', 'location=+48.8577+002.2950/'));
const DARK = fs.readFileSync(clockVideo('dark.mp4', '-t', '3'));

function generate(provider: Provider, cwd: string, args: string[] = [], env: Env = {}) {
  const all = { ...provider.env, EGO2WEB_MODEL: 'local/qwen3-vl', EGO2WEB_CACHE: path.join(cwd, 'cache'), ...env };
  return ego2web(['generate', 'footage', '--out', 'tasks', ...args], { cwd, env: all });
}

async function providerFor(reply: NonNullable<Parameters<typeof startProvider>[0]>['reply']) {
  const provider = await startProvider({ reply, models });
  onTestFinished(() => provider.close());
  return provider;
}

describe('a folder of footage', () => {
  const cwd = scratch({
    'footage/My trip/IMG 0001.MOV': PHONE,
    'footage/same again.mov': PHONE,
    'footage/dark.mp4': DARK,
    'footage/cut.mp4': DARK.subarray(0, 900),
    'footage/notes.txt': 'not a video',
  });
  const out = path.join(cwd, 'tasks');
  let provider: Provider;
  let result: Result;
  let beforeFirstCall: string | undefined;

  beforeAll(async () => {
    provider = await startProvider({
      models,
      reply(call) {
        beforeFirstCall ??= running.outputSoFar();
        const isDark = call.text.includes('a video that ends at 00:03');
        return isDark ? { json: { unsuitable: 'It is too \u001B[31mdark.', tasks: [] } } : authoringReply(call);
      },
    });
    const running = generate(provider, cwd);
    result = await running;
    return () => provider.close();
  });

  test('is announced before any of it is sent', () => {
    expect(beforeFirstCall).toMatch(
      /footage of 2 videos \(00:13\) will be sent as frames to local\/qwen3-vl at 127.0.0.1/,
    );
  });

  test('gives each video its own result, whatever happens to the others', () => {
    expect(result.output).toMatch(/failed +footage\/cut.mp4 is truncated/);
    expect(result.output).toMatch(/unsuitable +footage\/dark.mp4: It is too +\[31mdark/);
    expect(result.output).toMatch(/drafted +footage\/My trip\/IMG 0001.MOV: kept 2 of 3/);
    expect(result.code).toBe(1);
    expect(provider.rejected).toEqual([]);
  });

  test('is captioned every five seconds, and the tasks are written from those captions', () => {
    const captions = provider.calls.filter(({ properties }) => properties.includes('scene'));
    expect(captions.map(({ images }) => images.length)).toEqual([3, 3, 3]);
    const prompts = provider.calls.filter(({ properties }) => properties.includes('tasks')).map(({ text }) => text);
    expect(prompts).toContainEqual(expect.stringMatching(/\[00:05-00:10\] I slice.*brand: Horizon[^]*Sites: Amazon/));
  });

  test('keeps rejected drafts with the reason, and only footage that has drafts, without its location', () => {
    const drafts = readDrafts(out);
    expect(drafts.map(({ rejection }) => rejection?.reason)).toEqual([
      undefined,
      undefined,
      'the instruction gives away "bamboo"',
    ]);
    expect(fs.readdirSync(path.join(out, 'ego2web_video'))).toEqual([expect.stringMatching(/^img-0001-\w{8}\.mp4$/)]);
    expect(runFfmpeg('-i', drafts[0]!.videoPath, '-f', 'ffmetadata', '-').toString()).not.toContain('48.857');
  });

  test('runs unverified only when asked to', () => {
    expect(() => loadDataset(out, { unverified: false })).toThrow(/only unverified drafts \(2\).*EGO2WEB_UNVERIFIED=1/);
    expect(loadDataset(out, { unverified: true }).tasks).toMatchObject([
      { id: '0', sites: ['walmart'], unverified: true },
      { id: '1', sites: ['wikipedia'], unverified: true },
    ]);
  });

  test('costs nothing the second time, even with an empty cache and other options', async () => {
    const paid = provider.calls.length;
    const { output } = await generate(provider, cwd, ['--tasks', '5'], { EGO2WEB_CACHE: scratch() });
    expect(output).toMatch(/kept 2 of 3 \(earlier, with other models or options/);
    expect(provider.calls).toHaveLength(paid);
  });

  test('publishes what a person accepts, keeps their edits to the file, and takes back what they undo', async () => {
    const dir = scratch();
    fs.cpSync(out, dir, { recursive: true });
    const review: NewReview = {
      decision: 'accepted',
      reviewer: 'first reviewer',
      instruction: 'On eBay, find the board that I use.',
      domain: 'E-Commerce',
      clues: [{ start: 1.5, end: 4 }],
      ratings: { visualGrounding: 5 },
    };
    await expect(saveReview(dir, 2, () => ({ ...review, clues: [{ start: 9, end: 20 }] }))).rejects.toThrow(
      /not within the video/,
    );
    await saveReview(dir, 2, () => review);
    const [row] = readJson(dir, 'ego2web.json');
    expect(row).toMatchObject({
      id: 2,
      visual_clues: ['00:01.5-00:04'],
      sites: ['ebay'],
      verified_by: 'first reviewer',
    });
    expect(row.drafted_by).toEqual({ profile: 'local/qwen3-vl', write: 'local/qwen3-vl' });

    const byHand = [
      { ...row, id: 'mine' },
      { ...row, excluded: 'sold out' },
    ];
    fs.writeFileSync(path.join(dir, 'ego2web.json'), JSON.stringify(byHand));
    await saveReview(dir, 0, () => ({ ...review, decision: 'rejected' }));
    expect(readJson(dir, 'ego2web.json')).toEqual(byHand);
    await saveReview(dir, 2, () => null);
    expect(loadDataset(dir, { unverified: true }).tasks.map(({ id }) => id)).toEqual(['mine', '1']);
  });
});

test('a run stopped by its cap resumes without repeating a call', async () => {
  const provider = await providerFor((call) => ({
    ...authoringReply(call)!,
    usage: { inputTokens: 1e6, outputTokens: 0 },
  }));
  const cwd = scratch({ 'footage/a.mov': PHONE });
  const capped = (usd: string) =>
    generate(provider, cwd, ['--concurrency', '1'], {
      EGO2WEB_MAX_USD: usd,
      EGO2WEB_PRICES: '{"local/*":{"input":1,"output":1}}',
    });
  expect(await capped('4')).toMatchObject({ code: 1, output: expect.stringContaining('Raise EGO2WEB_MAX_USD') });
  expect(provider.calls).toHaveLength(4);
  expect(await capped('20')).toMatchObject({ code: 0, output: expect.stringContaining('$9.00 for 9 model calls') });
  expect(new Set(provider.calls.map(({ text }) => text)).size).toBe(9);
});

test('a long recording becomes clips of three minutes at most, and one that fails is tried again alone', async () => {
  const cwd = scratch({ 'footage/walk.mp4': '' });
  runFfmpeg(
    '-f',
    'lavfi',
    '-i',
    'testsrc=s=64x48:r=1:d=400',
    '-pix_fmt',
    'yuv420p',
    path.join(cwd, 'footage/walk.mp4'),
  );
  let isDown = true;
  const provider = await providerFor((call) => {
    if (isDown && call.text.includes('ends at 02:14')) return { error: { status: 500 } };
    const reply = authoringReply(call, WRITTEN_TASKS.slice(0, 1));
    // The model skips the first window, which is then captioned from frames.
    return reply && 'captions' in reply.json ? { json: { captions: reply.json.captions!.slice(1) } } : reply;
  });
  const env = { EGO2WEB_MODEL_RETRIES: '0', EGO2WEB_CAPTION_MODEL: 'gemini/gemini-3.8-flash' };
  const first = await generate(provider, cwd, [], env);
  expect(first).toMatchObject({ code: 1, output: expect.stringMatching(/failed +footage\/walk.mp4, part 2 of 3/) });
  isDown = false;
  expect((await generate(provider, cwd, [], env)).code).toBe(0);

  const drafts = readDrafts(path.join(cwd, 'tasks'));
  expect(drafts.map(({ seconds }) => seconds)).toEqual([133, 133, 134]);
  expect(drafts.map(({ rejection }) => rejection?.rule)).toEqual([undefined, 'duplicate', 'duplicate']);
  const asked = (property: string) => provider.calls.filter(({ properties }) => properties.includes(property));
  expect(asked('captions').map(({ videos }) => videos.length)).toEqual([1, 1, 1]);
  expect(asked('scene')).toHaveLength(3);
  expect(
    provider.calls.filter(({ api, images, videos }) => api !== 'gemini' && images.length + videos.length > 0),
  ).toEqual([]);
});
