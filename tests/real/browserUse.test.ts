import { readdirSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findPython, requireBrowserUse } from '../../agents/browser-use/agent.ts';
import { messageOf } from '../../util/errors.ts';
import { readUsage, totalUsage } from '../../data/run/ledger.ts';
import { episodesOf, PAGE_TASK } from '../external/support.ts';
import { filesHolding } from '../support/benchmark.ts';
import { scratch, userProject, type Env } from '../support/commands.ts';
import { startProvider, type Call, type Reply } from '../support/provider/index.ts';
import { behindProxy, startProxy } from '../support/proxy.ts';

const KEY = 'marker-key-91c4e07ab35d';
const missing = await requireBrowserUse().catch(messageOf);
if (missing) console.warn(`Skipping the tests of browser-use. ${missing}`);

type Turn = (call: Call) => Reply;

function act(call: Call, ...action: object[]): Reply {
  const input = { thinking: 'Scripted.', evaluation_previous_goal: 'Fine.', memory: 'None.', next_goal: 'On.', action };
  return call.api === 'anthropic' ? { toolCalls: [{ name: call.body.tools[0].name, input }] } : { json: input };
}
const done: Turn = (call) => act(call, { done: { text: 'It is open.', success: true } });
const goalUrl = (call: Call) => /http:\/\/127\.0\.0\.1:\d+/.exec(call.text)![0] + PAGE_TASK.goal.path;
const openGoal: Turn = (call) => act(call, { navigate: { url: goalUrl(call) } });
/** The number that Browser-Use gave the last element before these words. */
const indexBefore = (call: Call, words: string) =>
  Number([...call.text.slice(0, call.text.lastIndexOf(words)).matchAll(/\[(\d+)\]<a\b/g)].at(-1)![1]);

async function run(api: 'gemini' | 'openai' | 'anthropic' | 'local', turns: Turn[], more: Env = {}, args?: string[]) {
  const provider = await startProvider({ keys: [KEY], reply: (call) => turns.shift()!(call) });
  onTestFinished(() => provider.close());
  const [project, temporary] = [userProject(), scratch()];
  const env = { ...provider.envFor[api], EGO2WEB_PYTHON: findPython(), EGO2WEB_JUDGE: 'none', TMPDIR: temporary };
  const result = await project.test(args ?? ['--project=browser-use', '-g', `#${PAGE_TASK.id} `], { ...env, ...more });
  expect(provider.rejected, result.output).toEqual([]);
  expect(readdirSync(temporary).filter((name) => /browser.use/.test(name))).toEqual([]);
  const billed = () => expect(totalUsage(readUsage([project.run]))).toMatchObject(provider.tally());
  return { ...result, provider, project, billed };
}

describe.skipIf(missing)('the real browser-use package', () => {
  test('looks at the video again, and still has its one step', async () => {
    const turns: Turn[] = [
      (call) => act(call, { watch: { start: 900, end: 901 } }),
      (call) => act(call, { watch: { start: 1, end: 3 } }),
      (call) => act(call, { zoom: { seconds: 2, x: 0, y: 0, width: 0.5, height: 0.5 } }),
      openGoal,
      done,
    ];
    const more = { EGO2WEB_PERCEPTION: 'rewatch', EGO2WEB_MAX_STEPS: '1' };
    const { code, output, provider, project } = await run('openai', turns, more);
    expect(code, output).toBe(0);
    expect(provider.calls[1]!.text).toContain('must start inside the video');
    expect(provider.calls.map((call) => call.images.length)).toEqual([17, 17, 17 + 8, 17 + 1, 17]);
    expect(episodesOf(project.run, 'browser-use')).toMatchObject([
      { steps: { length: 2 }, looks: [{ tool: 'watch' }, { tool: 'zoom' }], answer: 'It is open.' },
    ]);
  });

  test('clicks through a sample task on GPT, past an outage, an unreadable reply and a local file', async () => {
    const [site] = PAGE_TASK.sites;
    const file = pathToFileURL(path.join(scratch({ 'note.txt': 'private-words' }), 'note.txt')).href;
    let goal = '';
    const { code, output, provider, project, billed } = await run('openai', [
      () => ({ error: { status: 503 } }),
      () => ({ finish: 'NEXT_YEAR' }),
      () => ({ error: { status: 429, retryAfter: 1 } }),
      () => ({ text: 'Not JSON.' }),
      (call) => act(call, { click: { index: indexBefore(call, site) } }),
      (call) => ((goal = goalUrl(call)), act(call, { navigate: { url: file } })),
      (call) => act(call, { navigate: { url: goal } }),
      done,
    ]);
    expect(code, output).toBe(0);
    const [{ steps, answer }] = episodesOf(project.run, 'browser-use');
    expect(answer).toBe('It is open.');
    expect(steps).toHaveLength(4);
    expect(steps[1]).toMatchObject({ title: expect.stringContaining(site), thought: 'Scripted.\nNone.\nOn.' });
    expect(steps[1].notices.join()).toMatch(/Seen in the page: click/);
    expect(steps[2].error).toMatch(/^Refused to reach file:/);
    // The refusal leaves a blank page, of which Browser-Use sends no screenshot. The 16 keyframes still go.
    expect(provider.calls.map((call) => call.images.length)).toEqual([17, 17, 17, 17, 17, 17, 16, 17]);
    expect(provider.calls.at(-1)!.text).not.toContain('private-words');
    expect(provider.calls[0]!.system).toContain('Nothing solves a CAPTCHA');
    expect(provider.calls[0]!.text).not.toMatch(
      /CAPTCHAs? .{0,30}automatic|auto-solved|bounding box|written at the top/i,
    );
    expect(await filesHolding(path.join(project.run, 'attempts'), 'Not JSON.')).toContainEqual(
      expect.stringContaining('agent.jsonl'),
    );
    billed();
  });

  test('shows Gemini the raw video, uploaded once, and answers after its last step', async () => {
    const { code, output, provider, project, billed } = await run('gemini', [openGoal, done], {
      EGO2WEB_MAX_STEPS: '1',
    });
    expect(code, output).toBe(0);
    expect(episodesOf(project.run, 'browser-use')).toMatchObject([{ ending: 'answered', steps: { length: 2 } }]);
    expect(provider.uploads).toHaveLength(1);
    expect(provider.calls.map(({ videos }) => videos.map(({ length }) => length))).toEqual(
      Array(2).fill([provider.uploads[0]!.data.length]),
    );
    billed();
  });

  test("searches the user's history on Claude", async () => {
    const search: Turn = (call) => act(call, { search_history: { query: 'purchase' } });
    const name = 'persona-browser-use-on-demand';
    const args = [`--project=${name}`, '-g', '#Sample_One_A1 '];
    // Otherwise the test would download an embedding model wherever that package is installed.
    const env = { PERSONA2WEB_EMBEDDINGS: 'none' };
    const { output, provider, project, billed } = await run('anthropic', [search, done], env, args);
    const [episode] = episodesOf(project.run, name);
    expect(episode, output).toMatchObject({ steps: { length: 2 }, retrievals: [{ query: 'purchase' }] });
    expect(provider.calls[1]!.text).toMatch(
      /search_history {"query": "purchase"}\nFrom the user's history:\n.+ \| .+ \| /,
    );
    billed();
  });

  test("calls its model through a proxy, reaches the browser without it, and names the proxy's refusal", async () => {
    const [proxy, provider] = await Promise.all([startProxy(), startProvider({ reply: done })]);
    onTestFinished(() => provider.close());
    const env = {
      ...provider.envFor.gemini,
      ...proxy.trust,
      GOOGLE_GEMINI_BASE_URL: behindProxy(provider.url),
      EGO2WEB_PYTHON: findPython(),
      EGO2WEB_JUDGE: 'none',
    };
    const through = (url: string) =>
      userProject({ '.env': `HTTPS_PROXY=${url}\nHTTP_PROXY=${url}` }).test(
        ['--project=browser-use', '-g', `#${PAGE_TASK.id} `],
        env,
      );
    const { output } = await through(proxy.url);
    expect(provider.calls, output).toHaveLength(1);
    expect(proxy.hits.filter((hit) => /127\.0\.0\.1|localhost/.test(hit))).toEqual([]);
    const refused = await through(`http://me:wrong@${proxy.host}`);
    expect(refused.output).toMatch(/The run stopped early\. The proxy .* refused to reach far\.test:\d+ \(HTTP 407\)/);
  });

  test("stops the run with the remedy at Anthropic's refusal of reasoning, and counts that call", async () => {
    const stop_details = { type: 'refusal', category: 'reasoning_extraction', explanation: null };
    const usage = { input_tokens: 900, output_tokens: 3 };
    const body = { type: 'message', role: 'assistant', content: [], stop_reason: 'refusal', stop_details, usage };
    const { code, output, provider, project } = await run('anthropic', [() => ({ body })]);
    expect([code, provider.calls.length], output).toEqual([1, 1]);
    expect(output).toMatch(/The run stopped early[^]*rename any\s+field/);
    expect(totalUsage(readUsage([project.run]))).toMatchObject({ calls: 1, inputTokens: 900 });
    expect(project.summary().agents['browser-use']).toMatchObject({ failed: 0, successRate: null });
  });

  test("takes an unknown finish reason on Gemini for the provider's, and counts a filter apart", async () => {
    const filtered = Array<Turn>(60).fill(() => ({ stop: 'filtered' }));
    const { output, project } = await run('gemini', [() => ({ finish: 'OTHER' }), ...filtered], {
      EGO2WEB_MODEL_RETRIES: '0',
    });
    expect(output).toMatch(/\[provider\] .*"OTHER"/);
    expect(project.summary().agents['browser-use']).toMatchObject({
      failed: 1,
      restarted: 1,
      notableEndings: { filter: 1 },
    });
  });

  test('works on a local server whose usage has no total, and quotes a request that the server rejects', async () => {
    const bare: Turn = (call) => {
      const message = { role: 'assistant', content: JSON.stringify(done(call).json) };
      return {
        body: {
          choices: [{ index: 0, finish_reason: 'stop', message }],
          usage: { prompt_tokens: 900, completion_tokens: 9 },
        },
      };
    };
    const { output, project } = await run('local', [bare]);
    expect(episodesOf(project.run, 'browser-use'), output).toMatchObject([{ answer: 'It is open.' }]);
    const rejected = await run(
      'openai',
      Array<Turn>(9).fill(() => ({ error: { status: 400, message: 'No such grammar.' } })),
    );
    expect(rejected.project.summary().agents['browser-use']).toMatchObject({ error: 1, failed: 0, cost: { usd: 0 } });
    expect(rejected.output).toMatch(/\[agent\] .*No such grammar/);
  });

  test('stops the run at a dead key, scores nothing and shows the key nowhere', async () => {
    const { code, output, provider, project } = await run('local', [() => ({ error: 'dead-key' })]);
    expect(code).toBe(1);
    expect(output).toMatch(/The run stopped early.*Check EGO2WEB_LOCAL_KEY/);
    expect(provider.calls).toHaveLength(1);
    expect(project.summary().agents['browser-use']).toMatchObject({ passed: 0, failed: 0, successRate: null });
    expect(await filesHolding(project.dir, KEY)).toEqual([]);
  });
});
