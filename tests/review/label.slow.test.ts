import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import { readLabels } from '../../data/run/labels/store.ts';
import { saveEvidence } from '../../data/run/evidence.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { openVideo } from '../../data/video/video.ts';
import { frozenFiles } from '../formats/frozen.ts';
import { label, resultsOf } from '../reports/support.ts';
import { ego2web, readJson, scratch } from '../support/commands.ts';
import { expectPage, useReviewPages } from '../support/reviewPage.ts';
import { makeRun, makeTask } from '../support/runs.ts';

const HOSTILE = '=cmd() | <script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">';
const open = useReviewPages();
process.env.EGO2WEB_CACHE = scratch();

test('from the first label to the agreement table, by keyboard', async () => {
  const truths = [true, true, false, false];
  const run = makeRun(
    (['passed', 'failed', 'failed', 'failed'] as const).map((outcome, id) => ({
      outcome,
      task: { instruction: `${HOSTILE} ${truths[id] ? 'right' : 'wrong'} ${id}` },
      episode: { answer: HOSTILE },
    })),
  );
  const { page, press, write, errors, stop } = await open(['label', run.dir, '--as', 'first']);
  for (const next of ['Episode 2', 'Episode 3', 'Episode 4', 'Done']) {
    const instruction = await page.locator('.instruction').textContent();
    expect(instruction).toContain(HOSTILE);
    await expectPage(page.locator('.answer')).toHaveText(HOSTILE);
    await write('n', `${HOSTILE} says f and s`);
    await press(instruction!.includes('right') ? 's' : 'f', next);
  }
  await expectPage(page.locator('main')).toContainText('Success: 2 · Failure: 2');
  await press('k', 'Episode 4');
  await expectPage(page.getByLabel('Note')).toHaveValue(`${HOSTILE} says f and s`);
  expect([await page.evaluate('window.hacked'), errors]).toEqual([undefined, []]);
  expect(await stop()).toMatchObject({ code: 0, output: expect.stringContaining('labelled: 4 of 4') });

  await ego2web(['report', run.dir, '--no-allure']);
  const { agreement } = readJson(run.dir, 'summary.json').agents.agent;
  expect(agreement).toMatchObject({ n: 4, rate: 0.75, kappa: 0.5, tp: 1, fp: 0, fn: 1, tn: 2 });
  expect(readFileSync(run.path('results.csv'), 'utf8')).not.toMatch(/(^|,)"?=cmd/m);
  await page.goto(pathToFileURL(run.path('report.html')).href);
  await expectPage(page.locator('table', { hasText: /kappa/i }).first()).toContainText('75.0');
  expect(await page.evaluate('window.hacked')).toBeUndefined();
});

test('the clue plays, the steps turn, and undo, a reload and a held key lose or invent nothing', async () => {
  const run = makeRun(['passed', 'failed', 'unjudged'], { steps: 3 });
  const sample = loadDataset(SAMPLE_PATH);
  const video = await openVideo(videoOf(sample, sample.tasks[0]!));
  for (const id of [0, 1, 2]) await saveEvidence(run, makeTask(id), video);
  const { page, heading, press, ready, write } = await open(['label', run.dir, '--as', 'first']);
  const labels = () => readLabels([run]).map(({ success, note, source }) => [success, note, source]);

  await page.waitForFunction(() => document.querySelector('video')!.currentTime > 0);
  expect(await page.locator('video').evaluate((clip: HTMLVideoElement) => Math.round(clip.duration))).toBe(2);
  await expectPage(page.locator('.address')).toContainText('Page 2');
  await press('ArrowLeft');
  await expectPage(page.locator('.address')).toContainText('Page 1');
  await expectPage(page.locator('.shot img')).toHaveJSProperty('naturalWidth', 1);

  await write('n', 'close call');
  await press('j', 'Episode 2');
  await press('k', 'Episode 1');
  await press('s', 'Episode 2');
  await press('k', 'Episode 1');
  await press('f', 'Episode 2');
  expect(labels()).toEqual([[false, 'close call', 'random-order']]);
  await press('u', 'Episode 1');
  expect(labels()).toEqual([[true, 'close call', 'random-order']]);
  await press('u');
  await expectPage(page.locator('header')).toContainText('0 of 3');
  await expectPage(page.getByLabel('Note')).toHaveValue('close call');
  expect(labels()).toEqual([]);

  await page.keyboard.down('s');
  await expectPage(heading).toHaveText('Episode 2');
  await ready();
  await page.keyboard.down('s');
  await page.keyboard.up('s');
  await press('j', 'Episode 3');
  await page.reload();
  await expectPage(heading).toHaveText('Episode 2');
  expect(labels()).toHaveLength(1);
});

test('a failed save is shown, keeps the note and can be tried again', async () => {
  const run = makeRun(['passed', 'failed']);
  const { page, heading, press, write, stop } = await open(['label', run.dir, '--as', 'first']);
  writeFileSync(run.path('labels'), 'a file where the folder belongs');
  await write('n', 'worth keeping');
  await press('s');
  await expectPage(page.getByRole('alert')).toContainText('Not saved: episode 1');
  await expectPage(page.getByRole('alert')).not.toContainText(run.dir);
  await expectPage(heading).toHaveText('Episode 1');

  rmSync(run.path('labels'));
  await press('s', 'Episode 2');
  await expectPage(page.getByRole('alert')).toBeHidden();
  expect(readLabels([run])).toMatchObject([{ success: true, note: 'worth keeping' }]);

  await stop();
  await press('f');
  await expectPage(page.getByRole('alert')).toContainText('Not saved: episode 2. The server does not answer');
});

test('a persona episode shows the twin and the searches, and takes grades that fit its label', async () => {
  const persona = { user: 'u1', level: 2 as const, explicitInstruction: 'At Marketlark, find decaf tea.' };
  const retrievals = [{ afterStep: 0, query: 'tea', method: 'keyword', records: ['purchase | decaf chai'] }];
  const run = makeRun([{ outcome: 'passed', task: { persona, video: undefined }, episode: { retrievals } }]);
  const { page, press } = await open(['label', run.dir, '--as', 'first']);
  await expectPage(page.locator('.details')).toContainText(/find decaf tea.*purchase \| decaf chai/);
  await press('3 2 3 s');
  await expectPage(page.getByRole('alert')).toContainText('Success needs Fully');
  await press('f', 'Done');
  expect(readLabels([run])).toMatchObject([{ success: false, scores: { website: 1, preference: 0.5, intent: 1 } }]);

  await press('k', 'Episode 1');
  await press('Backspace');
  await page.getByRole('group', { name: 'Preference' }).getByText('Partly').click();
  await press('f', 'Done');
  expect(readLabels([run])[0]!.scores).toEqual({ intent: 1 });
});

test('an episode with a video and a history shows its searches beside the clue, and asks for no grades', async () => {
  const retrievals = [
    { afterStep: 0, query: 'size, asks Zebra', method: 'keyword', records: ['purchase | tea, 250 g'] },
  ];
  const run = makeRun([{ outcome: 'passed', episode: { retrievals } }], { project: 'zebra' });
  const sample = loadDataset(SAMPLE_PATH);
  await saveEvidence(run, makeTask(0), await openVideo(videoOf(sample, sample.tasks[0]!)));
  const { page, press } = await open(['label', run.dir, '--as', 'first']);
  await expectPage(page.locator('section:has(video) + section')).toContainText(
    /size, asks \[name hidden\].*purchase \| tea, 250 g/,
  );
  await expectPage(page.locator('.rating')).toHaveCount(0);
  await press('s', 'Done');

  await ego2web(['report', run.dir, '--no-allure']);
  await page.goto(pathToFileURL(run.path('report.html')).href);
  await page.getByRole('link', { name: '#0' }).click();
  const searches = page.getByRole('dialog').locator('.card:has(video) + .card');
  await searches.getByText('size, asks Zebra').click();
  await expectPage(searches.getByText('purchase | tea, 250 g')).toBeVisible();
});

test('a key that is pressed twice, or held on a remote desktop, labels one episode, also on a Russian layout', async () => {
  const run = makeRun(['passed', 'failed', 'failed']);
  const { page, heading, press } = await open(['label', run.dir, '--as', 'first']);
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  await press('s');
  await expectPage(heading).toHaveText('Episode 2');
  for (const key of 'sfssss') {
    await page.clock.runFor(200);
    await press(key);
  }
  await page.clock.runFor(600);
  await page.dispatchEvent('body', 'keydown', { key: 'а', code: 'KeyF' });
  await expectPage(page.getByRole('status')).toHaveText('Saved episode 2: Failure');
  await expectPage(heading).toHaveText('Episode 3');
  expect(readLabels([run])).toHaveLength(2);
});

test('an old tab saves nothing under another name, and carries on when its own server is back', async () => {
  const run = makeRun(['passed', 'failed']);
  const tab = await open(['label', run.dir, '--as', 'first']);
  const restart = (name: string) => open(['label', run.dir, '--as', name, '--port', new URL(tab.url).port]);
  await tab.stop();
  const second = await restart('second');
  await tab.write('n', 'mine');
  await tab.press('s');
  await expectPage(tab.alert).toContainText(/Not saved.*another person.*Reload the page.$/);
  expect(readLabels([run])).toEqual([]);
  await second.stop();

  const again = await restart('First');
  await tab.press('s', 'Episode 2');
  // The other tab still shows the episode without a label.
  await again.press('f');
  await expectPage(again.alert).toContainText('changed somewhere else');
  await expectPage(again.page.getByLabel('Note')).toHaveValue('mine');
  await expectPage(again.page.locator('button.yes')).toHaveAttribute('aria-pressed', 'true');
  expect(readLabels([run])).toMatchObject([{ success: true, note: 'mine' }]);
});

test('the report names a damaged label file and a conflict, and the page lets the person settle it', async () => {
  const run = makeRun(['passed']);
  const copy = new RunFolder(scratch());
  cpSync(run.dir, copy.dir, { recursive: true });
  label(run, [false]);
  label(run, [true]);
  label(copy, [false]);
  label(run, [false], { annotator: 'second' });
  cpSync(copy.path('labels'), run.path('labels'), { recursive: true });
  writeFileSync(run.path('labels', 'torn.json'), '{"formatVersion":1,"entr');
  const report = async () => (await ego2web(['report', run.dir, '--no-allure'])).output.replace(/\s+/g, ' ');
  const warnings = /labels\/torn.json is damaged.*Conflict: first labelled agent #0/s;
  expect(await report()).toMatch(warnings);
  expect(readFileSync(run.path('summary.md'), 'utf8')).toMatch(warnings);

  const { page, press, stop } = await open(['label', run.dir, '--as', 'first']);
  await expectPage(page.locator('.notice')).toContainText('differently in two copies');
  await press('s', 'Done');
  const { output } = await stop();
  expect(output).toContain('torn.json is damaged');
  // With one label, a tie would tell this person what the other one said.
  expect(output).not.toMatch(/\btied?\b/i);
  await page.goto(pathToFileURL(run.path('report.html')).href);
  await expectPage(page.locator('body')).toContainText(warnings);
  expect(await report()).not.toContain('Conflict');
});

test('in a small window the answer is in sight, page text can be read, and the screenshot zooms and pans', async () => {
  const sample = loadDataset(SAMPLE_PATH);
  const screenshot = Buffer.from(
    Object.entries(frozenFiles('finished')).find(([file]) => file.endsWith('step-000.jpg'))![1],
  );
  const instruction = 'On Amazon, find the drink that I take from the top shelf of the fridge, and report its price. ';
  const run = makeRun([{ outcome: 'passed', task: { instruction: instruction.repeat(2) } }], { screenshot });
  const attempt = run.attempt('agent', makeTask(0, { instruction: instruction.repeat(2) }));
  const episode = attempt.episode()!;
  episode.steps[0]!.screenText = 'Oat drink, one litre. It costs $12 today.';
  episode.steps[1]!.readText = `${HOSTILE}\n${'A line of the product page.\n'.repeat(80)}The last line.`;
  writeFileSync(`${attempt.dir}/episode.json`, JSON.stringify(episode));
  await saveEvidence(run, episode.task, await openVideo(videoOf(sample, sample.tasks[0]!)));
  const { page, press, errors } = await open(['label', run.dir, '--as', 'first']);
  await expectPage(page.locator('.answer')).toBeInViewport({ ratio: 1 });
  await expectPage(page.locator('video')).toBeInViewport({ ratio: 0.5 });

  await press('t');
  const text = page.locator('.page-text');
  await expectPage(text.locator('strong')).toHaveText([
    'The last screen, at step 1',
    'Read at step 1',
    'On screen at step 0 (a passage)',
  ]);
  await expectPage(text.getByText('The last screen')).toBeInViewport({ ratio: 1 });
  await expectPage(text).toContainText(HOSTILE);
  await press('PageDown');
  await expectPage.poll(() => text.evaluate((pane) => pane.scrollTop)).toBeGreaterThan(0);
  await press('t');

  const image = page.locator('.shot img');
  const small = (await image.boundingBox())!;
  const [x, y] = [small.x + small.width * 0.7, small.y + small.height * 0.6];
  await page.mouse.click(x, y);
  const large = (await image.boundingBox())!;
  expect(large.width).toBeGreaterThan(small.width * 1.5);
  expect((x - large.x) / large.width).toBeCloseTo(0.7, 1);
  expect((y - large.y) / large.height).toBeCloseTo(0.6, 1);
  await press('ArrowLeft ArrowUp');
  const panned = (await image.boundingBox())!;
  expect([panned.x > large.x, panned.y > large.y]).toEqual([true, true]);
  await press('z ArrowLeft');
  await expectPage(page.locator('.address')).toContainText('Page 0');
  expect([await page.evaluate('window.hacked'), errors]).toEqual([undefined, []]);
});

test('however slow a save is, keys decide nothing unseen, and a note that is begun during it is kept', async () => {
  const run = makeRun(['passed', 'failed', 'failed']);
  const { page, heading, press, ready } = await open(['label', run.dir, '--as', 'first']);
  await page.route('**/decisions/**', (route) => setTimeout(() => void route.continue(), 600));
  await press('s n');
  await expectPage(page.getByRole('status')).toContainText('Saving');
  await page.keyboard.type('cart is empty, so it fails', { delay: 70 });
  await expectPage(page.getByLabel('Note')).toHaveValue('cart is empty, so it fails');
  expect([await heading.textContent(), readLabels([run]).length]).toEqual(['Episode 1', 1]);

  // This time the words are typed into no field, across the arrival of the next episode.
  await press('Enter f');
  await page.keyboard.type('the cart is as it starts', { delay: 90 });
  await ready();
  expect([await heading.textContent(), readLabels([run])]).toMatchObject([
    'Episode 2',
    [{ success: false, note: 'cart is empty, so it fails' }],
  ]);
});

test('a save whose reply is lost is saved, and an episode that has gone is passed over', async () => {
  const run = makeRun(
    ['passed', 'failed', 'failed'].map((outcome) => ({
      outcome,
      episode: { answer: null, lastPageText: 'The cart is empty.' },
    })) as never,
  );
  const { page, alert, press, write } = await open(['label', run.dir, '--as', 'first']);
  await expectPage(page.locator('.page-text')).toContainText('The cart is empty.');
  const loseReplies = (times: number) =>
    page.route('**/decisions/**', (route) => route.fetch().then(() => route.abort()), { times });
  await loseReplies(1);
  await press('s', 'Episode 2');
  await loseReplies(2);
  await press('s');
  await expectPage(alert).toContainText('does not answer');
  await write('n', 'On second thought');
  for (const { attempt, episode } of resultsOf(run))
    if (!readLabels([run]).some(({ episodeId }) => episodeId === episode!.id)) rmSync(attempt.dir, { recursive: true });
  await press('f', 'Done');
  await expectPage(page.locator('main')).toContainText('2 of 3 labelled');
  await expectPage(alert).toContainText('Passed over episode 3');
  expect(readLabels([run]).filter(({ success }) => !success)).toMatchObject([{ note: 'On second thought' }]);
});
