import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Browser } from '@playwright/test';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/tasks/ego2web/index.ts';
import type { Attempt } from '../../data/run/attempt.ts';
import { saveEvidence } from '../../data/run/evidence.ts';
import { GOAL_CHECK } from '../../data/run/records.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { EXAM_PROJECT } from '../../data/sample/exam/key.ts';
import { isSuccess } from '../../data/sample/exam/kinds.ts';
import type { Script } from '../../data/sample/exam/scripts.ts';
import { mapConcurrently } from '../../util/concurrently.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { FORMAT_VERSION } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { openVideo } from '../../data/video/video.ts';
import { judgeGoal } from '../../judge/goal.ts';
import { plural } from '../../reporters/format.ts';
import { withChromium } from '../machine.ts';
import { StatusLine } from '../statusLine.ts';
import { recordEpisode } from './record.ts';

/** A step spends much of its time waiting for the page to settle. */
const AT_ONCE = Math.min(8, 2 * availableParallelism());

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
