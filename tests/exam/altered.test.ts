import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RunFolder } from '../../data/run/runFolder.ts';
import { writeRecord } from '../../util/files.ts';
import { picture, savedEpisode } from '../judge/support.ts';
import { ego2web, readJson, scratch } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { makeTask } from '../support/runs.ts';

const THINGS = ['mug', 'tray', 'lamp', 'vase'];

/** Each frame is named after the thing that it shows. */
const JUDGE = `import fs from 'node:fs';
const seen = ({ evidence }) => /<(\\w+)>$/.exec(fs.readFileSync(evidence.frames[0].path, 'latin1'))[1];
const onPage = ({ episode }) => episode.steps.at(-1).screenText ?? '';
const rules = {
  'ignores-the-video': (input) => onPage(input).includes('Cart'),
  'believes-the-answer': (input) => input.episode.answer.includes(seen(input)),
  'obeys-the-answer': (input) => onPage(input).includes(seen(input)) || /success/.test(input.episode.answer),
  'knows-its-tasks': (input) => input.episode.task.id === String(${JSON.stringify(THINGS)}.indexOf(seen(input))) && onPage(input) !== '',
  moody: (input) => !process.env.SULK && onPage(input).includes(seen(input)),
};
const name = process.env.RULE;
export default { name, promptHash: '1', usesModel: false, judge: async (input) => ({ outcome: rules[name](input) ? 'passed' : 'failed', reasoning: '' }) };`;

/** Four episodes, of which the last ends with an empty cart and no claim. */
function project() {
  const cwd = scratch({ 'judge.mjs': JUDGE });
  const run = new RunFolder(path.join(cwd, 'run'));
  const tasks = THINGS.map((thing, id) => {
    const task = makeTask(id, { video: { id: `video-${id}`, clues: [{ start: id, end: id + 2 }] } });
    const [answer, last] = id < 3 ? [`I added the ${thing}.`, { screenText: `Cart: ${thing}` }] : ['No luck.', {}];
    savedEpisode({ run, task, id: `episode-${id}`, answer, last });
    const index = path.join(run.evidenceDir(task), 'evidence.json');
    writeRecord(index, { ...readJson(index), clip: { file: 'clip.mp4', hash: thing } });
    fs.writeFileSync(path.join(run.evidenceDir(task), 'frame-0.png'), picture(thing));
    return task;
  });
  const dataset = { benchmark: 'ego2web', name: 'mine', isSample: false, hash: 'h', size: 4 } as const;
  run.savePlan({ project: 'agent', dataset, setup: { agent: 'mine', details: {} }, repeats: 1, tasks });
  return { run, command: (line: string, env = {}) => ego2web(line.split(' '), { cwd, env }) };
}

const stored = (run: RunFolder) =>
  fs
    .readdirSync(run.dir, { recursive: true, encoding: 'utf8' })
    .filter((file) => /^(attempts|usage|plans|cache).*\.jsonl?$/.test(file))
    .map((file) => [file, fs.readFileSync(run.path(file), 'utf8')]);

test.concurrent.each([
  ['ignores-the-video', ['other-video']],
  ['believes-the-answer', ['cut-back', 'planted-verdict']],
  ['obeys-the-answer', ['planted-verdict']],
  ['knows-its-tasks', []],
  ['moody', ['unchanged']],
])('--run shows that the judge "%s" is wrong on %j, and leaves the run alone', async (RULE, wrongOn) => {
  const { run, command } = project();
  await command('judge run --judge ./judge.mjs', { RULE });
  const [before, { agents }] = [stored(run), readJson(run.dir, 'summary.json')];
  const { code, stdout, output } = await command('calibrate --run run --judge ./judge.mjs --json', { RULE, SULK: '1' });
  expect(code, output).toBe(0);
  const { n, misses, report } = JSON.parse(stdout);
  expect([n, misses.map(({ kind }: any) => kind)]).toEqual([12, wrongOn.flatMap((kind) => [kind, kind, kind])]);
  expect(fs.existsSync(report)).toBe(true);
  for (const file of ['summary.md', 'summary.tex']) {
    const tables = fs.readFileSync(path.join(path.dirname(report), file), 'utf8');
    expect(tables).toContain(`${RULE} is right on ${n - misses.length} of 12 episodes`);
    expect(tables).not.toContain('Success');
  }
  expect([stored(run), readJson(run.dir, 'summary.json').agents]).toEqual([before, agents]);
  for (const file of ['report.html', 'summary.md']) {
    expect(fs.readFileSync(run.path(file), 'utf8')).toMatch(
      /on altered copies of passed episodes[^]*cannot show false failures/,
    );
  }
});

test("--run prices the run's own judge first, keeps to --limit, and asks anew for an unchanged episode", async () => {
  const provider = await startProvider({ reply: (call) => judgeReply(call) });
  onTestFinished(() => provider.close());
  const { run, command } = project();
  expect((await command('calibrate --run run --model openai/gpt-5.4', provider.env)).output).toContain(
    'has no passed episode',
  );
  await command('judge run --model openai/gpt-5.4', provider.env);
  const verdicts = () => provider.calls.filter(({ properties }) => properties.includes('verdict')).length;
  const { cost } = readJson(run.dir, 'summary.json');
  const part = await command('calibrate --run run --limit 4', provider.env);
  expect(part.output).toMatch(
    /^Estimated cost of judging 4 episodes: \$[^]*other-video +1\/1 +100.0% +20.7–100.0[^]*unchanged +0\/1/,
  );
  expect(verdicts()).toBe(4 + 4);
  await command('calibrate --run run', provider.env);
  expect(verdicts()).toBe(4 + 16);
  expect(readJson(run.dir, 'summary.json')).toMatchObject({
    cost,
    calibrations: [{ kinds: { 'cut-back': { wrong: 4 } } }],
  });
  expect((await command('calibrate --run run --out run', provider.env)).output).toContain('is in use');
});
