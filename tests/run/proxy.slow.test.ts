import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startHub } from '../data/hub.ts';
import { PAGE_TASK } from '../external/support.ts';
import { datasetFiles, filesHolding, isAgentCall, move, rows } from '../support/benchmark.ts';
import { ego2web, scratch, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { behindProxy, startProxy } from '../support/proxy.ts';

test('with a proxy in .env, hosted models and uploads go through it, and this machine is reached directly', async () => {
  const proxy = await startProxy();
  const provider = await startProvider({
    reply: (call) => (isAgentCall(call) ? move('answer', { text: 'Done.' }) : judgeReply(call)),
  });
  onTestFinished(() => provider.close());
  const hosted = Object.entries(provider.env).map(([name, value]) => [
    name,
    name.endsWith('BASE_URL') ? behindProxy(value) : value,
  ]);
  const env = { ...Object.fromEntries(hosted), ...proxy.trust };
  const project = userProject({ '.env': `https_proxy=${proxy.url}\nHTTP_PROXY=${proxy.url}\n` });
  const projects = ['gemini', 'gpt', 'claude', 'local'];
  const args = [...projects.map((name) => `--project=${name}`), '-g', `#${PAGE_TASK.id} `, '--workers=1'];
  const { output } = await project.test(args, { ...env, EGO2WEB_PERCEPTION: 'none' });
  expect(project.summary().complete, output).toBe(true);
  expect(new Set(provider.calls.map(({ api }) => api))).toEqual(new Set(['gemini', 'openai', 'anthropic', 'local']));
  expect(provider.uploads.length).toBeGreaterThan(0);
  expect(proxy.hits.filter((hit) => /127\.0\.0\.1|localhost/.test(hit))).toEqual([]);

  proxy.refuses = 403;
  const refused = await project.test(['--project=gpt', '-g', '#1[01] '], { ...env, EGO2WEB_RUN: 'refused' });
  expect(refused.output).toMatch(/The run stopped early\. The proxy \S+ in HTTPS_PROXY refused to reach far\.test/);
  expect(output + refused.output).not.toContain('marker');
  expect(await filesHolding(project.dir, 'marker%2377')).toEqual(['.env']);
});

test("a download's listing, redirects and files go through the proxy, whose refusal is not the hub's", async () => {
  const files = Object.entries(datasetFiles(rows(1))).map(
    ([name, content]) => [name.slice(5), Buffer.from(content)] as const,
  );
  const [proxy, hub] = await Promise.all([startProxy(), startHub(Object.fromEntries(files))]);
  hub.published = behindProxy;
  const env = { HF_ENDPOINT: behindProxy(hub.env.HF_ENDPOINT), ...proxy.trust };
  const cwd = scratch({ '.env': `HTTPS_PROXY=${proxy.url}` });
  const refused = await ego2web(['download'], { cwd, env: { ...env, https_proxy: `me:wrong-word@${proxy.host}` } });
  expect(refused.output).toMatch(/The proxy \S+ in HTTPS_PROXY refused .*\(HTTP 407\)\. Check the user and password/);
  expect(refused.output).not.toMatch(/wrong-word|HF_TOKEN/);
  expect(existsSync(path.join(cwd, 'datasets/ego2web'))).toBe(false);
  const { code, output } = await ego2web(['download'], { cwd, env });
  expect(code, output).toBe(0);
  for (const [name, content] of files)
    expect(readFileSync(path.join(cwd, `datasets/ego2web/${name}`))).toEqual(content);
});
