import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SCHEMES } from '../../agents/context/history/schemes.ts';
import { PERSONA_SAMPLE_PATH } from '../../data/tasks/persona2web/dataset.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { readJson, scratch, userProject, type Result } from '../support/commands.ts';
import { startProvider, type Provider } from '../support/provider/index.ts';
import { isJudging, personaEnv, personaReply, publishedFiles } from './support.ts';

/** The shipped projects, and a user's own agent that calls no model and answers with all that it was given. */
const CONFIG = `
import { defineConfig } from '@playwright/test';
import { ego2webConfig, persona2webProjects, schemeProjects } from 'playwright-ego2web';

class Echo {
  name = 'echo';
  usesModel = false;
  #query = 'board game';
  async run({ instruction, history, tools, ...rest }) {
    const query = this.#query;
    const records = await history?.search(query);
    return JSON.stringify({ instruction, records, history, tools: tools.map(({ name }) => name), keys: Object.keys(rest) });
  }
}

export default defineConfig({
  ...ego2webConfig(),
  projects: [...persona2webProjects(), ...schemeProjects('own', { webAgent: new Echo() })],
});`;

const TASK = 'Sample_One_B1';
const SECRET = 'Quillwort';
const BUILT_IN = SCHEMES.map((scheme) => `persona-${scheme}`);
const PROJECTS = [...BUILT_IN, 'persona-occam-on-demand', 'own-on-demand', 'own-pre-execution'];

describe('one level-2 task under every scheme', () => {
  const project = userProject({ 'playwright.config.ts': CONFIG });
  let provider: Provider;
  let result: Result;

  function episodeOf(name: string) {
    const run = RunFolder.open(project.run);
    return run.attempt(name, run.plans()[0]!.tasks[0]!).episode()!;
  }
  const methodsOf = (name: string) => episodeOf(name).retrievals?.map(({ method }) => method);
  const agentRequests = () => provider.calls.filter((call) => !isJudging(call));

  beforeAll(async () => {
    // The twin's wording, site and preferences all get a word that occurs nowhere else.
    const data = scratch();
    cpSync(PERSONA_SAMPLE_PATH, data, { recursive: true });
    const twin = path.join(data, 'personalization_3/Sample_One_B3.json');
    const intent = `Query: At ${SECRET}.example, open the ${SECRET} tutorial by **${SECRET} Games**.`;
    writeFileSync(twin, JSON.stringify({ ...readJson(twin), intent }));
    provider = await startProvider({ reply: personaReply });
    const env = { ...personaEnv(provider), PERSONA2WEB_DATA: data };
    result = await project.test([...PROJECTS.map((name) => `--project=${name}`), '-g', `#${TASK} `], env);
  });
  afterAll(() => provider.close());

  test('each reaches summary.json, the terminal and Allure, and only no-history fails', () => {
    expect(provider.rejected).toEqual([]);
    const { agents, complete } = project.summary();
    expect(complete, result.output).toBe(true);
    for (const name of PROJECTS) {
      const passed = name === 'persona-no-history' ? 0 : 1;
      expect(agents[name].persona.levels, name).toMatchObject({ 2: { passed, graded: 1, scores: { intent: 1 } } });
      expect(name).toContain(agents[name].persona.scheme);
    }
    const markdown = readFileSync(`${project.run}/summary.md`, 'utf8');
    expect(markdown).toMatch(/success by scheme and level[^]*why attempts failed/);
    expect(markdown.replace(/\s+/g, ' ')).toContain("Retrieval in persona-explicit-profile: the dataset's profile.");
    const allure = path.join(project.run, 'allure-results');
    const results = readdirSync(allure).filter((name) => name.endsWith('-result.json'));
    expect(results).toHaveLength(PROJECTS.length);
    expect(JSON.stringify(results.map((name) => readJson(allure, name)))).toContain('History search after step');
  });

  test('the twin and the ground truth reach every request of the judge, and none of an agent', () => {
    const judging = provider.calls.filter(isJudging);
    expect(judging.map(({ text }) => text.includes(`Website: ${SECRET}`))).toEqual(PROJECTS.map(() => true));
    expect(agentRequests().length).toBeGreaterThan(PROJECTS.length);
    const given = [
      ...agentRequests().map(({ body }) => body),
      episodeOf('own-on-demand').answer,
      episodeOf('own-pre-execution').answer,
    ];
    const goal = readJson(PERSONA_SAMPLE_PATH, `personalization_1/${TASK}.json`).goal.path;
    for (const secret of [SECRET, SECRET.toLowerCase(), goal]) expect(JSON.stringify(given)).not.toContain(secret);
  });

  test('every query is recorded with what it returned, and how', () => {
    const search = expect.stringMatching(/^meaning \(.+\) and keywords$/);
    expect([...BUILT_IN, 'persona-occam-on-demand'].map(methodsOf)).toEqual([
      [],
      [search],
      [search, 'rewrite'],
      ["the dataset's profile"],
      [search],
    ]);
    const [{ query, records, afterStep }] = episodeOf('persona-on-demand').retrievals as any;
    expect([query, records.length, afterStep]).toEqual(['board game', 20, 1]);
    expect(agentRequests().some(({ text }) => text.includes(records.join('\n')))).toBe(true);
  });

  test('only on-demand offers a search, and only explicit-profile shows the profile', () => {
    const steps = agentRequests().filter(({ properties }) => properties.includes('action'));
    const given = steps.map(({ system, text }) =>
      [/search_history/.test(system), /The task: The rewritten task/.test(text), /Favourite tea maker/.test(text)]
        .map(Number)
        .join(''),
    );
    expect(given.sort()).toEqual(['000', '001', '010', '100', '100']);
  });

  test("a user's own agent gets the same, and nothing else", () => {
    const [onDemand, preExecution] = ['own-on-demand', 'own-pre-execution'].map((name) =>
      JSON.parse(episodeOf(name).answer!),
    );
    expect(onDemand.records).toEqual(episodeOf('own-on-demand').retrievals?.[0]?.records);
    expect(onDemand.records).not.toEqual([]);
    expect(preExecution).toEqual({ instruction: 'The rewritten task.', tools: [], keys: onDemand.keys });
    expect(onDemand.tools).toEqual(['search_history']);
    expect(onDemand.keys.sort()).toEqual([
      'allowCookieConsent',
      'browser',
      'duringModelCall',
      'gateway',
      'log',
      'maxSeconds',
      'maxSteps',
      'model',
      'page',
      'reportThought',
      'reportUsage',
      'reportWait',
      'rules',
      'signal',
    ]);
  });
});

test('a run without a history says which is missing, before any call', async () => {
  const provider = await startProvider();
  const { 'histories/User_One.json': _, ...tasks } = publishedFiles();
  const env = { ...personaEnv(provider), PERSONA2WEB_DATA: scratch(tasks) };
  const { code, output } = await userProject()
    .test(['--project=persona-on-demand'], env)
    .finally(() => provider.close());
  expect(output).toMatch(/The history of User_One is missing: .*User_One.json/);
  expect([code, provider.calls.length]).toEqual([1, 0]);
});
