import path from 'node:path';
import { expect, test } from 'vitest';
import { smallDatasets } from '../formats/frozen.ts';
import { readJson } from '../support/commands.ts';
import { configOf, releasedProject, scriptedProvider } from './support.ts';

const SMALL = { EGO2WEB_DATA: 'data', PERSONA2WEB_DATA: 'users', PERSONA2WEB_EMBEDDINGS: 'none' };

test('each released project that needs only a key plays a task and is judged', async () => {
  const provider = await scriptedProvider();
  const schemes = ['no-history', 'on-demand', 'pre-execution', 'explicit-profile'];
  const names = [
    ...'gemini gpt claude local gemini-computer-use gpt-computer-use claude-computer-use seeact'.split(' '),
    ...['video', 'keyframes', 'captions', 'none'].map((perception) => `ablation-${perception}`),
    ...schemes.flatMap((scheme) => [`persona-${scheme}`, `persona-occam-${scheme}`]),
  ];
  const project = releasedProject(smallDatasets());
  const args = [...names.map((name) => `--project=${name}`), '--grep=task-0|@level-0', '--workers=1'];
  const { code, output } = await project.test(args, { ...provider.env, ...SMALL, EGO2WEB_MAX_STEPS: '2' });
  expect(code, output).toBe(0);
  expect(project.summary().agents).toMatchObject(Object.fromEntries(names.map((name) => [name, { passed: 1 }])));
  expect(provider.rejected).toEqual([]);
});

test('the fixtures and matchers work in a spec, and the reporter merges its blob', async () => {
  const provider = await scriptedProvider();
  const project = releasedProject({
    ...smallDatasets(),
    'tests/ego2web.spec.ts': `
      import { existsSync } from 'node:fs';
      import { ego2webTasks, expect, test } from 'playwright-ego2web';
      for (const task of ego2webTasks()) test(task.title, task.details, async ({ agent, video, hasJudge }) => {
        const frames = await video.frames(2);
        expect([hasJudge, ...[video, ...frames].map(({ path }) => existsSync(path))]).toEqual([true, true, true, true]);
        const episode = await agent.run(task.instruction, video);
        expect(episode).toMatchObject({ answer: 'Done.', contextHash: await video.contentHash() });
        await expect(episode).toMeetKeyPoints(['The mug is red.']);
      });`,
    'tests/my-persona-tasks.spec.ts': `
      import { expect, persona2webTasks, test } from 'playwright-ego2web';
      for (const task of persona2webTasks()) test(task.title, task.details, async ({ agent, history }) => {
        expect((await history.search('soup')).join()).toContain('lentil');
        await expect(await agent.run(task.instruction, history)).toPassPersona2WebJudge();
      });`,
    'tests/persona2web.spec.ts': '',
  });
  const args = ['--project=gemini', '--project=persona-on-demand', '--grep=task-0|@level-2', '--reporter=blob'];
  const { code, output } = await project.test([...args, '--workers=1'], { ...provider.envFor.gemini, ...SMALL });
  expect(code, output).toBe(0);
  expect(project.records('gemini', 'verdicts')).toMatchObject([{ keyPoints: [{ text: 'The mug is red.' }] }]);

  const merge = ['merge-reports', '--reporter=playwright-ego2web/reporter', 'blob-report'];
  expect(await project.playwright(merge, { EGO2WEB_RUN: 'merged' })).toMatchObject({ code: 0 });
  const { agents } = readJson(project.dir, 'merged/summary.json');
  expect(agents).toMatchObject({ gemini: { passed: 1 }, 'persona-on-demand': { passed: 1 } });
});

/** A command that prints one report, in which `task` is its task line. */
const reporting = (report: string) => {
  const script = `require('node:readline').createInterface({ input: process.stdin })
    .once('line', (line) => { const task = JSON.parse(line); console.log(JSON.stringify(${report})); });`;
  return `webAgent: released.commandAgent({ name: 'command', command: ['node', '-e', ${JSON.stringify(script)}] })`;
};
const throwing = (error: string) =>
  `model: { id: 'acme/broken', async generate() { throw new released.${error}('Acme is down.'); } }`;

async function runWith(projects: Record<string, string>, args: string[] = []) {
  const provider = await scriptedProvider();
  const list = Object.entries(projects).map(([name, use]) => `released.ego2webProject('${name}', { ${use} })`);
  const project = releasedProject({ ...smallDatasets(), ...configOf(list.join()) });
  return { project, ...(await project.test([...args, '--workers=1'], { ...provider.envFor.gemini, ...SMALL })) };
}

test('a command is given the video or its captions, and may answer nothing', async () => {
  const echo = reporting("{ type: 'answer', text: JSON.stringify(task.video) }");
  const { project, code, output } = await runWith(
    {
      video: `${echo}, perception: 'video'`,
      captions: `${echo}, perception: 'captions'`,
      silent: reporting("{ type: 'answer', text: null }"),
    },
    ['--grep=task-0'],
  );
  expect(code, output).toBe(0);
  const answerOf = (name: string) => JSON.parse(project.records(name, 'episode.json')[0].answer);
  expect(path.extname(answerOf('video').path)).toBe('.mp4');
  expect(answerOf('captions')).toMatchObject({ perception: 'captions', captions: expect.stringContaining('zucchini') });
  expect(project.records('silent', 'episode.json')).toMatchObject([{ answer: null, ending: 'stopped' }]);
});

test.each([
  ['ModelError', throwing('ModelError')],
  ['model_error', reporting("{ type: 'model_error', message: 'Acme is down.' }")],
])('after %s a task is tried again, and is no failure', async (_, use) => {
  const { project, output } = await runWith({ mine: use }, ['--grep=task-0']);
  expect(output).toContain('try 2');
  expect(project.summary().agents.mine).toMatchObject({ error: 1, failed: 0 });
  expect(project.records('mine', 'error.json')[0].message).toContain('Acme is down.');
});

test.each([
  ['FatalModelError', throwing('FatalModelError')],
  ['model_error with status 401', reporting("{ type: 'model_error', message: 'Acme is down.', status: 401 }")],
])('%s stops the run', async (_, use) => {
  const { project, code, output } = await runWith({ mine: use });
  expect({ code, output }).toEqual({ code: 1, output: expect.stringContaining('Acme is down.') });
  expect(project.summary().agents.mine).toMatchObject({ missing: 2, error: 0 });
});
