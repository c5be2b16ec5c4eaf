import fs, { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addVideoDrafts, readDrafts, writeDataset } from '../../data/authoring/drafts.ts';
import type { StoredDraft } from '../../data/authoring/records.ts';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import { videoFile } from '../../data/tasks/dataset/fileNames.ts';
import { verifyBackend } from '../../review/verify/backend.ts';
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

const tasksIn = (dir: string) => readJson(dir, 'ego2web.json');
const editByHand = (dir: string, edit: object) =>
  writeFileSync(path.join(dir, 'ego2web.json'), JSON.stringify([{ ...tasksIn(dir)[0], ...edit }]));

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
  await press('e ControlOrMeta+a Delete Enter a');
  await expectPage(page.getByRole('alert')).toContainText('The instruction is empty');
  await press('r', 'Done');
  expect([await page.evaluate('window.hacked'), errors]).toEqual([undefined, []]);
  expect((await stop()).output).toContain('1 accepted, 1 rejected, 0 not yet reviewed');
  expect(loadDataset(dir).tasks.map(({ id }) => id)).toEqual(['0']);
});

test("screening can be overruled, but one person cannot undo another's review", async () => {
  const dir = await draftedDataset();
  const backend = verifyBackend(dir, { person: 'first', screenedOut: true });
  expect(backend.queue().entries).toHaveLength(3);
  await backend.save('2', { yes: true, form: backend.item('2').drafted });
  await expect(verifyBackend(dir, { person: 'second' }).undo('2')).rejects.toThrow(/by first/);
  expect(readDrafts(dir)[2]?.review).toMatchObject({ decision: 'accepted', reviewer: 'first' });
});

test("a stale save shows the other reviewer's correction or the edit made by hand, and keeps what was typed", async () => {
  const dir = await draftedDataset();
  const { page, alert, press, ready, write } = await open(['verify', dir, '--as', 'second']);
  const instruction = page.getByLabel('Instruction', { exact: true });
  const first = verifyBackend(dir, { person: 'first' });
  for (const key of ['0', '1']) {
    await first.save(key, { yes: true, form: { ...first.item(key).form, instruction: `Corrected ${key}.` } });
  }
  await write('e', 'My own wording.');
  await write('n', 'My note.');
  await press('a');
  await expectPage(alert).toContainText('Not saved: draft 1. It was changed somewhere else');
  await expectPage(instruction).toHaveValue('Corrected 0.');
  await expectPage(page.getByLabel('Note')).toHaveValue('My note.');
  await expectPage(page.locator('.notice')).toHaveText([/accepted by first/, /unsaved instruction: My own wording/]);
  expect(tasksIn(dir)[0]).toMatchObject({ instruction: 'Corrected 0.', verified_by: 'first' });

  const byHand = { instruction: 'Edited by hand.', visual_clues: ['00:02-00:03'], start_url: 'https://shop.example/' };
  editByHand(dir, byHand);
  await ready();
  await press('a');
  await expectPage(instruction).toHaveValue('Edited by hand.');
  await ready();
  await press('a', 'Draft 2');
  await expectPage(instruction).toHaveValue('Corrected 1.');
  expect(tasksIn(dir)[0]).toMatchObject({ ...byHand, verified_by: 'second' });
  await press('u', 'Draft 1');
  expect(tasksIn(dir)[0]).toMatchObject({ ...byHand, verified_by: 'first' });
});

test('after a domain is picked with the mouse, the keys are shortcuts again', async () => {
  const dir = await draftedDataset();
  const { page, press, write } = await open(['verify', dir, '--as', 'first']);
  await page.getByRole('combobox').click();
  await press('ArrowDown Enter');
  await expectPage(page.getByRole('combobox')).toHaveValue('Media Retrieval');
  await press('k ArrowDown 4 l');
  await page.getByRole('combobox').focus();
  await write('e', 'Edited.');
  await press('a', 'Draft 2');
  expect(tasksIn(dir)).toMatchObject([
    { domain: 'Media Retrieval', instruction: 'Edited.', ratings: { webFeasibility: 4 } },
  ]);
});

test('"Not saved" saves nothing, and an old tab saves nothing into another dataset', async () => {
  const [dir, other] = [await draftedDataset(), await draftedDataset()];
  const { page, url, alert, press, stop } = await open(['verify', dir, '--as', 'first']);
  writeFileSync(path.join(dir, 'ego2web.json'), '[{"id": 7,}]');
  for (let time = 0; time < 2; time++) {
    await Promise.all([page.waitForEvent('requestfinished', (request) => request.method() === 'PUT'), press('a')]);
    await expectPage(alert).toContainText(/Not saved: draft 1.*ego2web.json, line 1: not valid JSON/);
  }
  writeFileSync(path.join(dir, 'ego2web.json'), '[]');
  await press('a', 'Draft 2');
  await press('u', 'Draft 1');
  expect([tasksIn(dir), readDrafts(dir)[0]!.review]).toEqual([[], undefined]);

  await stop();
  await open(['verify', other, '--as', 'first', '--port', new URL(url).port]);
  await press('a');
  await expectPage(alert).toContainText('Reload the page');
  expect([tasksIn(dir), tasksIn(other)]).toEqual([[], []]);
});

test.each([1, 2])('a disk that is full at task file %i leaves every file as it was', async (failing) => {
  const dir = await draftedDataset();
  const backend = verifyBackend(dir, { person: 'first' });
  await backend.save('0', { yes: true, form: backend.item('0').form });
  const files = () =>
    ['ego2web.json', 'ego2web.unverified.json', 'authoring/reviews.jsonl'].map((name) =>
      readFileSync(path.join(dir, name), 'utf8'),
    );
  const [before, write] = [files(), fs.writeFileSync];
  let writes = 0;
  const spy = vi.spyOn(fs, 'writeFileSync').mockImplementation((file, content, options) => {
    if (Buffer.isBuffer(content) && ++writes === failing) throw Object.assign(new Error('full'), { code: 'ENOSPC' });
    write(file, content, options);
  });
  onTestFinished(() => spy.mockRestore());
  await expect(backend.save('1', { yes: true, form: backend.item('1').form })).rejects.toThrow('full');
  expect(files()).toEqual(before);
});

test('edits made by hand survive a rejection, and a row that was copied in or lost its date stays', async () => {
  const dir = await draftedDataset();
  const backend = verifyBackend(dir, { person: 'first' });
  const decide = (yes: boolean) => backend.save('0', { yes, form: backend.item('0').form }, backend.item('0').version);
  await decide(true);
  const byHand = { instruction: 'Edited.', sites: ['shop'], excluded: 'sold out' };
  editByHand(dir, { ...byHand, verified_at: undefined });
  const rows = [...tasksIn(dir), ...readJson(dir, 'ego2web.unverified.json')];
  writeFileSync(path.join(dir, 'ego2web.json'), JSON.stringify(rows));
  await writeDataset(dir);
  expect([tasksIn(dir), readJson(dir, 'ego2web.unverified.json')]).toEqual([rows, []]);
  await decide(false);
  expect(tasksIn(dir)).toEqual([rows[1]]);
  await decide(true);
  expect(tasksIn(dir)).toMatchObject([byHand, rows[1]]);
});

test('a review holds only what its own reviewer entered, and a refused save does not bring them back', async () => {
  const dir = await draftedDataset();
  const { page, alert, press, ready } = await open(['verify', dir, '--as', 'second']);
  const first = verifyBackend(dir, { person: 'first' });
  const review = (key: string) =>
    first.save(key, {
      yes: true,
      form: { ...first.item(key).form, ratings: { visualGrounding: 2 }, note: 'Too dark.' },
    });
  await review('0');
  await press('a');
  await expectPage(page.locator('.notice')).toContainText(
    'accepted by first. Their ratings: visual grounding 2. Their note: “Too dark.”',
  );
  await expectPage(page.getByLabel('Note')).toHaveValue('');
  await ready();
  await press('ArrowDown 5 a', 'Draft 2');
  expect(readDrafts(dir)[0]!.review).toMatchObject({ reviewer: 'second' });
  expect([readDrafts(dir)[0]!.review!.note, tasksIn(dir)[0].ratings]).toEqual([undefined, { webFeasibility: 5 }]);

  await review('1');
  await press('r');
  await expectPage(alert).toContainText('changed somewhere else');
  await press('j', 'Done');
  expect(readDrafts(dir)[1]!.review).toMatchObject({ reviewer: 'first', decision: 'accepted' });
});
