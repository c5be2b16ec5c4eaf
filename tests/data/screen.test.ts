import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { nextDomains, readTaskPlan } from '../../data/authoring/taskPlan.ts';
import { duplicateOf, screen } from '../../data/authoring/screen.ts';
import type { UnscreenedDraft } from '../../data/authoring/write.ts';
import { rememberIn } from '../../util/cache.ts';
import { openVideo, type Video } from '../../data/video/video.ts';
import { NO_USAGE, type Model, type Segment } from '../../models/model.ts';
import { scratch } from '../support/commands.ts';
import { clockVideo } from './videos.ts';

const DRAFT: UnscreenedDraft = {
  instruction: 'On Wikipedia, open the article for the vegetable that I slice second.',
  domain: 'Knowledge Lookup',
  site: 'Wikipedia',
  target: 'aubergine',
  cues: [
    { what: 'colour', value: 'dark purple' },
    { what: 'state', value: 'whole' },
  ],
  clues: [{ start: 2, end: 4 }],
  whyVideo: 'Any vegetable can be sliced.',
  difficulty: 'easy',
};
const asking = (instruction: string) => ({ instruction });

let video: Video;
beforeAll(async () => {
  vi.stubEnv('EGO2WEB_CACHE', scratch());
  video = await openVideo(clockVideo('clock.mp4'));
});
afterAll(() => vi.unstubAllEnvs());

/** One reply holds the fields of every question, since each schema keeps only its own. */
async function screened(change: Partial<UnscreenedDraft>, replies: object = {}) {
  const shown: Segment[][] = [];
  const reply = { guess: 'a carrot', sameThing: false, seen: 'a courgette', confirmed: true, ...replies };
  const model: Model = {
    id: 'scripted/model',
    async generate({ messages }) {
      shown.push(messages[0]!.parts);
      return { text: JSON.stringify(reply), stop: 'complete', usage: NO_USAGE, reportedModel: 'model' };
    },
  };
  const plan = readTaskPlan({ sites: 'wikipedia.org, rewe.de', tasks: 3 });
  const screening = { video, plan, textModel: model, visionModel: model, remember: rememberIn(scratch()) };
  return { rejection: await screen({ ...DRAFT, ...change }, screening), shown };
}

test.each<[string, RegExp, Partial<UnscreenedDraft>, Partial<UnscreenedDraft>]>([
  [
    'span',
    /00:02-00:12 is not within the video/,
    { clues: [{ start: 2, end: 12 }] },
    { clues: [{ start: 2, end: 10 }] },
  ],
  ['span', /no clue span/, { clues: [] }, { clues: [{ start: 2, end: 2 }] }],
  [
    'site',
    /"lidl-de" is not on the list/,
    { site: 'lidl.de', instruction: 'On lidl.de, find what I slice.' },
    { site: 'rewe.de', instruction: 'On REWE.de, find what I slice.' },
  ],
  ['site', /"amazon" is not/, asking('Find it on Wikipedia and Amazon.'), asking('Find it on en.wikipedia.org.')],
  ['site', /does not name its site/, asking('Look up what I slice.'), asking('Look up what I slice on wikipedia.')],
  ['cues', /fewer than 2/, { cues: DRAFT.cues.slice(1) }, {}],
  [
    'giveaway',
    /"aubergine"/,
    asking('On Wikipedia, look up the Aubergines.'),
    asking('On Wikipedia, look up the food.'),
  ],
  [
    'giveaway',
    /"dark purple"/,
    asking('On Wikipedia, look up the purple, dark one.'),
    asking('On Wikipedia, look up the wholesome one that I slice in the dark.'),
  ],
])('the %s rule says %s at no cost, and keeps a near case', async (rule, reason, bad, good) => {
  expect(await screened(bad)).toEqual({ rejection: { rule, reason: expect.stringMatching(reason) }, shown: [] });
  expect((await screened(good)).rejection).toBeUndefined();
});

describe('the guessable rule', () => {
  test.each([
    [{ guess: 'Probably an aubergine.' }, 'guessable'],
    [{ guess: 'eggplant', sameThing: true }, 'guessable'],
    [{ guess: 'a vegetable', sameThing: false }, undefined],
  ])('on %j gives %s', async (replies, rule) => {
    expect((await screened({}, replies)).rejection?.rule).toBe(rule);
  });

  test('shows its model the instruction and nothing else', async () => {
    const [guess] = (await screened({})).shown;
    expect(guess).toEqual([{ type: 'text', text: expect.stringContaining(DRAFT.instruction) }]);
    expect(JSON.stringify(guess)).not.toMatch(/aubergine|purple/);
  });
});

describe('the unconfirmed rule', () => {
  test('shows frames of the span only, and keeps what they confirm', async () => {
    const { rejection, shown } = await screened({});
    const labels = shown
      .at(-1)!
      .flatMap((part) => (part.type === 'text' && part.text.startsWith('Frame') ? part.text : []));
    expect(rejection).toBeUndefined();
    expect(JSON.stringify(shown.at(-1))).toContain(DRAFT.instruction);
    expect(labels).toEqual(Array(8).fill(expect.stringMatching(/^Frame at 00:0[23]/)));
  });

  test.each([
    [false, /It saw: a courgette/],
    ['perhaps', /could not be checked/],
  ])('rejects on the answer %s', async (confirmed, reason) => {
    const { rejection } = await screened({}, { confirmed });
    expect(rejection).toEqual({ rule: 'unconfirmed', reason: expect.stringMatching(reason) });
  });
});

test('the duplicate rule folds a rewording, and keeps another target, goal or site', () => {
  const against = (change: Partial<UnscreenedDraft>) =>
    duplicateOf({ ...DRAFT, ...change }, [{ ...DRAFT, id: 4 }])?.reason;
  expect(against(asking('Open the Wikipedia article on the second vegetable I slice.'))).toMatch(/same as draft 4/);
  expect(against({ target: 'red onion' })).toBeUndefined();
  expect(against(asking('On Wikipedia, report which country grows most of what is on my board.'))).toBeUndefined();
  expect(against({ site: 'rewe.de' })).toBeUndefined();
});

describe('the mix of domains', () => {
  test("is the paper's by default", () => {
    const domains = nextDomains(readTaskPlan({ tasks: 500 }), []);
    expect([...new Set(domains)].map((name) => domains.filter((each) => each === name).length)).toEqual([
      230, 132, 92, 31, 15,
    ]);
  });

  test('makes up for what screening took away', () => {
    const plan = readTaskPlan({ mix: 'ecommerce=50%, maps=50%', tasks: 2 });
    expect(nextDomains(plan, ['E-Commerce', 'E-Commerce'])).toEqual(['Local / Maps', 'Local / Maps']);
  });

  test.each([
    [{ mix: 'food=1' }, /"food" is not a domain/],
    [{ mix: 'others=lots' }, /"lots" is not a weight/],
    [{ mix: 'media=1', sites: 'Amazon' }, /asks for Media Retrieval, but --sites has no site/],
  ])('%j is refused', (options, message) => {
    expect(() => readTaskPlan({ ...options, tasks: 3 })).toThrow(message);
  });
});
