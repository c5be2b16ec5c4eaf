import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/commands.ts';
import { releasedProject, scriptedProvider } from './support.ts';

const [GEMINI, GPT, CLAUDE] = ['gemini/gemini-3.8-flash', 'openai/gpt-6.1-sol', 'anthropic/claude-sonnet-5-5'];
const SCHEMES = ['no-history', 'on-demand', 'pre-execution', 'explicit-profile'];
const KEYWORDS = { 'history search': 'keywords only' };

/** The whole set-up but the prompt's hash. A resume compares it, so a new field here would refuse every stored run. */
function setup(agent: string, model: string | undefined, perception: string | undefined, details: object = {}) {
  const [name, maxSteps] = perception ? ['ego2web', 40] : ['persona2web', 25];
  const judge = expect.objectContaining({ name, model: GEMINI });
  return { agent, model, perception, judge, maxSteps, maxSeconds: 1800, details };
}
const underEachScheme = (name: string, agent: string) =>
  Object.fromEntries(
    SCHEMES.map((scheme) => [
      `${name}-${scheme}`,
      setup(agent, GEMINI, undefined, { scheme, ...(/demand|execution/.test(scheme) && KEYWORDS) }),
    ]),
  );

const SETUPS = {
  offline: setup('offline', undefined, 'keyframes', { keyframes: '12' }),
  gemini: setup('built-in', GEMINI, 'video'),
  gpt: setup('built-in', GPT, 'keyframes', { keyframes: '16' }),
  claude: setup('built-in', CLAUDE, 'captions', { 'caption model': CLAUDE }),
  local: setup('built-in', 'local/', 'keyframes', { keyframes: '8' }),
  'gemini-computer-use': setup('gemini-computer-use', GEMINI, 'video'),
  'gpt-computer-use': setup('gpt-computer-use', GPT, 'captions', { 'caption model': GPT }),
  'claude-computer-use': setup('claude-computer-use', CLAUDE, 'captions', { 'caption model': CLAUDE }),
  seeact: setup('seeact', GEMINI, 'keyframes', { keyframes: '16' }),
  'browser-use': setup('browser-use', GEMINI, 'video'),
  'ablation-video': setup('built-in', GEMINI, 'video'),
  'ablation-keyframes': setup('built-in', GEMINI, 'keyframes', { keyframes: '16' }),
  'ablation-captions': setup('built-in', GEMINI, 'captions', { 'caption model': GEMINI }),
  'ablation-none': setup('built-in', GEMINI, 'none'),
  'persona-offline': setup('offline', undefined, undefined, { scheme: 'on-demand', ...KEYWORDS }),
  'persona-offline-no-history': setup('offline', undefined, undefined, { scheme: 'no-history' }),
  ...underEachScheme('persona', 'built-in'),
  ...underEachScheme('persona-occam', 'agent-occam'),
  ...underEachScheme('persona-browser-use', 'browser-use'),
};

test('each released project is set up as it was, on the tasks of its own benchmark', async () => {
  const provider = await scriptedProvider();
  // The docs tell users to install from this path.
  const requirements = readFileSync(path.join(ROOT, 'agents/browser-use/requirements.txt'), 'utf8');
  const project = releasedProject({ python: `#!/bin/sh\necho ${/browser-use==(\S+)/.exec(requirements)![1]}\n` });
  const python = path.join(project.dir, 'python');
  chmodSync(python, 0o755);
  const plans = await project.plan(
    Object.keys(SETUPS).map((name) => `--project=${name}`),
    { ...provider.env, EGO2WEB_PYTHON: python, PERSONA2WEB_EMBEDDINGS: 'none' },
  );
  for (const [name, expected] of Object.entries(SETUPS)) {
    const [benchmark, size] = name.startsWith('persona') ? ['persona2web', 36] : ['ego2web', 20];
    expect.soft(plans[name]?.setup, name).toEqual(expected);
    expect.soft(plans[name]?.dataset, name).toMatchObject({ benchmark, isSample: true });
    expect.soft(plans[name]?.tasks, name).toHaveLength(size);
  }
});

test('a bare `playwright test` runs no project that costs money', async () => {
  const { output } = await releasedProject().test(['--list']);
  const listed = new Set(output.match(/(?<=^\s*\[)[\w-]+(?=\])/gm));
  expect(Object.keys(SETUPS).filter((name) => listed.has(name))).toEqual(['offline']);
});
