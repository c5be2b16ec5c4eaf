import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { configWith, datasetFiles, rows } from '../support/benchmark.ts';
import { ego2web, readJson, userProject } from '../support/commands.ts';

const CLIENT = `
  const params = { name: 'answer', arguments: { text: 'Done.' } };
  if (!process.env.GIVES_UP) await fetch(process.env.EGO2WEB_MCP_URL, { method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }) });`;

const PARTS = `import { mcpAgent } from 'playwright-ego2web';
  const webAgent = mcpAgent({ name: 'client', command: [process.execPath, 'client.mjs'] });
  const judge = { name: 'lenient', usesModel: false, judge: async () => ({ outcome: 'passed', reasoning: '' }) };`;

test('an MCP client that gave up in one folder and passed in another keeps its first try in a merge', async () => {
  const project = userProject({
    ...datasetFiles(rows(1)),
    'client.mjs': CLIENT,
    'playwright.config.ts': configWith(`ego2webProject('mine', { webAgent, judge, perception: 'none' })`, PARTS),
  });
  await project.test([], { EGO2WEB_DATA: 'data', EGO2WEB_RUN: 'first', GIVES_UP: '1' });
  await project.test([], { EGO2WEB_DATA: 'data', EGO2WEB_RUN: 'second' });
  const { output } = await ego2web(['report', 'second', 'first', '--out', 'both', '--no-allure'], { cwd: project.dir });
  const score = { complete: true, successRate: 1, successRateFirstTry: 0, restarted: 1 };
  expect(readJson(project.dir, 'both/summary.json').agents.mine, output).toMatchObject(score);
  expect(output).toContain('1 after a fault of the agent (#0)');
  expect(readFileSync(path.join(project.dir, 'both/results.csv'), 'utf8')).toMatch(/,2,agent,1\n$/);
});
