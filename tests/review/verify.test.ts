import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addVideoDrafts, readDrafts } from '../../data/authoring/drafts.ts';
import type { StoredDraft } from '../../data/authoring/records.ts';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/dataset/index.ts';
import { videoFile } from '../../data/dataset/layout.ts';
import { VerifyBackend } from '../../review/verify/backend.ts';
import { readJson, scratch } from '../support/commands.ts';
import { expectPage, useReviewPages } from '../support/reviewPage.ts';

const HOSTILE = '=cmd() | <script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">';
const open = useReviewPages();

/** Three drafts on a 12-second video, of which screening turned the last down. */
async function draftedDataset() {
  const [dir, sample] = [scratch(), loadDataset(SAMPLE_PATH)];
  cpSync(videoOf(sample, sample.tasks[0]!), videoFile(dir, 'clip'));
  const drafts = [0, 1, 2].map((id): StoredDraft => ({
    id,
    instruction: `On Amazon, find item ${id}.`,
    domain: 'E-Commerce',
    site: 'Amazon',
    target: HOSTILE,
    cues: [{ what: 'colour', value: HOSTILE }],
    clues: [{ start: 4, end: 5 }],
    whyVideo: 'Only the video shows it.',
    difficulty: 'easy',
    rejection: id === 2 ? { rule: 'giveaway', reason: 'It names its cue.' } : undefined,
  }));
  const source = { name: 'My clip.MOV', hash: 'h', start: 0, end: 12 };
  const models = { profile: 'captioner', write: 'writer' };
  await addVideoDrafts(dir, () => ({
    formatVersion: 1,
    vid: 'clip',
    seconds: 12,
    source,
    models,
    settingsHash: 's',
    drafts,
  }));
  return dir;
}

test('a draft is played, edited, rated and accepted by keyboard, and is in the dataset at once', async () => {
  const dir = await draftedDataset();
  const { page, press, write, errors, stop } = await open(['verify', dir, '--as', 'first']);
  const video = page.locator('video');
  await expectPage(page.locator('header')).toContainText('0 of 2');
  await expectPage(page.locator('.details')).toContainText(HOSTILE);
  await page.waitForFunction(
    () => document.querySelector('video')!.paused && document.querySelector('video')!.currentTime >= 5,
  );
  expect(await video.evaluate((clip: HTMLVideoElement) => clip.played.start(0))).toBe(4);

  await write('c', '0:10-0:40');
  await press('a');
  await expectPage(page.getByRole('alert')).toContainText('not within the video');
  await write('c', '0:01 to 0:02, 0:09-0:10');
  await video.evaluate((clip: HTMLVideoElement) => (clip.currentTime = 7.5));
  await press('[ d 5 4 3');
  await write('e', `On YouTube, ${HOSTILE}`);
  await press('a', 'Draft 2');
  expect(readJson(dir, 'ego2web.json')).toMatchObject([
    {
      instruction: `On YouTube, ${HOSTILE}`,
      domain: 'Media Retrieval',
      visual_clues: ['00:01-00:02', '00:07-00:10'],
      ratings: { visualGrounding: 5, webFeasibility: 4, instructionQuality: 3 },
      drafted_by: { profile: 'captioner', write: 'writer' },
      verified_by: 'first',
    },
  ]);

  await press('a', 'Done');
  expect(readJson(dir, 'ego2web.json')).toHaveLength(2);
  await press('u', 'Draft 2');
  expect(readJson(dir, 'ego2web.json')).toHaveLength(1);
  await write('c', 'nowhere');
  await press('r', 'Done');
  expect([await page.evaluate('window.hacked'), errors]).toEqual([undefined, []]);
  expect((await stop()).output).toContain('1 accepted, 1 rejected, 0 not yet reviewed');
  expect(loadDataset(dir).tasks.map(({ id }) => id)).toEqual(['0']);
});

test("screening can be overruled, but one person cannot undo another's review", async () => {
  const dir = await draftedDataset();
  const backend = new VerifyBackend(dir, { person: 'first', screenedOut: true });
  expect(backend.queue().entries).toHaveLength(3);
  await backend.save('2', { yes: true, form: backend.item('2').drafted });
  await expect(new VerifyBackend(dir, { person: 'second' }).undo('2')).rejects.toThrow(/by first/);
  expect(readDrafts(dir)[2]?.review).toMatchObject({ decision: 'accepted', reviewer: 'first' });
});
