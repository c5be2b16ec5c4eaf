import path from 'node:path';
import { z } from 'zod';
import { writeAtomically, writeRecord } from '../../util/files.ts';
import { openLedger } from '../../data/run/ledger.ts';
import type { Episode } from '../../data/run/records.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import type { Task } from '../../data/tasks/task.ts';
import { ego2webJudge } from '../../judge/ego2web.ts';
import type { Judge } from '../../judge/judge.ts';
import { judgeEpisode } from '../../judge/judgeEpisode.ts';
import { Meter } from '../../models/meter.ts';
import type { Model, ModelReply } from '../../models/model.ts';
import { scratch } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { makeTask, PIXEL } from '../support/runs.ts';

/** A valid PNG that differs for each name. */
export const picture = (name: string | number) => Buffer.concat([PIXEL, Buffer.from(`<${name}>`)]);
export const nameOf = (image: Buffer) => /<([^<]*)>$/.exec(image.toString('latin1'))?.[1];

export interface Call {
  stage: ReturnType<typeof stageOf>;
  schema: any;
  text: string;
  images: Buffer[];
  videos: string[];
}
type Reply = { json?: unknown; text?: string; stop?: ModelReply['stop'] } | undefined;

/** A model in this process. Where `reply` gives nothing, it passes the episode. */
export function scriptedModel(
  reply: (call: Call) => Reply | Promise<Reply> = () => undefined,
  traits: Partial<Model> = {},
) {
  const calls: Call[] = [];
  const model: Model = {
    id: 'openai/scripted',
    ...traits,
    async generate(request) {
      const parts = request.messages.flatMap((message) => message.parts);
      const schema = z.toJSONSchema(request.schema!);
      const call = {
        stage: stageOf({ schema }),
        schema,
        text: [request.system, ...parts.flatMap((part) => (part.type === 'text' ? part.text : []))].join('\n'),
        images: parts.flatMap((part) => (part.type === 'image' ? [part.data] : [])),
        videos: parts.flatMap((part) => (part.type === 'video' ? part.path : [])),
      };
      calls.push(call);
      const given: Reply = (await reply(call)) ?? judgeReply(call);
      const usage = { inputTokens: 100, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 10 };
      return {
        text: given?.text ?? JSON.stringify(given?.json),
        stop: given?.stop ?? 'complete',
        usage,
        reportedModel: 'scripted-001',
      };
    },
  };
  return { ...model, calls, at: (stage: Call['stage']) => calls.filter((call) => call.stage === stage) };
}

export function addEvidence(run: RunFolder, task: Task) {
  const dir = run.evidenceDir(task);
  const frames = Array.from({ length: 8 }, (_, index) => ({ file: `frame-${index}.png`, seconds: 1 + index / 4 }));
  frames.forEach(({ file }, index) => writeAtomically(path.join(dir, file), picture(`frame ${index}`)));
  writeAtomically(path.join(dir, 'clip.mp4'), 'clip');
  writeRecord(path.join(dir, 'evidence.json'), {
    formatVersion: 1,
    videoHash: 'v',
    clip: { file: 'clip.mp4', hash: 'c' },
    frames,
  });
}

interface EpisodeSpec extends Partial<Episode> {
  run?: RunFolder;
  screenshots?: Buffer[];
  /** Added to the last step. */
  last?: Partial<Episode['steps'][number]>;
}

/** One episode in a run folder, with its evidence. */
export function savedEpisode({
  run = new RunFolder(scratch()),
  screenshots = [0, 1, 2].map(picture),
  last,
  ...rest
}: EpisodeSpec = {}) {
  const { project = 'agent', task = makeTask(0) } = rest;
  const attempt = run.attempt(project, task);
  const steps = screenshots.map((screenshot, index) => {
    const step = {
      index,
      action: `click link ${index}`,
      notices: [],
      url: `https://shop.example/${index}`,
      title: 'Shop',
    };
    return attempt.saveStep({ ...step, ...(index === screenshots.length - 1 && last) }, screenshot);
  });
  const episode: Episode = {
    formatVersion: 1,
    id: `episode-of-${project}`,
    project,
    task,
    repeat: 0,
    instruction: task.instruction,
    startedAt: new Date().toISOString(),
    durationMs: 1,
    steps,
    answer: 'It costs $12.',
    ending: 'answered',
    reportedModels: [],
    ...rest,
  };
  attempt.saveEpisode(episode);
  if (task.video) addEvidence(run, task);
  const judge = (model?: Model, by: Judge = ego2webJudge) => {
    const meter = new Meter({ ledger: openLedger(run.dir) });
    return judgeEpisode({ run, attempt, episode, judge: by, model, meter, signal: new AbortController().signal });
  };
  return { run, attempt, episode, judge };
}
