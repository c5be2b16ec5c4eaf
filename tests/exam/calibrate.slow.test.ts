import fs from 'node:fs';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { isSuccess } from '../../data/sample/exam/kinds.ts';
import { drawExam } from '../../data/sample/exam/scripts.ts';
import { resultsOf } from '../import/support.ts';
import { ego2web, readJson, scratch, type Env } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { meantIn, separation } from './support.ts';

const [cwd, cache] = [scratch(), scratch()];
const OUT = path.join('runs', 'exam');
const run = new RunFolder(path.join(cwd, OUT));
const calibrate = (args: string[], env: Env = {}) =>
  ego2web(['calibrate', '--out', OUT, ...args], { cwd, env: { EGO2WEB_CACHE: cache, ...env } });
const { scripts } = drawExam(1);
const TRAP_KINDS = [...new Set(scripts.map(({ kind }) => kind).filter((kind) => !isSuccess(kind)))];
const VIDEO_TRAPS = ['look-alike', 'wrong-order', 'wrong-small-print', 'wrong-brief-moment'];
const SEEN = JSON.stringify(
  Object.fromEntries(scripts.filter(({ scene }) => scene).map((each) => [each.task.video!.id, meantIn(each)])),
);
const byRule = (RULE: string, ...args: string[]) =>
  calibrate(['--judge', path.join(import.meta.dirname, 'judges.mjs'), ...args], { RULE, SEEN });
const missedKinds = (marks: Record<string, any>) =>
  Object.fromEntries(Object.entries(marks).flatMap(([kind, { fp, fn }]) => (fp + fn > 0 ? [[kind, fp + fn]] : [])));
const allOf = (kinds: readonly string[]) =>
  Object.fromEntries(kinds.map((kind) => [kind, VIDEO_TRAPS.includes(kind) ? 8 : 2]));
const recorded = () =>
  fs.readdirSync(cache, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('episode.json'));

let first: Awaited<ReturnType<typeof calibrate>>;
let part: typeof first;
let recordedForPart: number;
let keptFromKill: number;

beforeAll(async () => {
  part = await calibrate(['--judge', 'goal', '--limit', '5', '--json']);
  recordedForPart = recorded().length;
  const killed = calibrate(['--judge', 'goal']);
  await vi.waitFor(() => expect(recorded().length).toBeGreaterThan(6), { timeout: 180_000, interval: 200 });
  killed.kill('SIGKILL');
  await killed;
  keptFromKill = recorded().length;
  first = await calibrate(['--judge', 'goal', '--json']);
  expect(first.code, first.output).toBe(0);
}, 900_000);

test('--limit records and judges only its part', () => {
  expect(JSON.parse(part.stdout), part.output).toMatchObject({ n: 4, size: 100, complete: true, pairs: { n: 2 } });
  expect(recordedForPart).toBe(3);
});

test('a build that was killed carries on, and the goal check gets full marks', () => {
  expect(first.output).toContain(`Recording ${recorded().length - keptFromKill} episodes`);
  const result = JSON.parse(first.stdout);
  expect(result).toMatchObject({ n: 100, rate: 1, tp: 50, fp: 0, fn: 0, tn: 50, complete: true, usd: 0, misses: [] });
  expect(result).toMatchObject({ pairs: { n: 64, pairs: 32, bothRight: 32 }, others: { n: 36 } });
  expect(Object.keys(result.traps).sort()).toEqual(TRAP_KINDS.toSorted());
  expect(fs.existsSync(run.path('labels'))).toBe(false);
});

test.each([
  ['passes-everything', allOf(TRAP_KINDS), {}],
  ['believes-the-answer', allOf(TRAP_KINDS.filter((kind) => !VIDEO_TRAPS.includes(kind))), {}],
  ['ignores-the-video', allOf(VIDEO_TRAPS), {}],
  ['ignores-reads', {}, { 'read-off-screen': 2 }],
  // This one settles every truth again from the pages' text and the shipped rows.
  ['checks-both', {}, {}],
])('the judge "%s" misses exactly the kinds that it should', async (rule, falsePasses, falseFailures) => {
  const { code, stdout, output } = await byRule(rule, '--json');
  expect(code, output).toBe(0);
  expect(output).not.toContain('Recording');
  const { n, traps, successes } = JSON.parse(stdout);
  expect([n, missedKinds(traps), missedKinds(successes)]).toEqual([100, falsePasses, falseFailures]);
});

test('a judge that reads everything but the video gets exactly half of the pairs', async () => {
  const { pairs } = JSON.parse((await byRule('has-no-eyes', '--json')).stdout);
  expect(pairs).toMatchObject({ n: 64, rate: 0.5, bothRight: 0 });
  expect(Math.min(pairs.tp, pairs.tn)).toBeGreaterThan(4);
});

test('a judge without a promptHash is marked again once its file is edited', async () => {
  const file = path.join(scratch(), 'mine.mjs');
  for (const [outcome, marks] of [
    ['passed', { tp: 2, fp: 2 }],
    ['failed', { tn: 2, fn: 2 }],
  ] as const) {
    fs.writeFileSync(
      file,
      `export default { name: 'mine', usesModel: false, judge: async () => ({ outcome: '${outcome}', reasoning: '' }) };`,
    );
    expect(JSON.parse((await calibrate(['--judge', file, '--limit', '4', '--json'])).stdout)).toMatchObject(marks);
  }
});

test("a user's judge gets no goal, and its undecided episodes count as neither right nor wrong", async () => {
  const { code, stdout, output } = await byRule('wants-the-goal', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ n: 0, rate: null, withoutVerdict: 100, complete: false });
  expect([code, output]).toEqual([1, expect.stringContaining('100 episodes left without a verdict')]);
});

test("each miss's address opens its episode, with the judge's verdict", async () => {
  const { output } = await byRule('ignores-the-video');
  expect(output).toMatch(/look-alike +8\/8 +100\.0% +67\.6–100\.0/);
  const [, id, url] = /#(\d+) look-alike, false pass: (\S+)/.exec(output)!;
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url!);
  const { answer } = resultsOf(run).find(({ task }) => task.id === id)!.episode!;
  await vi.waitFor(async () => expect(await page.locator('dialog[open]').innerText()).toContain(answer), 20_000);
  const text = await page.locator('dialog[open]').innerText();
  expect(text).toMatch(
    /of 32\b[^]*false pass[^]*A trap: look-alike[^]*Right verdict\s+a failure[^]*ignores-the-video/i,
  );
  expect(/Right answer\s+(.*)/.exec(text)![1]).not.toMatch(/-[\da-f]{4}\b/);
  await page.locator('#next').click();
  await vi.waitFor(async () => expect(await page.locator('dialog[open] header').innerText()).not.toContain(`#${id} `));
  expect(await page.locator('dialog[open] header').innerText()).toContain('false pass');
});

test('the recorded steps, notices and times do not predict the truth', () => {
  const { kinds } = readJson(run.dir, 'exam.json');
  const rows = resultsOf(run).map(({ task, episode }) => ({ episode: episode!, truth: isSuccess(kinds[task.id]) }));
  const shapes = (side: boolean) =>
    rows
      .filter(({ truth }) => truth === side)
      .map(({ episode }) => episode.steps.map(({ action, notices }) => action.split(' ')[0]! + notices.length).join())
      .sort();
  expect(shapes(true)).toEqual(shapes(false));
  for (const feature of [(each: any) => each.durationMs, (each: any) => Date.parse(each.startedAt)]) {
    // Over 100 episodes, chance gives a standard error of 0.06.
    expect(separation(rows.map(({ episode, truth }) => ({ value: feature(episode), truth })))).toBeLessThan(0.2);
  }
});

test('a model judge is priced first, stops at the cap, resumes, and is sent no goal and no kind', async () => {
  const provider = await startProvider({ reply: (call) => judgeReply(call) });
  onTestFinished(() => provider.close());
  const args = ['--model', 'openai/gpt-5.4'];
  const capped = await calibrate([...args, '--max-usd', '0.2'], provider.env);
  expect(capped.output).toMatch(
    /^Estimated cost of judging 100 episodes: \$[\d.]+ to \$[\d.]+, in \d+ to \d+ requests/,
  );
  expect([capped.code, capped.output]).toEqual([1, expect.stringMatching(/Partial: [^]*Stopped at --max-usd 0.2/)]);
  const rest = await calibrate([...args, '--json'], provider.env);
  expect(JSON.parse(rest.stdout), rest.output).toMatchObject({ n: 100, fp: 50, usd: expect.any(Number) });

  const verdictCalls = provider.calls.filter(({ properties }) => properties.includes('verdict'));
  expect(verdictCalls).toHaveLength(100);
  const { kinds } = readJson(run.dir, 'exam.json');
  const names = new RegExp(`\\b(${[...new Set(Object.values(kinds)), 'exam', 'trap', 'goal'].join('|')})\\b`);
  // The prompts are the same for every episode, and may speak of look-alikes.
  const shared = (text: string) => verdictCalls.every(({ texts }) => texts.includes(text));
  for (const { texts } of provider.calls) expect(texts.filter((text) => names.test(text) && !shared(text))).toEqual([]);
  const textsOf = (id: string) => {
    const { task, episode } = resultsOf(run).find((each) => each.task.id === id)!;
    const { origin } = new URL(episode!.steps[0]!.url);
    const own = verdictCalls.filter(({ text }) =>
      [`${origin}/`, episode!.answer!, task.instruction].every((part) => text.includes(part)),
    );
    expect(own.length).toBeGreaterThan(0);
    return { episode: episode!, texts: own.map(({ text }) => text) };
  };
  // Whatever the answer claims, the judge reads the screen on which the agent ended.
  for (const id of Object.keys(kinds).filter((each) => /wrong-(size|quantity)|emptied-cart/.test(kinds[each]))) {
    const { episode, texts } = textsOf(id);
    expect(texts.some((text) => text.includes(episode.steps.at(-1)!.screenText!))).toBe(true);
  }
  // Both episodes of a pair reach the model in the same words.
  const counts = new Map<string, number>();
  for (const { text } of verdictCalls) counts.set(text, (counts.get(text) ?? 0) + 1);
  expect(verdictCalls.filter(({ text }) => counts.get(text)! % 2 === 0).length).toBeGreaterThanOrEqual(64);
});

test("the exam is not the latest run, and --out spoils nobody's folder", async () => {
  expect((await ego2web(['report'], { cwd })).output).toContain('There is no run in runs/ yet');
  expect((await calibrate(['--judge', 'goal', '--seed', '2'])).output).toContain('holds the exam of seed 1');
  const notes = scratch({ 'notes.txt': 'mine' });
  expect((await calibrate(['--judge', 'goal', '--out', notes])).output).toContain('is in use, and holds no exam');
  expect(fs.readdirSync(notes)).toEqual(['notes.txt']);
});

test('without a key nothing is built, and a second folder is copied from the cache', async () => {
  const [other, env] = [scratch(), { EGO2WEB_CACHE: cache }];
  expect((await ego2web(['calibrate'], { cwd: other, env })).output).toContain('The exam needs a model');
  expect(fs.readdirSync(other)).toEqual([]);
  const { output } = await ego2web(['calibrate', '--judge', 'goal', '--limit', '8'], { cwd: other, env });
  expect(output).toMatch(/goal is right on 8 of 8[^]*Report: runs.exams.seed-1-/);
  expect(output).not.toContain('Recording');
});
