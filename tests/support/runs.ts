import { randomUUID } from 'node:crypto';
import type { Episode, JudgeIdentity, Judgement, Setup } from '../../data/run/records.ts';
import type { Outcome } from '../../data/run/results.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { DOMAINS, type DatasetInfo, type Task } from '../../data/tasks/task.ts';
import { scratch } from './commands.ts';

export const JUDGE: JudgeIdentity = { name: 'ego2web', model: 'openai/judge-model', promptHash: 'prompt-1' };

/** A PNG of one pixel. */
export const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

export function makeTask(index: number, overrides: Partial<Task> = {}): Task {
  return {
    id: String(index),
    instruction: `Find item ${index} from the video on Amazon.`,
    domain: DOMAINS[index % DOMAINS.length]!,
    sites: ['amazon'],
    video: { id: `video-${index}`, clues: [{ start: 1, end: 3 }] },
    ...overrides,
  };
}

/** An outcome, or an outcome with whatever else the test cares about. */
export type AttemptSpec = Outcome | AttemptDetails;
export interface AttemptDetails {
  outcome: Outcome;
  task?: Partial<Task>;
  episode?: Partial<Episode>;
  verdict?: Partial<Judgement>;
  /** Verdicts that stand beside the one that scores. */
  others?: (Partial<Judgement> & { judge: JudgeIdentity; outcome: Judgement['outcome'] })[];
  error?: string;
}

export interface RunSpec {
  dir?: string;
  project?: string;
  setup?: Partial<Setup>;
  dataset?: Partial<DatasetInfo>;
  /** Steps in each episode, with step 0. */
  steps?: number;
  /** The picture of every step, or null for none. */
  screenshot?: Buffer | null;
  /** Plans every task, but records only every `of`th one, starting with task `index`. */
  shard?: { index: number; of: number };
}

/**
 * Writes one project's results as a run would: task `i` gets `tasks[i]`, where a list stands for its repeats.
 * Call it again with the same `dir` for a second project.
 *
 *     makeRun(['passed', 'failed', { outcome: 'passed', episode: { answer: '42' } }])
 */
export function makeRun(tasks: (AttemptSpec | AttemptSpec[])[], spec: RunSpec = {}): RunFolder {
  const { dir = scratch(), project = 'agent', shard = { index: 0, of: 1 } } = spec;
  const run = new RunFolder(dir);
  const planned = tasks.map((given, index) => {
    const repeats = [given].flat().map((each): AttemptDetails => (typeof each === 'string' ? { outcome: each } : each));
    return { task: makeTask(index, repeats[0]?.task), repeats };
  });
  const setup: Setup = {
    agent: 'built-in',
    model: 'gemini/agent-model',
    perception: 'video',
    judge: JUDGE,
    maxSteps: 40,
    details: {},
    ...spec.setup,
  };
  run.savePlan({
    project,
    dataset: {
      benchmark: 'ego2web',
      name: 'made-up',
      isSample: false,
      hash: 'h1',
      size: tasks.length,
      ...spec.dataset,
    },
    setup,
    repeats: Math.max(1, ...planned.map(({ repeats }) => repeats.length)),
    tasks: planned.map(({ task }) => task),
  });
  for (const { task, repeats } of planned.filter((_, index) => index % shard.of === shard.index)) {
    repeats.forEach((details, repeat) => record(run, { ...spec, project, task, repeat, judge: setup.judge }, details));
  }
  return run;
}

type Place = RunSpec & { project: string; task: Task; repeat: number; judge?: JudgeIdentity };

function record(run: RunFolder, place: Place, { outcome, ...details }: AttemptDetails) {
  const { project, task, repeat, judge = JUDGE, steps = 2, screenshot = PIXEL } = place;
  const attempt = run.attempt(project, task, repeat);
  if (outcome === 'missing') return;
  if (outcome === 'error') return attempt.saveError(details.error ?? 'The provider answered 500.');
  const episode: Episode = {
    formatVersion: 1,
    id: randomUUID(),
    project,
    task,
    repeat,
    instruction: task.instruction,
    startedAt: new Date().toISOString(),
    durationMs: 30_000,
    steps: Array.from({ length: steps }, (_, index) => {
      const action = index === 0 ? 'Opened the start page' : `Clicked link "Result ${index}"`;
      const step = { index, action, notices: [], url: `https://shop.example/page/${index}`, title: `Page ${index}` };
      return screenshot ? attempt.saveStep(step, screenshot) : step;
    }),
    answer: 'It costs $12.',
    ending: 'answered',
    block: outcome === 'blocked' ? { kind: 'captcha', url: 'https://shop.example/', evidence: 'Robot?' } : undefined,
    reportedModels: ['agent-model-001'],
    ...details.episode,
  };
  attempt.saveEpisode(episode);
  const scoring = { judge, outcome: outcome === 'blocked' ? ('failed' as const) : outcome, ...details.verdict };
  for (const verdict of [scoring, ...(details.others ?? [])]) {
    attempt.saveVerdict({
      formatVersion: 1,
      episodeId: episode.id,
      reasoning: `The episode ${verdict.outcome}.`,
      reportedModels: verdict.judge.model ? ['judge-model-001'] : [],
      judgedAt: new Date().toISOString(),
      ...verdict,
    });
  }
}
