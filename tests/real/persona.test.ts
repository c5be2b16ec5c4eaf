import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadPersonaDataset } from '../../data/tasks/persona2web/dataset.ts';
import { authorReply, isJudging, personaEnv, personaReply, publishedFiles } from '../persona/support.ts';
import { ego2web, NO_REAL, readJson, REAL, scratch, userProject } from '../support/commands.ts';
import { startProvider, type Call, type Reply } from '../support/provider/index.ts';

const PUBLISHED = path.join(REAL, 'persona2web');

async function providerFor(reply: (call: Call) => Reply) {
  const provider = await startProvider({ reply });
  onTestFinished(() => provider.close());
  return provider;
}

async function blankSite() {
  const server = http.createServer((_, response) => response.end('A search engine'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

describe.skipIf(NO_REAL)('the published task files', () => {
  const list = (...flags: string[]) =>
    userProject().test(['--list', '--project=persona-on-demand', ...flags], { PERSONA2WEB_DATA: PUBLISHED });

  test('list as 45 tests, 15 at each level, without any history', async () => {
    expect((await list()).output).toContain('Total: 45 tests');
    for (const [level, folder] of [3, 2, 1].entries()) {
      const { output } = await list('--grep', `@level-${level}`);
      const files = readdirSync(path.join(PUBLISHED, `personalization_${folder}`));
      expect([...output.matchAll(/#(\w+) /g)].map(([, id]) => `${id}.json`)).toEqual(files);
    }
  });

  test('each have a website and preferences, which level 2 does not give away', () => {
    const { tasks } = loadPersonaDataset(PUBLISHED);
    for (const { instruction, persona } of tasks) {
      expect(persona?.website).toMatch(/\.com$/);
      expect(persona?.preferences?.length).toBeGreaterThan(0);
      expect(instruction.includes(persona!.website!)).toBe(persona?.level === 0);
    }
    expect(tasks[0]?.persona?.preferences).toEqual(['32x32', 'visible ratings 4.2+ stars with 50+ reviews']);
  });
});

test('what the generator writes runs as PERSONA2WEB_DATA', async () => {
  const provider = await providerFor((call) => authorReply(call) ?? personaReply(call));
  const [project, out] = [userProject(), scratch()];
  await ego2web(['personas', '--out', out, '--users', '1', '--areas', '1', '--records', '40'], { env: provider.env });
  // The tasks start at a search engine, which a test must not visit.
  const env = { ...personaEnv(provider), PERSONA2WEB_DATA: out, EGO2WEB_START_URL: await blankSite() };
  const { output } = await project.test(['--project=persona-on-demand', '--grep', '@level-2'], env);
  expect(project.summary().agents['persona-on-demand'], output).toMatchObject({
    passed: 1,
    unverified: ['User_001_A1'],
  });
});

test('without profiles, one is written from the history, once for each user and from no task', async () => {
  const provider = await providerFor(personaReply);
  const project = userProject();
  const env = { ...provider.envFor.gemini, PERSONA2WEB_DATA: scratch(publishedFiles()) };
  const { code, output } = await project.test(['--project=persona-explicit-profile'], env);
  expect(code, output).toBe(0);
  const writing = provider.calls.filter(({ properties }) => properties.includes('profile'));
  expect(writing.map(({ text }) => /size 44|usual size/.test(text))).toEqual([false]);
  expect(project.summary().agents['persona-explicit-profile'].persona.methods).toEqual([
    expect.stringMatching(/^a profile that gemini\/.+ wrote from the history$/),
  ]);
});

test('a sharded run that is killed and resumed scores every task once, and pays for no finished work again', async () => {
  let isStalling = true;
  const judged = (calls: Call[]) => calls.filter(isJudging).length;
  const provider = await providerFor((call) =>
    isStalling && isJudging(call) && judged(provider.calls) > 2 ? { hang: true } : personaReply(call),
  );
  const project = userProject();
  const shard = (index: number) =>
    project.test(['--project=persona-pre-execution', '--grep', 'Sample_One', '--workers=1', `--shard=${index}/2`], {
      ...personaEnv(provider),
      EGO2WEB_RUN: `shard-${index}`,
    });

  const killed = shard(1);
  await vi.waitFor(() => expect(judged(provider.calls)).toBe(3), { timeout: 600_000, interval: 200 });
  killed.kill('SIGKILL');
  await killed;
  isStalling = false;
  for (const index of [1, 2]) expect((await shard(index)).code).toBe(0);
  const merged = await ego2web(['report', 'shard-1', 'shard-2', '--out', 'merged'], { cwd: project.dir });

  expect(merged.code, merged.output).toBe(0);
  const { persona, total, passed } = readJson(project.dir, 'merged/summary.json').agents['persona-pre-execution'];
  expect([total, passed]).toEqual([9, 9]);
  expect(persona.levels).toMatchObject({ 0: { graded: 3 }, 1: { graded: 3 }, 2: { graded: 3 } });
  expect(existsSync(path.join(project.dir, 'merged/allure-report/index.html'))).toBe(true);
  // Only the verdict that was under way is asked for twice.
  const callsFor = (property: string) =>
    provider.calls.filter(({ properties }) => properties.includes(property)).length;
  expect(['queries', 'rewritten', 'action', 'intent'].map(callsFor)).toEqual([9, 9, 9, 10]);
});
