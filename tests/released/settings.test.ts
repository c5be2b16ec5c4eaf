import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { smallDatasets } from '../formats/frozen.ts';
import { ego2web } from '../support/commands.ts';
import { configOf, releasedProject, scriptedProvider } from './support.ts';

const OPTIONS = `{ model: 'anthropic/option', judgeModel: 'openai/option', captionModel: 'gemini/option',
  perception: 'keyframes', keyframes: 3, startUrl: 'http://localhost/option', maxSteps: 7, maxSeconds: 70,
  judge: released.ego2webJudgeWith({ screenshots: 5, frames: 2 }), locale: 'de-DE' }`;
const PROJECTS = `released.ego2webProject('mine', ${OPTIONS}),
  ...released.ablationProjects('seen', { ...${OPTIONS}, model: 'gemini/option', webAgent: released.seeActAgent }),
  ...released.schemeProjects('told', { model: 'openai/option', embeddings: 'openai/option' }),
  released.persona2webProject('rewriting', { scheme: 'pre-execution', embeddings: 'none', judge: released.actionWiseJudge,
    maxTaskUsd: 2, prices: { 'gemini/*': { input: 1, output: 1 } } })`;

test('the options of a config and of a project make the set-up', async () => {
  const provider = await scriptedProvider();
  const project = releasedProject({ ...smallDatasets(), ...configOf(PROJECTS, "{ data: 'data', run: 'named' }") });
  const env = { ...provider.env, EGO2WEB_RUN: undefined };
  expect(await project.plan(['--project=*'], env, path.join(project.dir, 'named'))).toMatchObject({
    mine: {
      dataset: { size: 2 },
      setup: {
        model: 'anthropic/option',
        judge: { name: 'ego2web-5-screenshots-2-frames', model: 'openai/option' },
        perception: 'keyframes',
        maxSteps: 7,
        maxSeconds: 70,
        details: { keyframes: '3', 'start URL': 'http://localhost/option', locale: 'de-DE' },
      },
    },
    'seen-video': { setup: { agent: 'seeact', perception: 'video' } },
    'seen-captions': { setup: { details: { 'caption model': 'gemini/option' } } },
    'told-no-history': { setup: { model: 'openai/option', details: { scheme: 'no-history' } } },
    'told-on-demand': { setup: { details: { 'history search': 'meaning (openai/option) and keywords' } } },
    rewriting: { setup: { judge: { name: 'action-wise' }, maxTaskUsd: 2, details: { scheme: 'pre-execution' } } },
  });
});

test('a variable wins over its option, also from .env', async () => {
  const provider = await scriptedProvider();
  const project = releasedProject({
    ...smallDatasets(),
    ...configOf(PROJECTS, "{ data: 'nowhere', run: 'named' }"),
    '.env': 'EGO2WEB_MAX_STEPS=9\nEGO2WEB_MAX_SECONDS=1\n',
  });
  const plans = await project.plan(['--project=*'], {
    ...provider.env,
    EGO2WEB_DATA: 'data',
    EGO2WEB_MODEL: 'local/variable',
    EGO2WEB_LOCAL_VIDEO: '1',
    EGO2WEB_JUDGE: 'anthropic/variable',
    EGO2WEB_CAPTION_MODEL: 'openai/variable',
    EGO2WEB_PERCEPTION: 'captions',
    EGO2WEB_START_URL: 'http://localhost/variable',
    EGO2WEB_MAX_SECONDS: '90',
    EGO2WEB_MAX_TASK_USD: '3',
    // A cap on a local model is refused without its price.
    EGO2WEB_PRICES: '{"local/*":{"input":0,"output":0}}',
    EGO2WEB_ALLOW_PURCHASES: '1',
    PERSONA2WEB_DATA: 'users',
    PERSONA2WEB_EMBEDDINGS: 'gemini/variable',
  });
  expect(plans).toMatchObject({
    mine: {
      dataset: { size: 2 },
      setup: {
        model: 'local/variable',
        judge: { model: 'anthropic/variable' },
        perception: 'captions',
        maxSteps: 9,
        maxSeconds: 90,
        maxTaskUsd: 3,
        details: { 'caption model': 'openai/variable', 'start URL': 'http://localhost/variable', purchases: 'allowed' },
      },
    },
    'seen-video': { setup: { perception: 'video' } },
    'told-on-demand': {
      dataset: { size: 3 },
      setup: { details: { 'history search': 'meaning (gemini/variable) and keywords' } },
    },
  });
  expect(existsSync(path.join(project.dir, 'named'))).toBe(false);
});

test('a bad value is refused by the name of its variable', async () => {
  const names =
    'PERCEPTION START_URL MAX_STEPS MAX_SECONDS MAX_USD MAX_TASK_USD MIN_SUCCESS ALLOW_PURCHASES UNVERIFIED';
  const variables = names.split(' ').map((name) => `EGO2WEB_${name}`);
  const env = Object.fromEntries(variables.map((name) => [name, 'plenty']));
  const { code, output } = await ego2web(['doctor', '--no-calls'], { env });
  expect(code).toBe(1);
  expect(variables.filter((name) => !output.includes(name))).toEqual([]);
});
