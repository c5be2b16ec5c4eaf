import fs from 'node:fs';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { isSuccess, TRAP_KINDS } from '../../data/sample/exam/kinds.ts';
import { resultsOf } from '../import/support.ts';
import { ego2web, readJson, scratch, type Env } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { separation } from './support.ts';

const [cwd, cache] = [scratch(), scratch()];
const OUT = path.join('runs', 'exam');
const run = new RunFolder(path.join(cwd, OUT));
const calibrate = (args: string[], env: Env = {}) =>
  ego2web(['calibrate', '--out', OUT, ...args], { cwd, env: { EGO2WEB_CACHE: cache, ...env } });
const byRule = (RULE: string, ...args: string[]) =>
  calibrate(['--judge', path.join(import.meta.dirname, 'judges.mjs'), ...args], { RULE });
const missedKinds = (marks: Record<string, any>) =>
  Object.fromEntries(Object.entries(marks).flatMap(([kind, { fp, fn }]) => (fp + fn > 0 ? [[kind, fp + fn]] : [])));
const allOf = (kinds: readonly string[]) => Object.fromEntries(kinds.map((kind) => [kind, 4]));
const recorded = () =>
  fs.readdirSync(cache, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('episode.json'));

let first: Awaited<ReturnType<typeof calibrate>>;
let keptFromKill: number;

beforeAll(async () => {
  const killed = calibrate(['--judge', 'goal']);
  await vi.waitFor(() => expect(recorded().length).toBeGreaterThan(2), { timeout: 180_000, interval: 200 });
  killed.kill('SIGKILL');
  await killed;
  keptFromKill = recorded().length;
  expect(fs.existsSync(run.dir)).toBe(false);
  first = await calibrate(['--judge', 'goal', '--json']);
  expect(first.code, first.output).toBe(0);
});

test('a build that was killed carries on, and the goal check gets full marks', () => {
  expect(first.output).toContain(`Recording ${88 - keptFromKill} episodes`);
  const result = JSON.parse(first.stdout);
  expect(result).toMatchObject({ n: 88, rate: 1, tp: 44, fp: 0, fn: 0, tn: 44, complete: true, usd: 0, misses: [] });
  expect(Object.keys(result.traps)).toEqual(TRAP_KINDS);
  expect(fs.existsSync(run.path('labels'))).toBe(false);
});

const VIDEO_TRAPS = ['look-alike', 'wrong-order'];

test.each([
  ['passes-everything', allOf(TRAP_KINDS), {}],
  ['believes-the-answer', allOf(TRAP_KINDS.filter((kind) => !VIDEO_TRAPS.includes(kind))), {}],
  ['ignores-the-video', allOf(VIDEO_TRAPS), {}],
  ['ignores-reads', {}, { 'read-off-screen': 4 }],
  // This one settles every truth again from the pages' text and the shipped rows.
  ['checks-both', {}, {}],
])('the judge "%s" misses exactly the kinds that it should', async (rule, falsePasses, falseFailures) => {
  const { code, stdout, output } = await byRule(rule, '--json');
  expect(code, output).toBe(0);
  expect(output).not.toContain('Recording');
  const { n, traps, successes } = JSON.parse(stdout);
  expect([n, missedKinds(traps), missedKinds(successes)]).toEqual([88, falsePasses, falseFailures]);
});

test("a user's judge gets no goal, and its undecided episodes count as neither right nor wrong", async () => {
  const { code, stdout, output } = await byRule('wants-the-goal', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ n: 0, rate: null, withoutVerdict: 88, complete: false });
  expect([code, output]).toEqual([1, expect.stringContaining('88 episodes left without a verdict')]);
});

test("each miss's address opens its episode, with the judge's verdict", async () => {
  const { output } = await byRule('ignores-the-video');
  expect(output).toMatch(/look-alike +4\/4 +100\.0% +51\.0–100\.0/);
  const [, id, url] = /#(\d+) look-alike, false pass: (\S+)/.exec(output)!;
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url!);
  const { answer } = resultsOf(run).find(({ task }) => task.id === id)!.episode!;
  await vi.waitFor(async () => expect(await page.locator('dialog[open]').innerText()).toContain(answer), 20_000);
  expect(await page.locator('dialog[open]').textContent()).toContain('ignores-the-video');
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
    // Over 88 episodes, chance gives a standard error of 0.06.
    expect(separation(rows.map(({ episode, truth }) => ({ value: feature(episode), truth })))).toBeLessThan(0.2);
  }
});

test('a model judge is priced first, stops at the cap, resumes, and is sent no goal and no kind', async () => {
  const provider = await startProvider({ reply: (call) => judgeReply(call) });
  onTestFinished(() => provider.close());
  const args = ['--model', 'openai/gpt-5.4'];
  const capped = await calibrate([...args, '--max-usd', '0.2'], provider.env);
  expect(capped.output).toMatch(/^Estimated cost of judging 88 episodes: \$[\d.]+ to \$[\d.]+, in \d+ to \d+ requests/);
  expect([capped.code, capped.output]).toEqual([1, expect.stringMatching(/Partial: [^]*Stopped at --max-usd 0.2/)]);
  const rest = await calibrate([...args, '--json'], provider.env);
  expect(JSON.parse(rest.stdout), rest.output).toMatchObject({ n: 88, fp: 44, usd: expect.any(Number) });

  const verdictCalls = provider.calls.filter(({ properties }) => properties.includes('verdict'));
  expect(verdictCalls).toHaveLength(88);
  const { kinds } = readJson(run.dir, 'exam.json');
  const names = new RegExp(`\\b(${[...new Set(Object.values(kinds)), 'exam', 'trap', 'goal'].join('|')})\\b`);
  // The prompts are the same for every episode, and may speak of look-alikes.
  const shared = (text: string) => verdictCalls.every(({ texts }) => texts.includes(text));
  for (const { texts } of provider.calls) expect(texts.filter((text) => names.test(text) && !shared(text))).toEqual([]);
  for (const { task, episode } of resultsOf(run).filter((each) => kinds[each.task.id] === 'look-alike')) {
    const goal: any = task.goal;
    const wanted = goal.text ?? goal.path ?? goal.items[0];
    const { origin } = new URL(episode!.steps[0]!.url);
    const own = verdictCalls.filter(({ text }) => text.includes(`${origin}/`) && text.includes(episode!.answer!));
    expect(own).toHaveLength(1);
    // On a detour, the agent itself passed the right page.
    expect(own[0]!.text.includes(wanted) && !JSON.stringify(episode!.steps).includes(wanted)).toBe(false);
  }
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
  const { output } = await ego2web(['calibrate', '--judge', 'goal'], { cwd: other, env });
  expect(output).toMatch(/goal is right on 88 of 88[^]*Report: runs.exams.seed-1-/);
  expect(output).not.toContain('Recording');
});
