import fs from 'node:fs';
import { expect, it, vi } from 'vitest';
import { rememberIn } from '../../util/cache.ts';
import { listFolder } from '../../util/files.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { createModel } from '../../models/providers.ts';
import { scratch } from '../support/commands.ts';
import { inTurn, saying, useProvider, videoPart } from './support.ts';

/** Each call is made as another worker would: the two share only a folder. */
function workers() {
  const dir = scratch();
  const show = (...videos: ReturnType<typeof videoPart>[]) =>
    createModel(DEFAULT_MODELS.gemini, { remember: rememberIn(dir) }).generate(saying(...videos));
  return { dir, show };
}

it('uploads a video of several chunks once for all workers, and uses it only when it is ready', async () => {
  const provider = await useProvider();
  const [{ dir, show }, bytes] = [workers(), Buffer.alloc(9 * 2 ** 20, 'video')];
  const video = videoPart(bytes);
  await Promise.all([show(video), show(video), show(video)]);
  expect([provider.uploads.length, provider.rejected]).toEqual([1, []]);
  expect(provider.calls.map(({ videos }) => videos[0]!.equals(bytes))).toEqual([true, true, true]);
  expect(
    listFolder(dir)
      .map((file) => fs.readFileSync(file, 'utf8'))
      .join(),
  ).not.toContain(provider.env.GEMINI_API_KEY);
});

it('uploads once without a shared folder too, and not again after a rate limit', async () => {
  const provider = await useProvider(inTurn({ error: 'rate-limit' }));
  const [model, video] = [createModel(DEFAULT_MODELS.gemini), videoPart()];
  await Promise.all([model.generate(saying(video)), model.generate(saying(video))]);
  expect(provider.uploads).toHaveLength(1);
});

it('uploads again only the file that is gone', async () => {
  const provider = await useProvider();
  const [{ show }, videos] = [workers(), [videoPart('kept', 'a'), videoPart('lost', 'b')]];
  await show(...videos);
  provider.uploads[1]!.expiresAt = 0;
  await show(...videos);
  await show(...videos);
  expect(provider.uploads.map(({ data }) => String(data))).toEqual(['kept', 'lost', 'lost']);
});

it('uploads again just before a file expires, without first being refused', async () => {
  const provider = await useProvider();
  const [{ show }, video] = [workers(), videoPart()];
  await show(video);
  vi.useFakeTimers({ toFake: ['Date'], now: provider.uploads[0]!.expiresAt - 60_000 });
  await show(video).finally(() => vi.useRealTimers());
  expect([provider.uploads.length, provider.rejected]).toEqual([2, []]);
});

it('keeps uploads apart by key and by address', async () => {
  const keys = ['first-key-0123', 'second-key-0123'];
  const [{ show }, video, provider] = [workers(), videoPart(), await useProvider({ keys })];
  for (const key of [...keys, ...keys]) {
    vi.stubEnv('GEMINI_API_KEY', key);
    await show(video);
  }
  const other = await useProvider({ keys });
  await show(video);
  expect([provider.uploads.length, other.uploads.length, provider.rejected, other.rejected]).toEqual([2, 1, [], []]);
});

it('names a video that Gemini cannot process, without stopping the run', async () => {
  const provider = await useProvider();
  const video = videoPart();
  const onWait = () => provider.uploads.forEach((file) => (file.state = 'FAILED'));
  await expect(createModel(DEFAULT_MODELS.gemini).generate({ ...saying(video), onWait })).rejects.toMatchObject({
    name: 'ModelError',
    message: expect.stringContaining(`could not process ${video.path}`),
  });
});
