import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import type { Browser } from '@playwright/test';
import type { Action, Observation } from '../../agents/browser/actions.ts';
import { openBrowser } from '../../agents/browser/open.ts';
import type { Attempt } from '../../data/run/attempt.ts';
import type { Episode, Step } from '../../data/run/records.ts';
import { readCart } from '../../data/sample/cart.ts';
import { EXAM_PROJECT } from '../../data/sample/exam/key.ts';
import { isSuccess } from '../../data/sample/exam/kinds.ts';
import type { Script } from '../../data/sample/exam/scripts.ts';
import type { ScriptStep } from '../../data/sample/exam/twins.ts';
import { serveSites } from '../../data/sample/sites/server.ts';
import { judgeGoal } from '../../judge/goal.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { FORMAT_VERSION } from '../../util/files.ts';

const TRIES = 3;

/** The limit is generous: only a busy machine makes these pages slow, and a timeout would spoil the episode. */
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
async function play(chromium: Browser, attempt: Attempt, script: Script): Promise<Episode> {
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

export function isRecorded(attempt: Attempt): boolean {
  return attempt.episode()?.steps.every((step) => fs.existsSync(attempt.screenshotPath(step) ?? '')) ?? false;
}

/** Stores a script's episode. One that went astray, as after a slow step, is played again and never stored. */
export async function record(chromium: Browser, attempt: Attempt, script: Script, tries = TRIES): Promise<void> {
  try {
    fs.rmSync(attempt.dir, { recursive: true, force: true });
    const episode = await play(chromium, attempt, script);
    const { outcome, reasoning, keyPoints } = judgeGoal(episode);
    if (outcome !== (isSuccess(script.kind) ? 'passed' : 'failed')) {
      throw new Error(`It did not end as scripted. ${keyPoints?.[0]?.reason ?? reasoning}`);
    }
    attempt.saveEpisode(episode);
  } catch (error) {
    if (tries > 1) return record(chromium, attempt, script, tries - 1);
    const failure = `The exam's episode #${script.task.id} could not be recorded in ${TRIES} tries. ${messageOf(error)}`;
    throw new InputError(`${failure}\nThe same command carries on from there.`);
  }
}
