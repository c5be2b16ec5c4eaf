// Runs one scripted task through `playwright test` and the real SDKs, and prices each request that arrives.
// - The task has 15 steps and a silent three-minute video. Every screenshot is distinct and reaches the verdict.
// - Caches follow each provider's documented rules, but Gemini's implicit cache never hits. Every flex call is served as flex.
// - Captions are paid for with each task, although the official 500 tasks share 310 videos.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_MODELS } from '../../../models/defaults.ts';
import { longTaskFiles } from '../longTask.ts';
import { dollarsByKind, dollarsOf, PURPOSES, withoutFlex, withUsualThinking, type Request } from './prices.ts';
import { requestsOf, type SetUp } from './requests.ts';

/**
 * The requests of commit 3ea3fa8, one a line. To record them again:
 *
 *     git worktree add ../released 3ea3fa8 && (cd ../released && npm ci)
 *     RELEASED_BUILD=../released npm run bench -- tests/bench/cost
 */
const RECORD = path.join(import.meta.dirname, 'released.jsonl');
const { RELEASED_BUILD } = process.env;
const TASKS = 500;

const ALONE: SetUp[] = [
  { project: 'gemini', keys: ['gemini'] },
  { project: 'gpt', keys: ['openai'] },
  { project: 'claude', keys: ['anthropic'] },
];
const FLEX = { EGO2WEB_TIER: 'flex' };
const WITH_GEMINI: SetUp = {
  project: 'claude',
  keys: ['anthropic', 'gemini'],
  env: { ...FLEX, EGO2WEB_CAPTION_MODEL: DEFAULT_MODELS.gemini, EGO2WEB_JUDGE: DEFAULT_MODELS.gemini },
};

const taskFiles = () => longTaskFiles('480x360', '00:30-00:40');
const perRun = (usd: number) => `$${(usd * TASKS).toFixed(0)}`;
const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

function releasedRequests(project: string): Request[] {
  const lines = readFileSync(RECORD, 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line)).filter((request) => request.project === project);
}

function whereItGoes(requests: Request[]): string[] {
  return PURPOSES.flatMap((purpose) => {
    const own = requests.filter((request) => request.purpose === purpose);
    const kinds = Object.entries(dollarsByKind(own)).flatMap(([kind, usd]) =>
      usd > 0 ? `${kind} ${perRun(usd)}` : [],
    );
    return own.length > 0 ? `    ${purpose} ${perRun(dollarsOf(own))}, ${own.length} a task: ${kinds.join(', ')}` : [];
  });
}

function comparison(now: Request[], before: Request[], name: string, target?: number): string {
  const share = (requests: Request[]) => dollarsOf(requests) / dollarsOf(before);
  const verdict = target ? ` (target ${percent(target)}: ${share(now) <= target ? 'met' : 'MISSED'})` : '';
  return `  ${percent(share(now))} of ${name}${verdict}`;
}

function report(name: string, now: Request[], before: Request[], target?: number): string {
  const ifSo = (requests: Request[]) =>
    `${perRun(dollarsOf(requests))} (${percent(dollarsOf(requests) / dollarsOf(before))})`;
  return [
    `${name}, simulated, for ${TASKS} tasks`,
    `  3ea3fa8: ${perRun(dollarsOf(before))}`,
    ...whereItGoes(before),
    `  now: ${perRun(dollarsOf(now))}`,
    ...whereItGoes(now),
    comparison(now, before, '3ea3fa8', target),
    `  without flex ${ifSo(withoutFlex(now))}; if low effort saves nothing ${ifSo(withUsualThinking(now))}`,
  ].join('\n');
}

test.runIf(RELEASED_BUILD)('records the requests of the released build', async () => {
  const [files, lines] = [taskFiles(), [] as string[]];
  for (const setUp of ALONE) {
    const requests = await requestsOf(files, { ...setUp, build: RELEASED_BUILD });
    lines.push(...requests.map((request) => `${JSON.stringify({ project: setUp.project, ...request })}\n`));
  }
  writeFileSync(RECORD, lines.join(''));
});

test.each([
  { ...ALONE[0], target: 0.5 },
  { ...ALONE[1], target: 0.7 },
])('the price of a 15-step task on $project', async ({ target, ...setUp }) => {
  const [now, before] = [await requestsOf(taskFiles(), { ...setUp, env: FLEX }), releasedRequests(setUp.project)];
  console.log(report(setUp.project, now, before, target));
  expect(dollarsOf(now) / dollarsOf(before)).toBeLessThanOrEqual(target);
});

test('the price of a 15-step task on claude, alone and with Gemini as captioner and judge', async () => {
  const [files, before] = [taskFiles(), releasedRequests('claude')];
  const alone = await requestsOf(files, { ...ALONE[2], env: FLEX });
  const helped = await requestsOf(files, WITH_GEMINI);
  console.log(report('claude alone', alone, before));
  console.log(
    `${report('claude with Gemini', helped, before, 0.5)}\n${comparison(helped, alone, 'claude alone now', 0.5)}`,
  );
  expect(dollarsOf(helped) / dollarsOf(before)).toBeLessThanOrEqual(0.5);
});
