import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { RunFolder } from '../../data/run/runFolder.ts';
import { longerSide } from '../../judge/parts/screenshots.ts';
import { filesIn, resultsOf, storyOf } from '../import/support.ts';
import { ego2web, NO_REAL, readJson, REAL, scratch } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';

const TRAJECTORIES = path.join(REAL, 'trajectories');
const DISCOGS = 'fb7b4f784cfde003e2548fdf4e8d6b4f';

describe.skipIf(NO_REAL)("other tools' real trajectories", () => {
  const run = new RunFolder(scratch());
  const resultOf = (project: string) => resultsOf(run).find((result) => result.project === project)!;
  let output: string;

  beforeAll(async () => {
    const result = await ego2web(['import', TRAJECTORIES, '--out', run.dir]);
    expect(result.code, result.output).toBe(0);
    output = result.output;
  });

  test('all three layouts are found, none has a verdict, and a second import changes nothing', async () => {
    expect(resultsOf(run).map(({ project, outcome }) => [project, outcome])).toEqual([
      ['browser-use', 'unjudged'],
      ['online-mind2web', 'unjudged'],
      ['webvoyager', 'unjudged'],
    ]);
    const before = filesIn(run.dir);
    await ego2web(['import', TRAJECTORIES, '--out', run.dir]);
    expect(filesIn(run.dir)).toEqual(before);
  });

  test('Browser-Use: each action has the page that followed it', () => {
    const { steps, answer } = resultOf('browser-use').episode!;
    expect(steps.map(({ action }) => action.split(' ')[0])).toEqual([
      'open',
      'search_google',
      'click_element_by_index',
      'open_tab',
      'extract_content',
    ]);
    expect(steps[2]).toMatchObject({
      error: expect.stringContaining('Failed to click'),
      action: expect.not.stringContaining('wait'),
    });
    expect(steps[3]?.url).toBe('https://gorilla.cs.berkeley.edu/leaderboard.html');
    expect(answer).toContain('GLM-4.5');
    expect(output).toContain('It records no instruction');
  });

  test('WebVoyager: the task, the actions and the answer are read from the conversation', () => {
    const story = storyOf(resultOf('webvoyager'));
    expect(story).toMatchObject({
      id: 'Amazon--0',
      instruction: 'Search an Xbox Wireless controller with green color and rated above 4 stars.',
      answer: expect.stringMatching(/^The green Xbox/),
      steps: [{}, { action: 'Type [2]; green Xbox Wireless controller 4 stars' }, { action: 'Click [33]' }],
    });
    expect(
      story.steps[2]?.screenshot?.equals(
        fs.readFileSync(path.join(TRAJECTORIES, 'webvoyager/taskAmazon--0/screenshot3.png')),
      ),
    ).toBe(true);
  });

  test('Online-Mind2Web: the export equals the original', async () => {
    const out = scratch();
    await ego2web(['export', run.dir, '--out', out, '--project', 'online-mind2web']);
    const [ours, theirs] = [path.join(out, DISCOGS), path.join(TRAJECTORIES, 'online-mind2web', DISCOGS)];
    expect(readJson(ours, 'result.json')).toEqual(readJson(theirs, 'result.json'));
    const names = fs.readdirSync(path.join(theirs, 'trajectory'));
    expect(fs.readdirSync(path.join(ours, 'trajectory'))).toEqual(names);
    const bytes = (dir: string) =>
      Buffer.concat(names.map((name) => fs.readFileSync(path.join(dir, 'trajectory', name))));
    expect(bytes(ours).equals(bytes(theirs))).toBe(true);
  });

  test("once the missing instruction is given, all are judged within Anthropic's image limits", async () => {
    await ego2web([
      'import',
      path.join(TRAJECTORIES, 'browser-use'),
      '--out',
      run.dir,
      '--instruction',
      'List the top 10.',
    ]);
    const provider = await startProvider({ reply: (call) => judgeReply(call) });
    const result = await ego2web(['judge', run.dir, '--model', 'anthropic/claude-sonnet-5-5'], { env: provider.env });
    await provider.close();
    expect(result.code, result.output).toBe(0);
    expect(resultsOf(run).map(({ outcome }) => outcome)).toEqual(['passed', 'passed', 'passed']);
    expect(Math.max(...provider.calls.flatMap((call) => call.images.map((image) => longerSide(image)!)))).toBe(2000);
  });
});
