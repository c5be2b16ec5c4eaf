import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { judgeKey } from '../data/run/attempt.ts';
import { intactEvidence } from '../data/run/evidence.ts';
import { judgementSchema } from '../data/run/records.ts';
import type { Episode, JudgeIdentity, Judgement, Verdict } from '../data/run/records.ts';
import { TranscriptWriter, type TranscriptOptions } from '../data/run/transcript/writer.ts';
import { readSettings } from '../data/settings.ts';
import { UnreadableReplyError } from '../models/errors.ts';
import type { Meter } from '../models/meter.ts';
import { withOptions, type Model } from '../models/model.ts';
import { InputError } from '../util/errors.ts';
import { FORMAT_VERSION } from '../util/files.ts';
import { MissingEvidenceError, type Judge, type JudgeInput } from './judge.ts';

/** `prices` are the meter's own, and `scrub` masks the passwords that the agent typed, if it ran in this process. */
interface JudgeRequest extends Pick<TranscriptOptions, 'run' | 'attempt' | 'scrub' | 'prices'> {
  episode: Episode;
  judge: Judge;
  /** The model, not yet wrapped by the meter. A judge that calls no model needs none. */
  model?: Model;
  meter: Meter;
  signal: AbortSignal;
}

export const CRASHED: Judgement = { outcome: 'failed', reasoning: 'The agent crashed.' };

export function identityOf(
  { name, promptHash, usesModel, isCheck }: Judge & Pick<JudgeIdentity, 'isCheck'>,
  modelId?: string,
): JudgeIdentity {
  return { name, model: usesModel === false ? undefined : modelId, promptHash, isCheck };
}

/**
 * The pass or failure that this judge has already given. An `unjudged` verdict does not count, so it is tried again.
 */
export function settledVerdict(verdicts: Verdict[], identity: JudgeIdentity): Verdict | undefined {
  return verdicts.find(({ judge, outcome }) => outcome !== 'unjudged' && judgeKey(judge) === judgeKey(identity));
}

/** The judge's model, metered. `reported` collects the names that the provider gives for this verdict alone. */
function modelFor({ judge, model, meter }: JudgeRequest, transcript: TranscriptWriter, reported: Set<string>): Model {
  if (!model || judge.usesModel === false) {
    const remedy = judge.usesModel === false ? 'Remove its `usesModel: false`' : 'Set EGO2WEB_JUDGE';
    const problem = `The judge "${judge.name}" called a model, but has none. ${remedy}.`;
    return { id: 'none', generate: () => Promise.reject(new InputError(problem)) };
  }
  const metered = withOptions(meter.wrap(transcript.wrap(model, 'judge'), 'judge'), { tier: readSettings().tier });
  return {
    ...metered,
    async generate(request) {
      const reply = await metered.generate(request);
      reported.add(reply.reportedModel);
      return reply;
    },
  };
}

async function inputFor({ run, attempt, episode, signal }: JudgeRequest, model: Model): Promise<JudgeInput> {
  const screenshots = episode.steps.flatMap((step) => {
    const path = attempt.screenshotPath(step);
    return path ? [{ step: step.index, path }] : [];
  });
  return {
    episode,
    screenshots,
    evidence: await intactEvidence(run, episode.task),
    model,
    remember: (key, schema, compute) => run.remember([model.id, key], schema, compute),
    signal,
  };
}

async function callJudge(judge: Judge, input: JudgeInput): Promise<Judgement> {
  // Only `agentErrors: 'fail'` stores such an episode.
  if (input.episode.notableEnding === 'crash') return CRASHED;
  try {
    const parsed = judgementSchema.safeParse(await judge.judge(input));
    if (parsed.success) return parsed.data;
    throw new InputError(`The judge "${judge.name}" returned no valid judgement.\n${z.prettifyError(parsed.error)}`);
  } catch (error) {
    if (error instanceof MissingEvidenceError) return { outcome: 'unjudged', reasoning: error.message };
    if (!(error instanceof UnreadableReplyError)) throw error;
    return { outcome: 'unjudged', reasoning: error.message, rawReply: error.rawReply };
  }
}

/**
 * Gives the stored verdict, or judges the episode and stores one. An unreadable reply or a missing file gives
 * `unjudged`; a provider's failure is thrown.
 */
export async function judgeEpisode(request: JudgeRequest): Promise<Verdict> {
  const { run, attempt, episode, judge, model, scrub, prices } = request;
  const identity = identityOf(judge, model?.id);
  const stored = settledVerdict(attempt.verdicts(episode), identity);
  if (stored) return stored;

  const reported = new Set<string>();
  // A name of its own, so that a judge that is tried again, here or in a copy of the folder, overwrites nothing.
  const name = `judge-${judgeKey(identity)}-${randomUUID().slice(0, 8)}`;
  const transcript = new TranscriptWriter({ run, attempt, task: episode.task, name, judge: identity, scrub, prices });
  const input = await inputFor(request, modelFor(request, transcript, reported));
  const judgement = await callJudge(judge, input).finally(() => transcript.flush());
  const verdict: Verdict = {
    formatVersion: FORMAT_VERSION,
    episodeId: episode.id,
    judge: identity,
    ...judgement,
    reportedModels: [...reported].sort(),
    judgedAt: new Date().toISOString(),
  };
  attempt.saveVerdict(verdict);
  return verdict;
}
