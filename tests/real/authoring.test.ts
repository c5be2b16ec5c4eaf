import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readDrafts } from '../../data/authoring/drafts.ts';
import { authoringReply, WRITTEN_TASKS } from '../support/authoringReplies.ts';
import { ego2web, NO_REAL, readJson, REAL, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { expectPage, useReviewPages } from '../support/reviewPage.ts';

const TARGETS = ['zucchini', 'colander', 'whisk', 'ladle', 'tomato', 'kettle', 'grater'];
const ANSWER = { json: { thought: 'Done.', note: null, action: 'answer', ref: null, text: 'Cucurbita pepo' } };

/** Each video gets a sound task with a target of its own, and one that gives its cue away. */
function startModels() {
  const [, sound, giveaway] = WRITTEN_TASKS;
  const targets = [...TARGETS];
  let scenes = 0;
  return startProvider({
    reply: (call) => {
      // Videos with the very same captions would share one remembered reply.
      if (call.properties.includes('scene')) return { json: { scene: `Scene ${scenes++}.`, objects: [] } };
      const tasks = call.properties.includes('unsuitable') ? [{ ...sound, target: targets.shift() }, giveaway] : [];
      return authoringReply(call, tasks) ?? judgeReply(call) ?? ANSWER;
    },
  });
}

describe.skipIf(NO_REAL)('real footage', () => {
  const open = useReviewPages();

  test('goes through generate, review in a browser, a Playwright run and its report', async () => {
    const provider = await startModels();
    onTestFinished(() => provider.close());
    const project = userProject();
    const dir = path.join(project.dir, 'my tasks');
    const footage = [path.join(REAL, 'kitchen', 'ego2web_video'), path.join(REAL, 'video')];
    const env = provider.envFor.openai;
    const generated = await ego2web(['generate', ...footage, '--out', dir], { env });
    expect(generated.code, generated.output).toBe(0);
    const drafts = readDrafts(dir);
    const kept = drafts.filter(({ rejection }) => !rejection);
    expect(new Set(kept.map(({ source }) => source.name)).size).toBe(7);
    expect(drafts.flatMap(({ rejection }) => rejection?.rule ?? [])).toEqual(TARGETS.map(() => 'giveaway'));
    expect(readJson(dir, 'ego2web.json')).toEqual([]);

    // Every video must play, whatever its codec, rotation or frame rate. The last draft is left unreviewed.
    const { page, press, write, errors, stop } = await open(['verify', dir, '--as', 'first']);
    const edited = 'On Wikipedia, open the article for the first thing that I touch.';
    for (const [position, { source }] of kept.entries()) {
      await expectPage(page.locator('.span-editor')).toContainText(source.name);
      await page.waitForFunction(() => {
        const video = document.querySelector('video');
        return video && video.videoWidth > 0 && video.currentTime > 0;
      });
      if (position === 0) await write('e', edited);
      if (position < 6) await press(position === 5 ? '1 1 1 r' : '5 4 5 a', `Draft ${position + 2}`);
    }
    expect(errors).toEqual([]);
    expect((await stop()).output).toContain('5 accepted, 1 rejected, 1 not yet reviewed');
    const drafted_by = { profile: expect.any(String), write: expect.any(String) };
    expect(readJson(dir, 'ego2web.json')[0]).toMatchObject({ instruction: edited, verified_by: 'first', drafted_by });

    const verified = await project.test(['--project=gpt'], { ...env, EGO2WEB_DATA: dir });
    expect(verified.code, verified.output).toBe(0);
    expect(project.summary()).toMatchObject({ complete: true, agents: { gpt: { total: 5, passed: 5 } } });
    expect(verified.output).not.toContain('unverified task');
    expect(readFileSync(path.join(project.run, 'report.html'), 'utf8')).toContain(edited);

    const run = path.join(project.dir, 'with-drafts');
    const settings = { EGO2WEB_DATA: dir, EGO2WEB_RUN: run, EGO2WEB_UNVERIFIED: '1' };
    const unverified = await project.test(['--project=gpt', '-g', `#${kept[6]!.id} `], { ...env, ...settings });
    expect(unverified.code, unverified.output).toBe(0);
    expect(readFileSync(path.join(run, 'report.html'), 'utf8')).toContain('1 unverified task');
    expect(provider.rejected).toEqual([]);
  });
});
