import { expect, it, vi } from 'vitest';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { FatalModelError } from '../../models/errors.ts';
import { createModel } from '../../models/providers.ts';
import { ego2web } from '../support/commands.ts';
import { inTurn, saying, useProvider, videoPart } from './support.ts';

const { gemini, anthropic } = DEFAULT_MODELS;
const FREE_TIER = /free tier[^]*20 requests a day[^]*footage[^]*\$250/;

it("Gemini's free tier is named by doctor, and when its quota stops a run", async () => {
  const message =
    'You exceeded your current quota. Quota exceeded for GenerateRequestsPerDayPerProjectPerModel-FreeTier';
  const provider = await useProvider(inTurn({ error: { status: 429, message } }));
  await expect(createModel(gemini).generate(saying('Hi'))).rejects.toThrow(FREE_TIER);
  expect((await ego2web(['doctor', '--no-calls'], { env: provider.envFor.gemini })).output).toMatch(FREE_TIER);
});

it('a flex call that is shed with 429 goes at full price after three refusals', async () => {
  const error = { status: 429, retryAfter: 0, message: 'Resource has been exhausted (e.g. check quota).' };
  const provider = await useProvider({ reply: (call) => (call.tier ? { error } : {}) });
  await createModel(gemini).generate({ ...saying('Hi'), tier: 'flex' });
  expect(provider.calls.map(({ tier }) => tier)).toEqual(['flex', 'flex', 'flex', undefined]);
});

it.each([
  [Infinity, 2],
  [2, 1],
])('an upload whose look-up answers 500 for %d times is uploaded %i times in all', async (times, uploads) => {
  let [first, failures] = ['', 0];
  const provider = await useProvider({
    intercept: ({ path }) =>
      path.includes('/v1beta/files/') && (first ||= path) === path && failures++ < times ? { status: 500 } : undefined,
  });
  await createModel(gemini).generate(saying(videoPart(`look-up ${times}`, `look-up ${times}`)));
  expect(provider.uploads).toHaveLength(uploads);
});

it.each([
  'The caller does not have permission',
  'You do not have permission to access the File abc or it may not exist.',
])('a 403 for an active upload names keyframes: %s', async (message) => {
  await useProvider({ reply: () => ({ error: { status: 403, message } }) });
  const error = await createModel(gemini)
    .generate(saying(videoPart(message, message)))
    .catch((thrown) => thrown);
  expect([error instanceof FatalModelError, error.message]).toEqual([
    true,
    expect.stringContaining('EGO2WEB_PERCEPTION=keyframes'),
  ]);
  expect(error.message).not.toContain('GEMINI_API_KEY');
});

it('an Anthropic key that needs a workspace stops the run, and the variable that it names works', async () => {
  const message = 'This API key requires the anthropic-workspace-id header.';
  await useProvider({
    intercept: ({ headers }) => (headers['anthropic-workspace-id'] ? undefined : { status: 400, message }),
  });
  const error = await createModel(anthropic)
    .generate(saying('Hi'))
    .catch((thrown) => thrown);
  expect([error instanceof FatalModelError, error.message]).toEqual([
    true,
    expect.stringContaining('ANTHROPIC_CUSTOM_HEADERS'),
  ]);
  vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', 'anthropic-workspace-id: wrkspc_1');
  expect(await createModel(anthropic).generate(saying('Hi'))).toMatchObject({ stop: 'complete' });
});
