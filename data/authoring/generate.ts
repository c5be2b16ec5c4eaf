import path from 'node:path';
import pLimit from 'p-limit';
import { CapReachedError, FatalModelError, ModelError, UnreadableReplyError } from '../../models/errors.ts';
import type { Model } from '../../models/model.ts';
import { rememberIn } from '../cache.ts';
import { mapConcurrently } from '../concurrently.ts';
import { copyAtomically } from '../copy.ts';
import type { Domain } from '../dataset/domains.ts';
import { videoFile } from '../dataset/layout.ts';
import { FORMAT_VERSION } from '../files.ts';
import { hashOf } from '../names.ts';
import { FfmpegError } from '../video/ffmpeg.ts';
import { VideoError } from '../video/probe.ts';
import { openVideo } from '../video/video.ts';
import { nextDomains, type Brief } from './brief.ts';
import { addSheet, authoringPath, readDrafts } from './drafts.ts';
import { captionsOf, profileVideo } from './profile.ts';
import type { Part } from './recordings.ts';
import type { Draft, Sheet, StoredDraft } from './records.ts';
import { duplicateOf, screen } from './screen.ts';
import { writeTasks, type Candidate } from './write.ts';

export interface Generation {
  out: string;
  brief: Brief;
  /** Writes the tasks and makes the blind guesses. It never sees footage. */
  textModel: Model;
  visionModel: Model;
  /** Videos worked on at once. */
  concurrency: number;
}

export function settingsHashOf({ brief, textModel, visionModel }: Generation): string {
  return hashOf([brief, textModel.id, visionModel.id]);
}

/** The stored result of a part, whatever its file is now called. */
export function sheetFor(part: Part, sheets: Sheet[]): Sheet | undefined {
  return sheets.find(({ source }) => source.hash === part.recording.hash && source.start === part.span.start);
}

/** Whether a failure is one video's own, so that the others can go on. */
function isOneVideosFault(error: unknown): error is Error {
  if (error instanceof FatalModelError || error instanceof CapReachedError) return false;
  return [VideoError, FfmpegError, ModelError, UnreadableReplyError].some((kind) => error instanceof kind);
}

/** One encoder uses every core. Taking turns lets the first clip reach the model while the others are cut. */
const oneAtATime = pLimit(1);

const isKept = ({ review, rejection }: Draft): boolean => (review ? review.decision === 'accepted' : !rejection);

/** Profiles, writes and screens each part, and stores it as soon as it is done. */
export async function generate(
  parts: Part[],
  generation: Generation,
  onResult: (part: Part, result: Sheet | Error) => void,
): Promise<void> {
  const underWay = new Map<Part, Domain[]>();
  const claimDomains = (part: Part): Domain[] => {
    const kept = readDrafts(generation.out)
      .filter(isKept)
      .map((draft) => (draft.review ?? draft).domain);
    const domains = nextDomains(generation.brief, [...kept, ...[...underWay.values()].flat()]);
    underWay.set(part, domains);
    return domains;
  };
  await mapConcurrently(parts, generation.concurrency, async (part) => {
    try {
      onResult(part, await draftPart(part, generation, () => claimDomains(part)));
    } catch (error) {
      if (!isOneVideosFault(error)) throw error;
      onResult(part, error);
    } finally {
      underWay.delete(part);
    }
  });
}

async function draftPart(part: Part, generation: Generation, claimDomains: () => Domain[]): Promise<Sheet> {
  const { out, brief, textModel, visionModel } = generation;
  const remember = rememberIn(authoringPath(out, 'cache'));
  // From here on, all times are those of the copy that agents will get.
  const clip = await oneAtATime(() => part.recording.clip([part.span]));
  const video = await openVideo(clip.path);
  const profile = await profileVideo(video, visionModel);
  const { candidates, unsuitable } = await writeTasks({
    profile,
    brief,
    domains: claimDomains(),
    model: textModel,
    remember,
  });
  const screened = await mapConcurrently(candidates, generation.concurrency, async (candidate) => ({
    ...candidate,
    rejection: await screen(candidate, { video, brief, textModel, visionModel, remember }),
  }));
  if (screened.length > 0) copyAtomically(video.path, videoFile(out, part.vid));
  return addSheet(out, (earlier, firstId) => ({
    formatVersion: FORMAT_VERSION,
    vid: part.vid,
    seconds: video.seconds,
    source: { name: path.basename(part.recording.path), hash: part.recording.hash, ...part.span },
    models: { profile: visionModel.id, write: textModel.id },
    settingsHash: settingsHashOf(generation),
    unsuitable,
    profile: captionsOf(profile).split('\n'),
    drafts: numberAndFold(screened, earlier.filter(isKept), firstId),
  }));
}

function numberAndFold(candidates: Candidate[], earlier: StoredDraft[], firstId: number): StoredDraft[] {
  const kept = [...earlier];
  return candidates.map((candidate, index) => {
    const draft = { id: firstId + index, ...candidate, rejection: candidate.rejection ?? duplicateOf(candidate, kept) };
    if (!draft.rejection) kept.push(draft);
    return draft;
  });
}
