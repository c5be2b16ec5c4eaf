import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Browser } from '@playwright/test';
import type { Action, Observation } from '../../agents/browser/actions.ts';
import { openBrowser } from '../../agents/browser/open.ts';
import type { Attempt } from '../../data/run/attempt.ts';
import { saveEvidence } from '../../data/run/evidence.ts';
import { GOAL_CHECK, type Episode, type Step } from '../../data/run/records.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { readCart } from '../../data/sample/cart.ts';
import { EXAM_PROJECT } from '../../data/sample/exam/key.ts';
import { isSuccess } from '../../data/sample/exam/kinds.ts';
import type { Script } from '../../data/sample/exam/scripts.ts';
import type { ScriptStep } from '../../data/sample/exam/twins.ts';
import { serveSites } from '../../data/sample/sites/server.ts';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import { requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { openVideo } from '../../data/video/video.ts';
import { judgeGoal } from '../../judge/goal.ts';
import { plural } from '../../reporters/format.ts';
import { mapConcurrently } from '../../util/concurrently.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { FORMAT_VERSION } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { withChromium } from '../machine.ts';
import { StatusLine } from '../statusLine.ts';

/** A step spends much of its time waiting for the page to settle. */
const AT_ONCE = Math.min(8, 2 * availableParallelism());

/** Nothing here is slow but a busy machine, and a page that is given up on would spoil its episode. */
const PAGE_TIMEOUT_MS = 20_000;

function actionFor(move: ScriptStep, { elements, title }: Observation): Action {
  if ('read' in move) return { type: 'read', find: move.read };
  const [role, name] = 'search' in move ? ['searchbox', 'Search'] : [move.role, move.click];
  const element = elements.find((each) => each.role === role && each.name.startsWith(name));
  if (!element) throw new Error(`The page "${title}" shows no ${role} "${name}".`);
  const target = { ref: element.ref };
  return 'search' in move
    ? { type: 'type', target, text: move.search, clear: true, submit: true }
    : { type: 'click', target };
}

/** Plays a script in the browser that agents get. It stores the steps, and leaves storing the episode to the caller. */
async function recordEpisode(chromium: Browser, attempt: Attempt, script: Script): Promise<Episode> {
  const { task, moves, answer } = script;
  const started = new Date();
  const steps: Step[] = [];
  const context = await chromium.newContext();
  const sites = await serveSites([script.catalogue]);
  try {
    const page = await context.newPage();
    const browser = await openBrowser({
      page,
      startUrl: `${sites.origin}${task.startUrl}`,
      maxSteps: moves.length + 1,
      allowedHosts: [],
      allowPurchases: false,
      pageTimeoutMs: PAGE_TIMEOUT_MS,
      signal: new AbortController().signal,
      onStep: (step, screenshot) => void steps.push(attempt.saveStep(step, screenshot)),
    });
    let observation = await browser.observe();
    for (const move of moves) {
      observation = await browser.act(actionFor(move, observation));
      if (observation.error) throw new Error(`${observation.action} failed: ${observation.error}`);
    }
    const last = await browser.finish();
    if (steps.some((step) => !step.screenshot)) throw new Error('A screenshot could not be taken.');
    const get = async (route: string): Promise<unknown> => (await page.request.get(sites.origin + route)).json();
    return {
      formatVersion: FORMAT_VERSION,
      id: randomUUID(),
      project: EXAM_PROJECT,
      task,
      repeat: 0,
      instruction: task.instruction,
      startedAt: started.toISOString(),
      durationMs: Date.now() - started.getTime(),
      steps,
      answer,
      ending: 'answered',
      ...last,
      cart: task.goal?.type === 'cart' ? await readCart(get, task) : undefined,
      reportedModels: [],
    };
  } finally {
    sites.close();
    await context.close();
  }
}

function isRecorded(attempt: Attempt): boolean {
  return attempt.episode()?.steps.every((step) => fs.existsSync(attempt.screenshotPath(step) ?? '')) ?? false;
}

/** The goal check reads only the recorded end state, so a script that went astray is never stored under a wrong truth. */
async function addEpisode(browser: Browser, attempt: Attempt, script: Script): Promise<void> {
  fs.rmSync(attempt.dir, { recursive: true, force: true });
  const episode = await recordEpisode(browser, attempt, script);
  const judgement = judgeGoal(episode);
  if (judgement.outcome !== (isSuccess(script.kind) ? 'passed' : 'failed')) {
    throw new Error(`It did not end as scripted. ${judgement.keyPoints?.[0]?.reason ?? judgement.reasoning}`);
  }
  attempt.saveVerdict({
    formatVersion: FORMAT_VERSION,
    episodeId: episode.id,
    judge: GOAL_CHECK,
    ...judgement,
    reportedModels: [],
    judgedAt: new Date().toISOString(),
  });
  attempt.saveEpisode(episode);
}

async function recordAll(browser: Browser, run: RunFolder, scripts: Script[]): Promise<void> {
  const status = new StatusLine();
  let done = 0;
  console.log(`Recording ${plural(scripts.length, 'episode')} in the browser. This is free, and is done once.`);
  await mapConcurrently(scripts, AT_ONCE, async (script) => {
    await addEpisode(browser, run.attempt(EXAM_PROJECT, script.task), script).catch((error: unknown) => {
      const failure = `The exam's episode #${script.task.id} could not be recorded. ${messageOf(error)}`;
      throw new InputError(`${failure}\nThe same command carries on from there.`);
    });
    status.update(`Recorded ${++done} of ${scripts.length}`);
  }).finally(() => status.clear());
}

/** Adds whatever the folder lacks of an exam, so a build that was killed carries on. */
export async function buildExam(run: RunFolder, seed: number, scripts: Script[]): Promise<void> {
  await requireFfmpeg();
  const pending = scripts.filter(({ task }) => !isRecorded(run.attempt(EXAM_PROJECT, task)));
  if (pending.length > 0) await withChromium((browser) => recordAll(browser, run, pending));
  const sample = loadDataset(SAMPLE_PATH);
  const tasks = scripts.map(({ task }) => task);
  const videos = new Set(tasks.map((task) => videoOf(sample, task)));
  await mapConcurrently([...videos], availableParallelism(), async (file) => {
    const video = await openVideo(file);
    for (const task of tasks) if (videoOf(sample, task) === file) await saveEvidence(run, task, video);
  });
  const name = `the judge's exam (seed ${seed})`;
  run.savePlan({
    project: EXAM_PROJECT,
    dataset: { benchmark: 'ego2web', name, isSample: true, hash: hashOf(tasks), size: tasks.length },
    setup: { agent: 'scripted', judge: GOAL_CHECK, details: {} },
    repeats: 1,
    tasks,
  });
}
