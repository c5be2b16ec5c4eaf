import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { plannedProjects } from '../../data/run/projects.ts';
import { projectResults } from '../../data/run/results.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { move } from '../support/benchmark.ts';
import { startProvider, type Provider, type Reply } from '../support/provider/index.ts';
import { startSites } from './sites.ts';
import { idsIn, scriptedProject, triesIn } from './support.ts';
import { DRIVERS, PROVIDERS, ROWS } from './table.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';

/** FAULTS=renderer runs only the cases whose names hold that word. */
const CASES = ROWS.flatMap((row, index) =>
  row.by.map((way) => {
    const project = row.isLong ? `${way}-brief` : way;
    return { ...row, way, project, id: `${project}-${index}`, name: `${row.fault} (${way})` };
  }),
).filter(({ name }) => new RegExp(process.env.FAULTS ?? '').test(name));

const MODELS = { ...DEFAULT_MODELS, local: 'local/' };
const USES = {
  ...Object.fromEntries(DRIVERS.map((way) => [way, `{ webAgent: ${way} }`])),
  ...Object.fromEntries(DRIVERS.map((way) => [`${way}-brief`, `{ webAgent: ${way}, maxSeconds: 20 }`])),
  ...Object.fromEntries(PROVIDERS.map((name) => [name, `{ model: '${MODELS[name]}' }`])),
  'gemini-computer-use': `{ webAgent: ego2web.geminiComputerUse, model: '${MODELS.gemini}', allowCookieConsent: true }`,
  'gpt-computer-use': `{ webAgent: ego2web.gptComputerUse, model: '${MODELS.openai}' }`,
};

const lacksProviders =
  CASES.filter(({ reply }) => reply).length < ROWS.flatMap(({ reply, by }) => (reply ? by : [])).length;

let provider: Provider;
let sites: Awaited<ReturnType<typeof startSites>>;
let project: ReturnType<typeof scriptedProject>;
let output = '';

beforeAll(async () => {
  sites = await startSites();
  const calls = new Map<string, number>();
  provider = await startProvider({
    reply({ text, api }) {
      const { id, reply, isRetried } = CASES.find((each) => text.includes(`Do ${each.id} `))!;
      calls.set(id, (calls.get(id) ?? 0) + 1);
      // The first try makes the call and repeats it once.
      if (isRetried && calls.get(id)! > 2) return move('answer', { text: 'Passed.' });
      return (api in reply! ? (reply as Record<string, Reply>)[api] : reply) as Reply;
    },
  });
  const projects = Object.entries(USES).map(([name, use]) => `{ ...project('${name}', ${use}), grep: /#${name}-\\d/ }`);
  project = scriptedProject(CASES, sites.use, `[${projects.join()}]`);
  // What stops the run gets a command of its own.
  for (const stops of [false, true]) {
    const ids = CASES.filter(({ outcome }) => (outcome === 'missing') === stops).map(({ id }) => id);
    const env = { ...provider.env, EGO2WEB_MODEL_RETRIES: '1' };
    if (ids.length > 0) output += (await project.test(['--workers=4', '-g', `#(${ids.join('|')}) `], env)).output;
  }
  if (process.env.FAULTS !== undefined) console.log(output);
});
afterAll(async () => {
  sites.close();
  await provider.close();
});

function resultOf(id: string) {
  const run = new RunFolder(project.run);
  return plannedProjects([run])
    .flatMap((plan) => [...projectResults([run], plan)])
    .find(({ task }) => task.id === id)!;
}

test.for(CASES)('$name', ({ id, way, owner, outcome, isRetried, lasts, says, notableEnding, steps }) => {
  const later = lasts ? ['error', 'error'] : isRetried ? ['passed'] : [];
  const { attempt, episode, error, ...result } = resultOf(id);
  const [restart] = attempt.restarts();
  const story = JSON.stringify({ restart, error, episode }, null, 1);
  expect(triesIn(output, id), story).toEqual(outcome === 'missing' ? [] : [outcome, ...later]);
  expect(result.outcome).toBe(later.at(-1) ?? outcome);
  expect(attempt.restarts().length + Number(attempt.wasStarted)).toBe(isRetried && !lasts ? 2 : 1);
  expect((restart ?? error)?.owner, story).toBe(['error', 'missing'].includes(outcome) ? owner : undefined);
  const verdicts = idsIn(project, 'judged').filter((judged) => judged === id);
  expect(verdicts).toHaveLength(['error', 'missing'].includes(result.outcome) ? 0 : 1);
  expect(episode?.notableEnding).toBe(notableEnding);
  if (steps?.includes('close page')) {
    expect(episode?.steps.at(-1)?.url).toMatch(way === 'page' ? /next$/ : /^http/);
    if (way === 'page') expect(episode?.lastPageText).toContain('Branch');
  }
  const told = (restart ?? error)?.message ?? episode?.endingDetail;
  if (says && (told || way !== 'browser')) {
    expect(told).toMatch(says);
    if (outcome === 'missing') expect(output).toContain(`The run stopped early. ${told}`);
    if (outcome === 'error') expect(output).toContain(`[${owner}] ${told!.split('\n')[0]}`);
    expect(output).toContain(told!.slice(0, 60).split('\n')[0]);
  }
});

test.skipIf(lacksProviders)('notable endings have their own lines in the summary, the terminal and the reports', () => {
  expect(provider.rejected).toEqual([]);
  const { agents } = project.summary();
  expect(agents.openai).toMatchObject({ notableEndings: { refusal: 1, filter: 1, 'output-limit': 1 }, restarted: 1 });
  const reports = ['summary.md', 'report.html'].map((file) => readFileSync(path.join(project.run, file), 'utf8'));
  for (const text of [output, ...reports]) expect(text).toContain('1 scored episode ended in a safety confirmation');
});

test.skipIf(lacksProviders)("lifting Gemini's cookie policy is sent, and is part of the set-up", () => {
  const { tools } = provider.calls.find(({ text }) => text.includes('Do gemini-computer-use'))!.body;
  expect(tools[0].computerUse.disabledSafetyPolicies).toEqual(['USER_CONSENT_MANAGEMENT']);
  const details = (name: string) =>
    plannedProjects([new RunFolder(project.run)]).find((plan) => plan.project === name)!.setup.details;
  expect(details('gemini-computer-use')).toHaveProperty('cookie consent', 'allowed');
  expect(details('gemini')).not.toHaveProperty('cookie consent');
});
