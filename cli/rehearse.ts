import { readFileSync } from 'node:fs';
import type { AgentContext } from '../agents/agent.ts';
import { StepLimitError, type AgentBrowser, type Observation } from '../agents/browser/actions.ts';
import { builtInAgent } from '../agents/builtin/agent.ts';
import { perceive } from '../agents/context/video/perception.ts';
import { loadDataset, SAMPLE_PATH, videoOf } from '../data/tasks/ego2web/index.ts';
import type { Episode } from '../data/run/records.ts';
import type { Task } from '../data/tasks/task.ts';
import { FORMAT_VERSION } from '../util/files.ts';
import { openVideo, type Video } from '../data/video/video.ts';
import { ego2webJudge } from '../judge/ego2web.ts';
import type { Model } from '../models/model.ts';

// One step of the real agent and one verdict of the real judge, on a made-up page, for `ego2web doctor`.

const SPAN = { start: 0, end: 2 };
const TASK: Task = {
  id: 'doctor',
  instruction: 'In the shop, find the thing in my video.',
  domain: 'Others',
  sites: [],
};
const PAGE = { url: 'https://shop.example/', title: 'Shop', action: 'Open the shop', notices: [] };

/** The first two seconds of a sample video. */
export async function shortVideo(): Promise<Video> {
  const sample = loadDataset(SAMPLE_PATH);
  const whole = await openVideo(videoOf(sample, sample.tasks[0] ?? TASK));
  return openVideo((await whole.clip([SPAN])).path);
}

/** The agent stops at its first action, so it makes one call. */
export async function rehearseAgent(model: Model, video: Video | undefined, signal: AbortSignal): Promise<void> {
  const [picture] = (await video?.frames(1)) ?? [];
  const observation: Observation = {
    ...PAGE,
    screenshot: picture && readFileSync(picture.path),
    viewport: { width: 1280, height: 720 },
    snapshot: '- searchbox "Search the shop" [ref=e1]',
    elements: [{ ref: 'e1', role: 'searchbox', name: 'Search the shop' }],
    completed: 1,
  };
  const browser: Pick<AgentBrowser, 'observe' | 'act'> = {
    observe: async () => observation,
    act: () => Promise.reject(new StepLimitError()),
  };
  const perception = model.acceptsVideo ? 'video' : 'keyframes';
  const view = video && (await perceive(video, { perception, keyframes: 1, signal }));
  const context = { instruction: TASK.instruction, video: view, browser, model, maxSteps: 1, signal };
  try {
    await builtInAgent().run(context as AgentContext);
  } catch (error) {
    if (!(error instanceof StepLimitError)) throw error;
  }
}

/** The judge makes a call for each of its three stages. */
export async function rehearseJudge(model: Model, video: Video | undefined, signal: AbortSignal): Promise<void> {
  const evidence = video && { clip: await video.clip(), frames: await video.frames(1) };
  const episode: Episode = {
    formatVersion: FORMAT_VERSION,
    id: TASK.id,
    project: TASK.id,
    task: { ...TASK, video: video && { id: TASK.id, clues: [SPAN] } },
    repeat: 0,
    instruction: TASK.instruction,
    startedAt: new Date().toISOString(),
    durationMs: 0,
    steps: [{ index: 0, ...PAGE }],
    answer: 'I could not find it.',
    ending: 'answered',
    reportedModels: [],
  };
  const screenshots = (evidence?.frames ?? []).map(({ path }) => ({ step: 0, path }));
  await ego2webJudge.judge({ episode, screenshots, evidence, model, signal, remember: (_key, _schema, ask) => ask() });
}
