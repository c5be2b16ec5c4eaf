import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serve } from '../browser/support.ts';
import { allureResults, isAgentCall, move } from '../support/benchmark.ts';
import { NO_REAL, REAL, userProject } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';

describe.skipIf(NO_REAL)('needs ../shared/real', () => {
  test.for([
    { name: 'gemini', api: 'gemini', videos: 1, images: 1 },
    { name: 'gpt', api: 'openai', videos: 0, images: 17 },
    { name: 'claude', api: 'anthropic', videos: 0, images: 1 },
    { name: 'local', api: 'local', videos: 0, images: 9 },
  ] as const)('$name takes the kitchen clips to a score with its own key alone', async ({ name, api, ...seen }) => {
    const site = await serve({
      '/': '<form action="/found"><input name="q" aria-label="Search"></form>',
      '/found': 'Found',
    });
    const provider = await startProvider({
      reply(call) {
        if (!isAgentCall(call)) return judgeReply(call);
        const ref = /"Search".*\[ref=(\w+)\]/.exec(call.text)?.[1];
        return ref ? move('search', { ref, text: 'cucumber' }) : move('answer', { text: 'Found it.' });
      },
    });
    onTestFinished(() => provider.close());
    const project = userProject();
    const env = { ...provider.envFor[api], EGO2WEB_DATA: path.join(REAL, 'kitchen'), EGO2WEB_START_URL: site.origin };
    expect(await project.test([`--project=${name}`], env)).toMatchObject({ code: 0 });
    expect(provider.rejected).toEqual([]);
    expect(project.summary()).toMatchObject({ complete: true, agents: { [name]: { total: 6, passed: 6 } } });
    expect(allureResults(project.run).map(({ status }) => status)).toEqual(Array(6).fill('passed'));
    expect(site.hits.filter((hit: string) => hit.includes('/found'))).toHaveLength(6);
    const { videos, images } = provider.calls.find(isAgentCall)!;
    expect({ videos: videos.length, images: images.length }).toEqual(seen);
    expect(provider.calls.map(stageOf)).toEqual(expect.arrayContaining(['key points', 'relevance', 'verdict']));
  });

  test('the official rows list without their videos, and a tag selects among them', async () => {
    const project = userProject();
    const list = (...args: string[]) => project.test(['--list', ...args], { EGO2WEB_DATA: path.join(REAL, 'ego2web') });
    expect((await list()).output).toContain('Total: 14 tests');
    const { output } = await list('--grep', '@knowledge-lookup');
    expect(output).toContain('#30 Find the manufacturers');
    expect(output).not.toContain('#35 ');
  });
});

test('on the sample, the ablation prints a row for each perception, and how often judge and goal agree', async () => {
  const provider = await startProvider({
    reply: (call) => (isAgentCall(call) ? move('answer', { text: 'No idea.' }) : judgeReply(call)),
  });
  onTestFinished(() => provider.close());
  const project = userProject();
  const { output } = await project.test(['--project=ablation-*', '-g', '#(6|10) '], provider.envFor.gemini);
  const { agents } = project.summary();
  for (const perception of ['video', 'keyframes', 'captions', 'none']) {
    expect(agents[`ablation-${perception}`]).toMatchObject({ total: 2, passed: 2 });
    expect(output).toMatch(new RegExp(`ablation-${perception}\\s+100\\.0%`));
  }
  expect(output).toMatch(/Success by domain\s+Agent +Perception +Media Retrieval +Knowledge Lookup +All/);
  expect(output.replace(/\s+/g, ' ')).toContain(
    '(gemini/gemini-3.8-flash) disagreed with the goal check on 2 of 2 episodes',
  );
});
