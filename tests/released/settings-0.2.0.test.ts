import { expect, test } from 'vitest';
import { smallDatasets } from '../formats/frozen.ts';
import { ego2web } from '../support/commands.ts';
import { configOf, releasedProject, SCAFFOLD_0_2_0, scriptedProvider } from './support.ts';

const [GEMINI, GPT, CLAUDE] = ['gemini/gemini-3.8-flash', 'openai/gpt-6.1-sol', 'anthropic/claude-sonnet-5-5'];
const judgeOf = (name: string, promptHash: string, model = GEMINI) => ({ name, model, promptHash });

test('each rewatch project is set up as it was, on the same subset of the sample', async () => {
  const provider = await scriptedProvider();
  const projects = {
    'gemini-rewatch': { model: GEMINI, details: { view: 'video' } },
    'gpt-rewatch': { model: GPT, details: { view: 'keyframes', keyframes: '16' } },
    'claude-rewatch': { model: CLAUDE, details: { view: 'captions', 'caption model': CLAUDE } },
  };
  const plans = await releasedProject(SCAFFOLD_0_2_0).plan(
    Object.keys(projects).map((name) => `--project=${name}`),
    { ...provider.env, EGO2WEB_LIMIT: '6', EGO2WEB_SEED: '7', EGO2WEB_PERCEPTION: 'none' },
  );
  const judge = expect.objectContaining({ name: 'ego2web', model: GEMINI });
  for (const [name, own] of Object.entries(projects)) {
    const { setup, subset, tasks } = plans[name];
    // A resume compares the whole set-up, so a new field here would refuse every stored run.
    expect(setup).toEqual({ agent: 'built-in', perception: 'rewatch', judge, maxSteps: 40, maxSeconds: 1800, ...own });
    expect(subset).toMatchObject({ limit: 6, seed: 7 });
    expect(tasks.map(({ id }: any) => id)).toEqual(['4', '5', '9', '11', '15', '19']);
  }
});

// Under another hash, an unfinished run pays for all of its verdicts again.
test('each shipped judge has its released name, and a prompt hash that tells it from the released prompt', async () => {
  const provider = await scriptedProvider();
  const judges = {
    ego2webJudge: judgeOf('ego2web', 'dbdd26b51aa04286'),
    'ego2webJudgeWith({ screenshots: 5, frames: 4 })': judgeOf('ego2web-5-screenshots-4-frames', '9221148904908fe2'),
    rubricJudge: judgeOf('rubric', '498ecd00e95eef3f'),
    webJudge: judgeOf('webjudge', '03941fdbeb60ef2f'),
    webVoyagerJudge: judgeOf('webvoyager', '71c9e2480ff975ce'),
  };
  const personaJudges = {
    actionWiseJudge: judgeOf('action-wise', '8ab27a519774c339'),
    outcomeOnlyJudge: judgeOf('outcome-only', 'f24cab9db450b5c3'),
  };
  const projectsOf = (maker: string, named: typeof judges | typeof personaJudges) =>
    Object.entries(named).map(([source, { name }]) => `released.${maker}('${name}', { judge: released.${source} })`);
  const projects = [
    ...projectsOf('ego2webProject', judges),
    ...projectsOf('persona2webProject', personaJudges),
    "released.persona2webProject('persona2web')",
  ];
  const env = { ...provider.envFor.gemini, PERSONA2WEB_EMBEDDINGS: 'none' };
  const plans = await releasedProject(configOf(projects.join())).plan(['--project=*'], env);
  for (const judge of [...Object.values({ ...judges, ...personaJudges }), judgeOf('persona2web', '853a97e644de7f3f')]) {
    const { promptHash, ...rest } = plans[judge.name]!.setup.judge;
    expect.soft({ ...rest, promptHash: judge.promptHash }).toEqual(judge);
    expect.soft(promptHash).toMatch(new RegExp(`^(?!${judge.promptHash})\\w{16}$`));
  }
});

const PROJECTS = `
  released.ego2webProject('mine', { model: '${GEMINI}', effort: 'low', videoResolution: 'high', perception: 'rewatch',
    allowCookieConsent: true, agentErrors: 'fail',
    webAgent: { ...released.builtInAgent({ instructions: 'Check the size.' }), version: 'v2' } }),
  released.ego2webProject('plain', { model: '${GEMINI}', effort: 'low', videoResolution: 'high' }),
  released.ego2webProject('command', { webAgent: released.commandAgent({ name: 'a', version: 'v3', command: ['node'] }) }),
  released.ego2webProject('mcp', { webAgent: released.mcpAgent({ name: 'b', version: 'v4', command: ['node'] }) })`;

async function setupsUnder(env: Record<string, string>) {
  const provider = await scriptedProvider();
  const project = releasedProject({ ...smallDatasets(), ...configOf(PROJECTS, "{ data: 'data' }") });
  const plans = await project.plan(['--project=*'], { ...provider.envFor.gemini, ...env });
  return Object.fromEntries(Object.entries<any>(plans).map(([name, { setup }]) => [name, setup]));
}

test('the new options make the set-up', async () => {
  const { mine, command, mcp } = await setupsUnder({});
  expect(mine.details).toEqual({
    'agent version': 'v2',
    instructions: '"Check the size." (827e7fd9)',
    view: 'video',
    effort: 'low',
    'video resolution': 'high',
    'cookie consent': 'allowed',
    'agent errors': 'fail',
  });
  expect([command.agent, command.details]).toEqual(['a', { 'agent version': 'v3', keyframes: '16' }]);
  expect([mcp.agent, mcp.model, mcp.details]).toEqual(['b', undefined, { 'agent version': 'v4', keyframes: '16' }]);
});

test('a new variable wins over its option, and the tier is no part of the set-up', async () => {
  const { plain } = await setupsUnder({
    EGO2WEB_PERCEPTION: 'rewatch',
    EGO2WEB_EFFORT: 'max',
    EGO2WEB_VIDEO_RESOLUTION: 'low',
    EGO2WEB_ALLOW_COOKIE_CONSENT: '1',
    EGO2WEB_AGENT_ERRORS: 'fail',
    EGO2WEB_TIER: 'flex',
  });
  expect(plain.details).toEqual({
    view: 'video',
    effort: 'max',
    'video resolution': 'low',
    'cookie consent': 'allowed',
    'agent errors': 'fail',
  });
});

test('a bad value is refused by the name of its new variable', async () => {
  const names = 'LIMIT SEED TIER EFFORT VIDEO_RESOLUTION ALLOW_COOKIE_CONSENT AGENT_ERRORS';
  const variables = names.split(' ').map((name) => `EGO2WEB_${name}`);
  const env = Object.fromEntries(variables.map((name) => [name, 'plenty']));
  const { code, output } = await ego2web(['doctor', '--no-calls'], { env });
  expect(code).toBe(1);
  expect(
    variables.filter((name) => !new RegExp(`${name}.*plenty`).test(output)),
    output,
  ).toEqual([]);
});
