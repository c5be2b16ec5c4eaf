import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Browser } from '@playwright/test';
import { Attempt } from '../../data/run/attempt.ts';
import { saveEvidence } from '../../data/run/evidence.ts';
import { GOAL_CHECK } from '../../data/run/records.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { writeClip } from '../../data/sample/draw/clip.ts';
import { drawExam, type Script } from '../../data/sample/exam/scripts.ts';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import { requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { openVideo } from '../../data/video/video.ts';
import { judgeGoal } from '../../judge/goal.ts';
import { plural } from '../../reporters/format.ts';
import { mapConcurrently } from '../../util/concurrently.ts';
import { withLock } from '../../util/lock.ts';
import { hashOf } from '../../util/names.ts';
import { cachePath } from '../../util/paths.ts';
import { withChromium } from '../machine.ts';
import { StatusLine } from '../statusLine.ts';
import { addCopy, type Exam } from './exam.ts';
import { isRecorded, record } from './record.ts';

/** A step spends much of its time waiting for the page to settle. */
const AT_ONCE = Math.min(8, 2 * availableParallelism());
const FRAME_RATE = 5;

const distinctBy = (scripts: Script[], keyOf: (script: Script) => string): Script[] => [
  ...new Map(scripts.map((script) => [keyOf(script), script])).values(),
];

/** Episodes and clips are made in the cache and copied out, so that emptying the cache loses no paid verdict. */
async function make(run: RunFolder, name: string, scripts: Script[]): Promise<void> {
  await requireFfmpeg();
  // Both episodes of a pair are copies of one recording, so they are the same to the byte.
  const recordingOf = ({ catalogue, moves }: Script): Attempt =>
    new Attempt(cachePath('exams', name, hashOf([catalogue, moves])));
  const clipOf = ({ task, scene }: Script): string =>
    scene ? cachePath('exams', name, `${task.video?.id}.mp4`) : videoOf(loadDataset(SAMPLE_PATH), task);
  const draw = async (browser: Browser, script: Script): Promise<void> => {
    const [page, span] = [await browser.newPage(), script.task.video?.clues[0]];
    await writeClip(page, script.scene!, clipOf(script), { frameRate: FRAME_RATE, span }).finally(() => page.close());
  };

  await withLock(cachePath('exams', name), async () => {
    const episodes = distinctBy(scripts, (each) => recordingOf(each).dir).filter(
      (each) => !isRecorded(recordingOf(each)),
    );
    const clips = distinctBy(scripts, clipOf).filter((each) => each.scene && !fs.existsSync(clipOf(each)));
    const total = episodes.length + clips.length;
    if (total === 0) return;
    console.log(
      `Recording ${plural(episodes.length, 'episode')} and ${plural(clips.length, 'clip')}. This is free, and is done once.`,
    );
    const status = new StatusLine();
    let done = 0;
    const count = (): void => status.update(`Recorded ${++done} of ${total}`);
    await withChromium(async (browser) => {
      await mapConcurrently(episodes, AT_ONCE, (each) => record(browser, recordingOf(each), each).then(count));
      await mapConcurrently(clips, availableParallelism(), (each) => draw(browser, each).then(count));
    }).finally(() => status.clear());
  });

  await mapConcurrently(scripts, availableParallelism(), async (script) => {
    const { task, answer } = script;
    const episode = { ...recordingOf(script).episode()!, task, instruction: task.instruction, answer };
    await saveEvidence(run, task, await openVideo(clipOf(script)));
    addCopy(run, recordingOf(script), episode, [GOAL_CHECK, judgeGoal(episode)]);
  });
}

/** Scripted episodes on the sample's sites, with drawn videos. */
export function drawnExam(seed: number): Exam {
  const { key, scripts } = drawExam(seed);
  const [name, tasks] = [`seed-${seed}-${key.edition}`, scripts.map(({ task }) => task)];
  const title = `the judge's exam (seed ${seed})`;
  return {
    key,
    name,
    steps: [3.5, 4.5],
    plan: {
      dataset: { benchmark: 'ego2web', name: title, isSample: true, hash: hashOf(tasks), size: tasks.length },
      setup: { agent: 'scripted', judge: GOAL_CHECK, details: {} },
      tasks,
    },
    make: (run, wanted) =>
      make(
        run,
        name,
        scripts.filter(({ task }) => wanted.includes(task)),
      ),
  };
}
