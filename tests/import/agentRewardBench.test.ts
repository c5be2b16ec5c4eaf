import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { importRun } from '../../data/run/import/importRun.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { scratch } from '../support/commands.ts';
import { pictureOf, standIn } from './agentRewardBench.ts';
import { resultsOf, storyOf } from './support.ts';

const STEPS = [
  { action: "click('12')", reasoning: 'Open the orders.' },
  { action: String.raw`send_msg_to_user('It\'s 3 (three),\nnot "4"')`, last_action_error: 'TimeoutError' },
  {},
];
const tree = () =>
  scratch({
    ...standIn('Agent-a', 'webarena.7', STEPS),
    ...standIn('Agent-b', 'webarena.7', [{ action: 'report_infeasible(reason="No such order")' }]),
  });

test('each agent is a project, and each action gets the page and the error that followed it', async () => {
  const run = new RunFolder(scratch());
  expect((await importRun(tree(), run)).map(({ status }) => status)).toEqual(['added', 'added']);
  const [a, b] = resultsOf(run);
  expect([a!.project, b!.project, b!.task.id]).toEqual(['Agent-a', 'Agent-b', 'webarena.7']);
  expect(storyOf(a!)).toEqual({
    id: 'webarena.7',
    instruction: 'Do webarena.7.',
    answer: 'It\'s 3 (three),\nnot "4"',
    steps: [
      { screenshot: pictureOf(0) },
      { action: "click('12')", thought: 'Open the orders.', screenshot: pictureOf(1) },
      { action: STEPS[1]!.action, screenshot: pictureOf(2) },
    ],
  });
  expect(a!.episode!.steps.map(({ error }) => error)).toEqual([undefined, 'TimeoutError', undefined]);
  expect(a!.episode!.lastPageText).toBe("RootWebArea 'Page 2'");
  expect(b!.episode).toMatchObject({ answer: 'No such order', steps: [{ index: 0 }, { url: '' }] });
});

test('missing screenshots and one name for several agents are each explained', async () => {
  const root = tree();
  await expect(importRun(root, new RunFolder(scratch()), { agent: 'one' })).rejects.toThrow('holds 2. Leave it out.');
  fs.rmSync(path.join(root, 'screenshots/webarena/Agent-b'), { recursive: true });
  expect(await importRun(path.join(root, 'cleaned'), new RunFolder(scratch()))).toMatchObject([
    { status: 'added' },
    { status: 'failed', project: 'Agent-b', notes: [expect.stringContaining('Download screenshots/ too')] },
  ]);
});
