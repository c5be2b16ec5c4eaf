import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadDataset, SAMPLE_PATH } from '../../data/tasks/dataset/index.ts';
import { importRun, joinerFor, type ImportOptions } from '../../data/run/import/importRun.ts';
import { readEvidence } from '../../data/run/evidence.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { nameOf, picture } from '../judge/support.ts';
import { ego2web, readJson, scratch } from '../support/commands.ts';
import { makeRun, makeTask } from '../support/runs.ts';
import { filesIn, resultsOf, storyOf } from './support.ts';

function mind2web(folder: string, result: object = {}, numbers = [0, 1, 2]) {
  const defaults = {
    task_id: folder,
    task: `Do task ${folder}.`,
    final_result_response: 'Done.',
    action_history: ['<a> -> CLICK', '<b> -> CLICK'],
  };
  return {
    [`${folder}/result.json`]: JSON.stringify({ ...defaults, ...result }),
    ...Object.fromEntries(
      numbers.map((number) => [`${folder}/trajectory/${number}_full_screenshot.png`, picture(number)]),
    ),
  };
}

async function imported(
  files: Record<string, string | Buffer>,
  options?: ImportOptions,
  run = new RunFolder(scratch()),
) {
  const outcomes = await importRun(scratch(files), run, options);
  const results = resultsOf(run);
  const pictures = results.map(
    (result) => result.episode && storyOf(result).steps.map(({ screenshot }) => screenshot && nameOf(screenshot)),
  );
  return { run, outcomes, results, pictures, episode: results[0]?.episode };
}

/** A dataset whose videos are not there. */
const datasetOf = (...instructions: string[]) => {
  const rows = instructions.map((instruction, id) => ({
    id,
    vid: `v${id}`,
    instruction,
    domain: 'E-Commerce',
    visual_clues: '00:01-00:02',
  }));
  return loadDataset(scratch({ 'ego2web.json': JSON.stringify(rows) }));
};

describe('layouts', () => {
  test.each([
    { numbers: [0, 1, 2], steps: ['0', '1', '2'] },
    { numbers: [1, 2, 3], steps: ['1', '2', '3'] },
    { numbers: [1, 2], steps: [undefined, '1', '2'] },
    { numbers: [0, 2], steps: ['0', undefined, '2'] },
    { numbers: [8, 9, 10, 11], steps: ['8', '9', '10', '11'] },
  ])('Online-Mind2Web: two actions and the screenshots $numbers', async ({ numbers, steps }) => {
    expect((await imported(mind2web('a', {}, numbers))).pictures).toEqual([steps]);
  });

  const item = (page: number, action: object[], result: object[]) => ({
    model_output: { next_goal: `Goal ${page}`, action },
    result,
    state: {
      url: `https://shop.example/${page}`,
      title: 'Shop',
      screenshot_path: `C:\\Temp\\agent\\screenshots\\step_${page}.png`,
    },
    state_message: '<user_request>\nBuy a mug.\n</user_request>',
  });
  const history = JSON.stringify({
    history: [
      item(1, [{ click: { index: 3 } }, { scroll: { down: true } }], [{ error: 'No such element' }]),
      item(
        2,
        [{ done: { text: 'Bought.', success: true } }],
        [{ is_done: true, success: true, extracted_content: 'Bought.', judgement: { verdict: true } }],
      ),
    ],
  });

  test('Browser-Use: only actions that ran, each with the page after it, and its own success is no verdict', async () => {
    const files = {
      '7/history.json': history,
      '7/result.json': '{}',
      '7/screenshots/step_1.png': picture(1),
      '7/screenshots/step_2.png': picture(2),
    };
    const { episode, pictures, results } = await imported(files);
    expect(episode).toMatchObject({ task: { id: '7', instruction: 'Buy a mug.' }, answer: 'Bought.' });
    expect(episode?.steps[1]).toMatchObject({
      action: 'click {"index":3}',
      error: 'No such element',
      thought: 'Goal 1',
      url: 'https://shop.example/2',
    });
    expect(pictures).toEqual([['1', '2']]);
    expect(results).toMatchObject([{ outcome: 'unjudged', verdicts: [] }]);
  });

  test('Browser-Use: a screenshot that is gone, or is some other file, is refused', async () => {
    expect((await imported({ 'a.json': history })).outcomes[0]?.notes[0]).toContain('Put step_1.png in screenshots/');
    const { outcomes } = await imported({
      'a.json': history,
      'screenshots/step_1.png': 'KEY=secret',
      'screenshots/step_2.png': picture(2),
    });
    expect(outcomes).toMatchObject([{ status: 'failed', notes: [expect.stringContaining('not a PNG or JPEG')] }]);
  });

  test('WebVoyager: a failed action has no screenshot, and a run can end without an answer', async () => {
    const messages = [
      {
        role: 'user',
        content:
          'Now given a task: Buy a mug.  Please interact with https://shop.example/ and get the answer. Observation: …',
      },
      { role: 'assistant', content: 'Thought: Try it.\nAction: Click [9]' },
      { role: 'user', content: 'That action cannot be run.' },
      { role: 'assistant', content: 'Thought: Again.\nAction: Click [2]' },
    ];
    const { episode, pictures } = await imported({
      'taskShop--3/interact_messages.json': JSON.stringify(messages),
      'taskShop--3/screenshot1.png': picture(1),
      'taskShop--3/screenshot3.png': picture(3),
    });
    expect(episode).toMatchObject({
      task: { id: 'Shop--3', instruction: 'Buy a mug.' },
      answer: null,
      ending: 'stopped',
    });
    expect(episode?.steps[1]).toMatchObject({
      action: 'Click [9]',
      thought: 'Try it.',
      error: 'That action cannot be run.',
    });
    expect(pictures).toEqual([['1', undefined, '3']]);
  });
});

describe('joining', () => {
  const join = joinerFor(
    ['Find the red mug.', 'Find the red mug on eBay.', 'Open the song.', 'Open the song.'].map((instruction, id) =>
      makeTask(id, { instruction }),
    ),
  );

  test.each([
    ['1', undefined, '1'],
    ['x', '  find the RED mug ', '0'],
    ['x', 'Captions: a kitchen.\nTask: Find the red mug.', '0'],
    ['x', 'Find the red mug on eBay', '1'],
    ['0', 'Find the red mug on eBay', '1'],
    ['3', 'Open the song.', '3'],
    ['x', 'Open the song.', undefined],
    ['0', 'Book a flight.', undefined],
  ])('the id %s with %j joins the row %s', (id, instruction, row) => {
    expect(join(id, instruction).row?.id).toBe(row);
  });

  test('an id with another instruction is joined only on request', async () => {
    const dataset = datasetOf('Find the mug.');
    expect((await imported(mind2web('0'), { dataset })).outcomes).toMatchObject([
      { isJoined: false, notes: [expect.stringContaining('--ids-only')] },
    ]);
    const { outcomes, episode } = await imported(mind2web('0'), { dataset, idsOnly: true });
    expect(episode?.task).toMatchObject({ instruction: 'Find the mug.', domain: 'E-Commerce' });
    expect(outcomes).toMatchObject([{ status: 'added', notes: [expect.stringContaining('v0.mp4 is missing')] }]);
  });

  test('a trajectory that is joined later counts once, and stays joined', async () => {
    const files = mind2web('a', { task: 'Find the mug.' });
    const { run } = await imported(files);
    await imported(files, { dataset: datasetOf('Find the mug.') }, run);
    const { results, outcomes } = await imported(files, {}, run);
    expect(results.map(({ task }) => task.id)).toEqual(['0']);
    expect(outcomes[0]?.status).toBe('unchanged');
  });
});

describe('what is already in the run', () => {
  test('another episode for the same task replaces nothing, and fits under another name', async () => {
    const { run } = await imported(mind2web('a'));
    const other = mind2web('a', { final_result_response: 'Better.' });
    const clash = await imported(other, {}, run);
    expect(clash.outcomes).toMatchObject([{ status: 'failed', notes: [expect.stringContaining('--agent')] }]);
    const { results } = await imported(other, { agent: 'second' }, run);
    expect(results.map(({ episode }) => episode?.answer)).toEqual(['Done.', 'Better.']);
  });

  test('a project that was run here is not added to', async () => {
    await expect(imported(mind2web('a'), { agent: 'agent' }, makeRun(['passed']))).rejects.toThrow(
      'already has a project',
    );
  });

  test('a mended trajectory takes the place of its error', async () => {
    const { run, results } = await imported({ ...mind2web('folder'), 'folder/result.json': '{"task_id": "re' });
    expect(results).toMatchObject([{ outcome: 'error' }]);
    expect((await imported(mind2web('folder', { task_id: 'real-id' }), {}, run)).results).toMatchObject([
      { outcome: 'unjudged', task: { id: 'real-id' } },
    ]);
  });
});

describe('the commands', () => {
  test('import joins, saves evidence, names the bad trajectory, and changes nothing the second time', async () => {
    const row = loadDataset(SAMPLE_PATH).tasks[6]!;
    const cwd = scratch({
      ...mind2web('a', { task: row.instruction, success: true, predicted_label: 1 }),
      ...mind2web('b', { action_history: 3 }),
      ...mind2web('c', { task_id: '../../c' }),
    });
    const run = new RunFolder(scratch());
    const command = () => ego2web(['import', '.', '--out', run.dir, '--data', SAMPLE_PATH], { cwd });

    const first = await command();
    expect(first.code).toBe(1);
    expect(first.output).toMatch(/Not imported: b\n.*result\.json.*action_history/);
    expect(first.output).toContain('2 imported, 0 already there, 1 failed');
    expect(readEvidence(run, row)?.frames).toHaveLength(8);
    expect(readJson(run.dir, 'summary.json')).toMatchObject({
      complete: false,
      agents: { 'online-mind2web': { total: 3, passed: 0, unjudged: 2, error: 1 } },
    });

    const before = filesIn(run.dir);
    expect((await command()).output).toContain('0 imported, 2 already there, 1 failed');
    expect(filesIn(run.dir)).toEqual(before);
  });

  test('import prints a problem once, however many trajectories have it', async () => {
    const broken = Array.from({ length: 12 }, (_, index) => mind2web(`t${index}`, { action_history: 3 }));
    const cwd = scratch(Object.assign(mind2web('z', {}, []), ...broken));
    const { output } = await ego2web(['import', '.', '--out', scratch()], { cwd });
    expect(output.match(/not in the expected form/g)).toHaveLength(1);
    expect(output).toMatch(/The same goes for t1, t10, t11 and 8 more\.[^]*z\n/);
  });

  test('import says which layouts it knows', async () => {
    const cwd = scratch({ 'src/notes.json': '{}' });
    expect(await ego2web(['import', 'src', '--out', 'run'], { cwd })).toMatchObject({
      code: 1,
      output: expect.stringContaining('WebVoyager'),
    });
    expect(fs.existsSync(path.join(cwd, 'run'))).toBe(false);
  });

  test('export gives each project a folder, keeps ids inside it, and reads back', async () => {
    const run = makeRun(
      ['passed', { outcome: 'failed', task: { id: '../out' }, episode: { answer: null } }, 'missing'],
      { steps: 12 },
    );
    makeRun(['passed'], { dir: run.dir, project: 'other' });
    const out = path.join(scratch(), 'export');
    expect((await ego2web(['export', run.dir, '--out', out])).output).toMatch(
      /Wrote 3 episodes[^]*Left out 1 planned task/,
    );
    expect(fs.readdirSync(out)).toEqual(['agent', 'other']);

    const back = new RunFolder(scratch());
    await importRun(path.join(out, 'agent'), back);
    expect(resultsOf(back).map(storyOf)).toEqual(
      resultsOf(run)
        .filter(({ project, episode }) => project === 'agent' && episode)
        .map(storyOf),
    );
    expect(await ego2web(['export', run.dir, '--out', out])).toMatchObject({
      code: 1,
      output: expect.stringContaining('is not empty'),
    });
  });
});
