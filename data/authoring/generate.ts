import path from 'node:path';
import pLimit from 'p-limit';
import { CapReachedError, FatalModelError, ModelError, UnreadableReplyError } from '../../models/errors.ts';
import { rememberIn } from '../../util/cache.ts';
import { mapConcurrently } from '../../util/concurrently.ts';
import { copyAtomically } from '../../util/copy.ts';
import type { Domain } from '../tasks/dataset/sites.ts';
import { videoFile } from '../tasks/dataset/fileNames.ts';
import { FORMAT_VERSION } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { FfmpegError } from '../video/ffmpeg.ts';
import { openVideo, VideoError } from '../video/video.ts';
import { nextDomains } from './taskPlan.ts';
import { addVideoDrafts, authoringPath, readDrafts } from './drafts.ts';
import { captionsOf, profileVideo } from '../video/captions.ts';
import type { Segment } from './recordings.ts';
import type { Draft, VideoDrafts, StoredDraft } from './records.ts';
import { duplicateOf, screen } from './screen.ts';
import { draftTasks, type Drafting, type UnscreenedDraft } from './write.ts';

export interface Generation extends Omit<Drafting, 'remember'> {
  out: string;
  /** Videos worked on at once. */
  concurrency: number;
}

export function settingsHashOf({ plan, textModel, visionModel }: Generation): string {
  return hashOf([plan, textModel.id, visionModel.id]);
}

/** The stored result of a segment, whatever its file is now called. */
export function videoDraftsFor(segment: Segment, stored: VideoDrafts[]): VideoDrafts | undefined {
  const { recording, span } = segment;
  // The part's number counts too, because an older release measured a trimmed recording as longer, and cut elsewhere.
  const partOf = (vid: string): string | undefined => vid.split(recording.hash.slice(0, 8)).at(-1);
  return stored.find(
    ({ vid, source }) =>
      source.hash === recording.hash && (source.start === span.start || partOf(vid) === partOf(segment.vid)),
  );
}

/** Whether a failure concerns only one video, so that the others can continue. */
function isOneVideosFault(error: unknown): error is Error {
  if (error instanceof FatalModelError || error instanceof CapReachedError) return false;
  return [VideoError, FfmpegError, ModelError, UnreadableReplyError].some((kind) => error instanceof kind);
}

/** One encoder uses every core. Cutting one clip at a time lets the first reach the model while the others wait. */
const oneAtATime = pLimit(1);

const isKept = ({ review, rejection }: Draft): boolean => (review ? review.decision === 'accepted' : !rejection);

/** Profiles, writes and screens each segment, and stores it as soon as it is done. */
export async function generate(
  segments: Segment[],
  generation: Generation,
  onResult: (segment: Segment, result: VideoDrafts | Error) => void,
): Promise<void> {
  const inProgress = new Map<Segment, Domain[]>();
  const claimDomains = (segment: Segment): Domain[] => {
    const kept = readDrafts(generation.out)
      .filter(isKept)
      .map((draft) => (draft.review ?? draft).domain);
    const domains = nextDomains(generation.plan, [...kept, ...[...inProgress.values()].flat()]);
    inProgress.set(segment, domains);
    return domains;
  };
  await mapConcurrently(segments, generation.concurrency, async (segment) => {
    try {
      onResult(segment, await draftSegment(segment, generation, () => claimDomains(segment)));
    } catch (error) {
      if (!isOneVideosFault(error)) throw error;
      onResult(segment, error);
    } finally {
      inProgress.delete(segment);
    }
  });
}

async function draftSegment(
  segment: Segment,
  generation: Generation,
  claimDomains: () => Domain[],
): Promise<VideoDrafts> {
  const { out, textModel, visionModel } = generation;
  const drafting = { ...generation, remember: rememberIn(authoringPath(out, 'cache')) };
  // From here on, all times are those of the copy that agents will get.
  const clip = await oneAtATime(() => segment.recording.clip([segment.span]));
  const video = await openVideo(clip.path);
  const profile = await profileVideo(video, visionModel);
  const { candidates, unsuitable } = await draftTasks(profile, claimDomains(), drafting);
  const screened = await mapConcurrently(candidates, generation.concurrency, async (candidate) => ({
    ...candidate,
    rejection: await screen(candidate, { ...drafting, video }),
  }));
  if (screened.length > 0) copyAtomically(video.path, videoFile(out, segment.vid));
  return addVideoDrafts(out, (earlier, firstId) => ({
    formatVersion: FORMAT_VERSION,
    vid: segment.vid,
    seconds: video.seconds,
    source: { name: path.basename(segment.recording.path), hash: segment.recording.hash, ...segment.span },
    models: { profile: visionModel.id, write: textModel.id },
    settingsHash: settingsHashOf(generation),
    unsuitable,
    profile: captionsOf(profile).split('\n'),
    drafts: numberAndRejectDuplicates(screened, earlier.filter(isKept), firstId),
  }));
}

function numberAndRejectDuplicates(drafts: UnscreenedDraft[], earlier: StoredDraft[], firstId: number): StoredDraft[] {
  const kept = [...earlier];
  return drafts.map((candidate, index) => {
    const draft = { id: firstId + index, ...candidate, rejection: candidate.rejection ?? duplicateOf(candidate, kept) };
    if (!draft.rejection) kept.push(draft);
    return draft;
  });
}
