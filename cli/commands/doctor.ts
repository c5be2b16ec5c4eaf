import { readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { styleText } from 'node:util';
import type { Command } from 'commander';
import type { AgentContext } from '../../agents/agent.ts';
import { StepLimitError, type AgentBrowser, type Observation } from '../../agents/browser/actions.ts';
import { builtInAgent } from '../../agents/builtin/agent.ts';
import { perceive } from '../../agents/context/video/perception.ts';
import { openLedger, readUsage, totalUsage } from '../../data/run/ledger.ts';
import type { Episode } from '../../data/run/records.ts';
import { readSettings, type Settings } from '../../data/settings.ts';
import { downloadedDataset, loadDataset, requireVideos, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import type { Task } from '../../data/tasks/task.ts';
import { requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { openVideo, type Video } from '../../data/video/video.ts';
import { ego2webJudge } from '../../judge/ego2web.ts';
import { GEMINI_TIERS } from '../../models/calls/diagnose.ts';
import { isSetUp } from '../../models/connection.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { UnreadableReplyError } from '../../models/errors.ts';
import { Meter } from '../../models/meter.ts';
import { NO_USAGE, type Model } from '../../models/model.ts';
import { costOf } from '../../models/prices.ts';
import { chooseModelId, createModel } from '../../models/providers.ts';
import { dollars, listed, plural } from '../../reporters/format.ts';
import { messageOf } from '../../util/errors.ts';
import { FORMAT_VERSION } from '../../util/files.ts';
import { browserVersion } from '../machine.ts';
import { requireModels } from '../spending.ts';

// A model is checked with one step of the real agent and one verdict of the real judge, on a made-up page.

const SPAN = { start: 0, end: 2 };
const TASK: Task = {
  id: 'doctor',
  instruction: 'In the shop, find the thing in my video.',
  domain: 'Others',
  sites: [],
};
const PAGE = { url: 'https://shop.example/', title: 'Shop', action: 'Open the shop', notices: [] };

/** The first two seconds of a sample video. */
async function shortVideo(): Promise<Video> {
  const sample = loadDataset(SAMPLE_PATH);
  const whole = await openVideo(videoOf(sample, sample.tasks[0] ?? TASK));
  return openVideo((await whole.clip([SPAN])).path);
}

/** The agent stops at its first action, so it makes one call. */
async function rehearseAgent(model: Model, video: Video | undefined, signal: AbortSignal): Promise<void> {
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
async function rehearseJudge(model: Model, video: Video | undefined, signal: AbortSignal): Promise<void> {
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

const ROLES = [
  { role: 'agent', variable: 'EGO2WEB_MODEL', rehearse: rehearseAgent },
  { role: 'judge', variable: 'EGO2WEB_JUDGE', rehearse: rehearseJudge },
] as const;
const OLDEST_NODE_OF_SDKS = 22;

async function check(name: string, work: () => Promise<string>): Promise<void> {
  const [mark, detail = ''] = await work().then(
    (found) => [styleText('green', '✓'), found],
    (error: unknown) => {
      process.exitCode = 1;
      return [styleText('red', '✗'), messageOf(error)];
    },
  );
  console.log(`${mark} ${name.padEnd(9)} ${detail.replaceAll('\n', `\n${' '.repeat(12)}`)}`);
}

async function checkData({ data }: Settings): Promise<string> {
  const dataset = loadDataset(data ?? downloadedDataset('ego2web') ?? SAMPLE_PATH);
  const tasks = dataset.tasks.filter(({ excluded }) => excluded === undefined);
  await requireVideos(dataset, tasks);
  const found = `${dataset.name}: ${plural(tasks.length, 'task')}, each with a readable video`;
  return [found, ...(dataset.notices ?? [])].join('\n');
}

async function sendRealRequests(id: string, meter: Meter, video: Video | undefined): Promise<void> {
  for (const { role, variable, rehearse } of ROLES) {
    const ended = new AbortController();
    try {
      await rehearse(meter.wrap(createModel(id), role), video, ended.signal);
    } catch (error) {
      const remedy = `A run could fail in the same way. Name another model for the ${role} in ${variable}.`;
      const lines = [messageOf(error), `That was the ${role}'s request to ${id}.`];
      throw new Error([...lines, ...(error instanceof UnreadableReplyError ? [remedy] : [])].join('\n'));
    } finally {
      ended.abort();
    }
  }
}

function describeSpending(dir: string): string {
  const { calls, usd } = totalUsage(readUsage([dir]));
  return `${plural(calls, 'call')} cost ${usd === null ? 'an unknown amount' : dollars(usd)}`;
}

async function checkModel(id: string, { maxUsd, maxTaskUsd }: Settings, call: boolean): Promise<string> {
  await requireModels([id], maxUsd ?? maxTaskUsd);
  const price = costOf(id, NO_USAGE) === null ? 'its price is unknown' : 'its price is known';
  if (!call) return `${id} is set up, and was not called; ${price}`;
  // Without ffmpeg, which has its own line, the words of the requests can still be tried.
  const video = await shortVideo().catch(() => undefined);
  const dir = await mkdtemp(path.join(tmpdir(), 'ego2web-doctor-'));
  const meter = new Meter({ ledger: openLedger(dir) });
  try {
    await sendRealRequests(id, meter, video);
    const shown = !video ? 'no picture' : createModel(id).acceptsVideo ? 'a picture and a clip' : 'pictures';
    return (
      `${id} answers as ${listed(meter.reportedModels('agent'))}; ${price}\n` +
      `It took the agent's and the judge's requests, with ${shown}. ${describeSpending(dir)}.`
    );
  } catch (error) {
    const paid = readUsage([dir]).some(({ cutOff }) => !cutOff) ? `\n${describeSpending(dir)}.` : '';
    throw new Error(messageOf(error) + paid);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

const remark = (name: string, detail: string): void => console.log(`– ${name.padEnd(9)} ${detail}`);

async function doctor({ calls }: { calls: boolean }): Promise<void> {
  const settings = readSettings();
  // A check should report a dead server, not wait for it.
  process.env.EGO2WEB_MODEL_RETRIES ||= '0';
  process.env.EGO2WEB_MODEL_TIMEOUT ||= '120';
  await check('browser', async () => `Chromium ${await browserVersion()}`);
  await check('ffmpeg', requireFfmpeg);
  await check('data', () => checkData(settings));
  const named = [settings.model, settings.judge, settings.captionModel].flatMap(
    (choice) => chooseModelId(choice) ?? [],
  );
  const ready = Object.values(DEFAULT_MODELS).filter(isSetUp);
  for (const id of new Set([...named, ...ready])) await check('model', () => checkModel(id, settings, calls));
  if (isSetUp(DEFAULT_MODELS.gemini)) remark('gemini', GEMINI_TIERS.replaceAll('. ', `.\n${' '.repeat(12)}`));
  const keyless = Object.entries(DEFAULT_MODELS).flatMap(([provider, id]) => (isSetUp(id) ? [] : [provider]));
  if (keyless.length > 0) remark('keys', `not set up: ${keyless.join(', ')}. See .env.example.`);
  if (Number.parseInt(process.versions.node) < OLDEST_NODE_OF_SDKS) {
    remark('node', `${process.versions.node} works, but the providers' SDKs support ${OLDEST_NODE_OF_SDKS} and later.`);
  }
}

export function define(command: Command): void {
  command
    .option('--no-calls', "do not send each model the agent's and the judge's requests, which cost about a cent")
    .action(doctor);
}
