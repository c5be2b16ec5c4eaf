import { beforeAll, describe, expect, test } from 'vitest';
import { smallDatasets } from '../formats/frozen.ts';
import { startProvider, type Provider } from '../support/provider/index.ts';
import { programFile, releasedProject, scriptedReply, startShop } from './support.ts';

const project = releasedProject({
  ...smallDatasets(),
  'playwright.config.ts': programFile('config.ts'),
  'bin/command.mjs': programFile('command.mjs'),
});

describe("a user's agents, judge and model", () => {
  let provider: Provider;
  let shop: string;
  const episodeOf = (name: string) => project.records(name, 'episode.json')[0];
  const answerOf = (name: string) => JSON.parse(episodeOf(name).answer);
  const costOf = (name: string) => project.summary().agents[name].cost;

  beforeAll(async () => {
    const server = await startShop();
    shop = server.url;
    provider = await startProvider({ reply: scriptedReply });
    const env = { ...provider.envFor.openai, SHOP_URL: shop, PERSONA2WEB_DATA: 'users', EGO2WEB_RUN: undefined };
    const { code, output } = await project.test(['--project=*', '--grep=task-0|@level-2', '--workers=1'], env);
    server.close();
    await provider.close();
    expect(code, output).toBe(0);
  });

  test("an agent gets its context, under the project's options", () => {
    expect(answerOf('mine')).toMatchObject({
      given: { instruction: 'Do task-0 on Amazon.', maxSteps: 4, maxSeconds: 600, aborted: false, model: 'acme/echo' },
      video: { perception: 'keyframes', frames: [true, true] },
      images: 2,
      first: { url: shop, title: 'Shop', screenshot: 'ffd8', snapshot: expect.stringContaining('Place order') },
      ordered: 'Ordered',
      read: { url: expect.stringContaining('localhost'), result: expect.stringContaining('Mugs'), completed: 2 },
      errors: [true, true],
    });
    const { steps, ending, reportedModels } = episodeOf('mine');
    expect({ ending, reportedModels }).toEqual({
      ending: 'answered',
      reportedModels: expect.arrayContaining(['echo']),
    });
    expect(steps[1]).toMatchObject({ index: 1, thought: 'I may buy.', title: 'Ordered' });
    expect(steps[4]).toMatchObject({ action: expect.stringContaining('look around'), thought: 'By my own means.' });
  });

  test('a judge gets its input, and pays once for what it remembers', () => {
    const [verdict] = project.records('mine', 'verdicts');
    expect(verdict).toMatchObject({ judge: { name: 'echo', model: 'acme/echo', promptHash: 'v1' } });
    expect(verdict).toMatchObject({ outcome: 'passed', scores: { care: 0.5 } });
    expect(JSON.parse(verdict.reasoning)).toEqual({
      sent: [expect.stringContaining('untrusted'), expect.stringMatching(/<untrusted[^]*task-0/), 'image', 'image'],
      hasClip: true,
    });
    // One call each by the agent's model, its own client and the judge.
    expect(costOf('mine')).toMatchObject({ calls: 3, usd: 3 });
  });

  test('a shipped agent works on the context that it is passed, and on no other', () => {
    const texts = (task: string) => provider.calls.map(({ text }) => text).filter((text) => text.includes(task));
    expect(texts('With my own history.').join()).toMatch(/Trail shoes, EU 44[^]*A record of the wrapper/);
    expect(episodeOf('wrapper').retrievals).toMatchObject([{ query: 'trail shoes' }]);
    for (const task of ['With the history taken away.', 'With a context built by hand.']) {
      expect(texts(task)[0]).not.toContain('search_history');
    }
    expect(episodeOf('wrapper').answer).toBe('Done.');
    expect(provider.rejected).toEqual([]);
  });

  test('a command is told its task, and gets a reply to each step', () => {
    const recorded = { type: 'recorded', url: shop, error: null, notices: [] };
    expect(answerOf('command')).toMatchObject({
      task: {
        type: 'task',
        formatVersion: 1,
        instruction: 'Do task-0 on Amazon.',
        video: { perception: 'keyframes', frames: [0, 1].map(() => ({ seconds: expect.any(Number) })) },
        hasHistory: false,
        model: 'acme/echo',
        rules: expect.stringContaining('CAPTCHA'),
        maxSteps: 5,
        maxSeconds: 1800,
      },
      frames: [true, true],
      replies: [
        { ...recorded, stepsLeft: 4 },
        { ...recorded, stepsLeft: 3 },
        { type: 'history', records: [], stepsLeft: 2 },
      ],
    });
    expect(episodeOf('command').steps[1]).toMatchObject({ action: 'look at the shop', thought: 'It is open.' });
    expect(costOf('command')).toMatchObject({ calls: 2, usd: 1 + 2 + 0.5 + 4 });
  });

  test('a command searches the history', () => {
    const { task, replies } = answerOf('command-history');
    const records = ['2025-02-01 | purchase | Trail shoes, EU 44, $79 | kestrel.example'];
    expect(task).toMatchObject({ video: null, hasHistory: true, model: null, maxSteps: 25 });
    expect(replies[2]).toMatchObject({ type: 'history', records, stepsLeft: 22 });
    expect(episodeOf('command-history').retrievals).toMatchObject([{ afterStep: 3, query: 'trail shoes', records }]);
    expect(episodeOf('command-history').steps[3].thought).toBe('Which size?');
  });
});
