import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { episodesOf } from '../external/support.ts';
import { configWith, datasetFiles, filesHolding, rows } from '../support/benchmark.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { userProject } from '../support/commands.ts';
import { startProvider } from '../support/provider/index.ts';

const ASK = `const ask = async (url, key) => (await fetch(url + '/responses', { method: 'POST',
  headers: { authorization: 'Bearer ' + key }, body: JSON.stringify({ model: 'gpt-5.4', input: 'Own call.' }) })).json();`;

const COMMAND = `${ASK}
  const { OPENAI_BASE_URL, OPENAI_API_KEY, EGO2WEB_MCP_URL } = process.env;
  const { usage } = await ask(OPENAI_BASE_URL, OPENAI_API_KEY);
  const text = Object.keys(process.env).filter((name) => process.env[name].startsWith('loopback-key')).join() || 'No real key.';
  const params = { name: 'answer', arguments: { text } };
  if (EGO2WEB_MCP_URL) await fetch(EGO2WEB_MCP_URL, { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' } });
  else for (const line of [{ type: 'usage', model: 'openai/gpt-5.4', inputTokens: usage.input_tokens, outputTokens: usage.output_tokens }, { type: 'answer', text }])
    console.log(JSON.stringify(line));`;

const AGENTS = `import { commandAgent, mcpAgent } from 'playwright-ego2web';
  ${ASK}
  const program = { command: [process.execPath, 'command.mjs'], silenceSeconds: 6 };
  const use = { perception: 'none', maxUsd: 5 };
  // A wrapper from before the gateway builds a context without it.
  const wrapped = (agent) => ({ ...agent, run: ({ gateway, ...released }) => agent.run(released) });
  const direct = { name: 'direct', run: () => ask(process.env.OPENAI_BASE_URL, process.env.OPENAI_API_KEY).then(() => 'Done.') };
  const thinker = { name: 'thinker', usesModel: false, async run({ page, reportThought }) {
    reportThought('First I press a key.');
    await page.keyboard.press('Tab');
    reportThought('That will do.');
    return 'Done.';
  } };`;

async function setUp(projects: string, limits = 0) {
  const provider = await startProvider({
    reply: (call) =>
      call.schema ? judgeReply(call, { pass: true }) : limits-- > 0 ? { error: { status: 429, retryAfter: 13 } } : {},
  });
  onTestFinished(() => provider.close());
  const project = userProject({
    ...datasetFiles(rows(1)),
    'command.mjs': COMMAND,
    'playwright.config.ts': configWith(projects, AGENTS),
  });
  const { output } = await project.test([], { ...provider.envFor.openai, EGO2WEB_DATA: 'data' });
  return { project, provider, output, agents: project.summary().agents };
}

test('a command and an MCP client outlast a wait that is longer than their time and their silence, and are counted once', async () => {
  const both = ['commandAgent', 'mcpAgent'].map(
    (kind) =>
      `ego2webProject('${kind}', { ...use, maxSeconds: 12, webAgent: wrapped(${kind}({ ...program, name: 'own', gateway: true })) })`,
  );
  const { project, provider, output, agents } = await setUp(both.join(), 2);
  expect(project.summary().cost, output).toMatchObject(provider.tally());
  for (const name of ['commandAgent', 'mcpAgent']) {
    expect(agents[name], output).toMatchObject({ passed: 1, restarted: 0, cost: { split: { agent: { calls: 1 } } } });
    expect(episodesOf(project.run, name)).toMatchObject([{ answer: 'No real key.', reportedModels: ['gpt-5.4'] }]);
  }
  expect(output).not.toMatch(/cannot be seen|responseMode/);
  expect(await filesHolding(path.join(project.run, 'attempts'), 'Own call.')).toHaveLength(2);
});

test('calls that cannot be seen make the total unknown in every report, and a cap says so first', async () => {
  const { project, output, agents } = await setUp(
    `ego2webProject('direct', { ...use, webAgent: direct }), ego2webProject('thinker', { ...use, webAgent: thinker }),
     ego2webProject('mcp', { ...use, webAgent: mcpAgent({ ...program, name: 'client' }) })`,
  );
  const before = output.slice(0, output.indexOf('Run folder:'));
  expect(before.match(/Warning: .*cannot be seen/g), output).toEqual([
    expect.stringContaining('if "direct" has'),
    expect.stringContaining('of "client"'),
  ]);
  expect(output).toContain('No model call by the agent of "direct" was seen');
  const known = expect.toSatisfy((usd) => usd > 0);
  for (const { cost } of [agents.direct, agents.mcp, project.summary()])
    expect(cost).toMatchObject({ usd: null, knownUsd: known });
  expect(agents.thinker.cost.usd).toEqual(known);
  const read = (file: string) => readFileSync(path.join(project.run, file), 'utf8');
  for (const report of [output, read('summary.md'), read('report.html')])
    expect(report).toContain('own model calls were not seen');
  expect(read('results.csv').match(/^\w+(?=,.*,unknown,,,unknown,)/gm)).toEqual(['direct', 'mcp']);
  expect(episodesOf(project.run, 'thinker')[0].steps[1].thought).toBe('First I press a key.\nThat will do.');
});
