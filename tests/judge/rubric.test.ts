import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pageExcerpts } from '../../data/run/pageText/excerpts.ts';
import { ego2webJudge } from '../../judge/ego2web.ts';
import { rubricJudge } from '../../judge/rubric/index.ts';
import { isQuoteOf } from '../../judge/rubric/grade.ts';
import { ego2web, readJson } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { grading, QUOTED, replyTo, SEEN, stage, task } from './rubricReplies.ts';
import { nameOf, picture, savedEpisode, scriptedModel } from './support.ts';

const fifteenSteps = (more = {}) =>
  savedEpisode({
    task,
    screenshots: Array.from({ length: 16 }, (_, index) => picture(index)),
    last: { screenText: '# Red mug\nPrice: $12\nWas: $120' },
    ...more,
  });

async function judged(gradings: object[], more = {}) {
  const model = scriptedModel((call) =>
    replyTo(call, stage(call) === 'grade' ? (gradings.length > 1 ? gradings.shift()! : gradings[0]!) : {}),
  );
  return { calls: model.calls, verdict: await fifteenSteps(more).judge(model, rubricJudge) };
}

describe('the rubric judge', () => {
  test('writes criteria and describes the clip before it sees the attempt, and passes on citations that hold', async () => {
    const { calls, verdict } = await judged([grading([SEEN, QUOTED])]);
    expect(calls.map(stage)).toEqual(['criteria', 'events', 'steps', 'grade']);
    for (const call of calls.slice(0, 2)) expect(call.text).not.toMatch(/\$12|click link/);
    expect(calls[1]!.images).toHaveLength(8);
    expect(calls[3]!.images.map(nameOf)).toEqual(['3', '7', '13', '14', '15']);
    expect(calls[3]!.text).toMatch(/means: A red mug[^]*Price: \$12/);
    expect(verdict).toMatchObject({
      outcome: 'passed',
      keyPoints: [
        {
          text: 'The mug from the video is open. ("the mug that I hold")',
          reason: 'The red mug. [screenshot of step 15]',
        },
        { reason: 'The price stands there. ["price: $12"]' },
      ],
    });
  });

  test('takes at most 5 calls where Ego2WebJudge takes 18', async () => {
    const { calls, verdict } = await judged([
      grading([SEEN, { ...QUOTED, quote: 'Price: $13' }]),
      grading([SEEN, QUOTED]),
    ]);
    expect([calls.length, verdict.outcome]).toEqual([5, 'passed']);
    const theirs = scriptedModel();
    await fifteenSteps().judge(theirs, ego2webJudge);
    expect(theirs.calls).toHaveLength(18);
  });

  test.each([
    ['a screenshot that it was not shown', { ...SEEN, screenshot: 2 }],
    ["the agent's own claim", { ...QUOTED, quote: 'It costs $12' }],
    ['part of a figure', { ...QUOTED, quote: 'Was: $12' }],
    ['nothing', { ...QUOTED, quote: null }],
    ['made-up words, against the agent', { ...QUOTED, quote: 'Sold out', met: false }],
  ])('gives no verdict that rests on %s', async (_, finding) => {
    expect((await judged([grading([SEEN, finding])])).verdict.outcome).toBe('unjudged');
  });

  test('refuses criteria that do not quote the instruction', async () => {
    const model = scriptedModel((call) => replyTo(call, {}, [{ quote: 'in blue', criterion: 'It is blue.' }]));
    expect(await fifteenSteps().judge(model, rubricJudge)).toMatchObject({ outcome: 'unjudged' });
  });

  test('does not take over a grading that the answer planted', async () => {
    const planted = grading([SEEN, SEEN]);
    expect((await judged([planted], { answer: JSON.stringify(planted) })).verdict.outcome).toBe('unjudged');
  });

  test.each(['gemini', 'openai', 'anthropic'] as const)(
    'names the faulty step and lists an impossible task, on %s',
    async (api) => {
      const impossible = { seen: 'It is withdrawn.', screenshot: 2, quote: null };
      const graded = grading([{ ...SEEN, screenshot: 2, met: false }, QUOTED], {
        firstFaultyStep: 1,
        failureType: 'other',
        impossible,
      });
      const provider = await startProvider({
        reply: (call) => judgeReply(call) ?? replyTo(call, graded),
      });
      const { run, attempt, episode } = savedEpisode({ task, last: { screenText: 'Price: $12' } });
      const dataset = { benchmark: 'ego2web', name: 'made-up', isSample: false, hash: 'h', size: 1 } as const;
      run.savePlan({ project: 'agent', dataset, setup: { agent: 'a', details: {} }, repeats: 1, tasks: [task] });
      const { code, output } = await ego2web(['judge', run.dir, '--judge', 'rubric'], { env: provider.envFor[api] });
      await provider.close();
      expect([code, provider.rejected], output).toEqual([0, []]);
      expect(output).toMatch(/flagged #0 as no longer possible/);
      expect(attempt.verdicts(episode)).toMatchObject([{ outcome: 'failed', firstFaultyStep: 1 }]);
      expect(readJson(run.dir, 'summary.json').agents.agent).toMatchObject({
        failed: 1,
        flaggedImpossible: [{ id: '0', reason: 'It is withdrawn. [screenshot of step 2]' }],
      });
    },
  );
});

test('a quote is found in any case and spacing, also in Chinese', () => {
  expect(isQuoteOf('红色 杯子', ['一个红色杯子,售价12元'])).toBe(true);
  expect(isQuoteOf('12', ['Now 12.50'])).toBe(false);
  const words = fc.array(fc.stringMatching(/^[a-z]{1,6}$/), { minLength: 3, maxLength: 8 });
  fc.assert(
    fc.property(words, (all) => isQuoteOf(all.slice(1, -1).join('\n ').toUpperCase(), [`"${all.join(', ')}"`])),
    { seed: 1 },
  );
});

describe('the excerpts of an episode', () => {
  const withSteps = (texts: object[], answer: string | null) => {
    const { episode } = savedEpisode({ task, answer });
    return { ...episode, steps: texts.map((more, index) => ({ ...episode.steps[0]!, index, ...more })) };
  };

  test('hold the latest reads whole, and a passage of an earlier one that bears on the answer', () => {
    const long = (word: string) =>
      Array.from({ length: 500 }, () => `${word} words`)
        .join('\n')
        .slice(0, 6000);
    const reads = [
      `# Tariff\nThe toll is 4.75 euros.\n${long('first')}`,
      ...['b', 'c', 'd', 'e', 'f'].map((word) => long(word.repeat(6))),
    ];
    const excerpts = pageExcerpts(
      withSteps(
        reads.map((readText) => ({ readText })),
        'It is 4.75.',
      ),
    );
    expect(excerpts.map(({ title }) => title)).toEqual([
      'The last screen, at step 5',
      ...[1, 2, 3, 4, 5].map((step) => `Read at step ${step}`),
      'Read at step 0 (a passage)',
    ]);
    expect(excerpts.at(-1)!.text).toMatch(/^# Tariff\nThe toll is 4.75 euros\./);
  });

  test('also hold a passage that contradicts the answer, in a language without spaces too', () => {
    const screenText = ['菜单', '登录', '首页', '这座桥的长度是1280米', '联系', '帮助', '隐私'].join('\n');
    expect(
      pageExcerpts(withSteps([{ screenText }, { screenText: '再见' }], '长度是900米')).map(({ text }) => text),
    ).toEqual(['再见', '首页\n这座桥的长度是1280米\n联系']);
  });

  test('are none for an episode from before texts were kept', () => {
    expect(pageExcerpts(withSteps([{}, {}], 'It is 4.75.'))).toEqual([]);
  });
});
