import { fitSpans } from '../../data/video/spans.ts';
import type { Span } from '../../data/tasks/task.ts';
import { image, text, type Part } from '../../models/model.ts';
import { MissingEvidenceError, type JudgeInput } from '../judge.ts';
import { readImage } from './screenshots.ts';

/** At most `count` items: the first, the last, and others evenly spread between them. */
function spread<T>(items: T[], count: number): T[] {
  if (count >= items.length) return items;
  const between = count === 1 ? 1 : count - 2;
  const picks = Array.from({ length: between }, (_, index) => Math.floor(((index + 0.5) * items.length) / between));
  return items.filter((_, index) => picks.includes(index) || (count > 1 && [0, items.length - 1].includes(index)));
}

const inSeconds = (seconds: number): string => `${seconds.toFixed(1)} s`;

/** A judge that saw one pick-up could not otherwise check "the second thing that I pick up". */
function placeInVideo(clues: Span[], videoSeconds?: number): string {
  const spans = fitSpans(clues, videoSeconds ?? Infinity);
  const video = `the user's video${videoSeconds === undefined ? '' : `, which is ${inSeconds(videoSeconds)} long`}`;
  if (spans[0]?.start === 0 && spans[0].end >= (videoSeconds ?? Infinity))
    return `You are shown the whole of ${video}.`;
  const stretches = spans.map(({ start, end }) => `${inSeconds(start)} to ${inSeconds(end)}`).join(' and ');
  return (
    `You are shown ${stretches} of ${video}. The task's author marked this as the moment that the instruction means. ` +
    'Where a word such as "second" or "last" depends on the rest of the video, take it as already checked.'
  );
}

/** The clue span, as a clip for a model that takes video and as frames for any other. Empty if the task has no video. */
export function videoParts({ episode, evidence, model }: JudgeInput, maxFrames: number): Part[] {
  const { video } = episode.task;
  if (!video) return [];
  if (!evidence || (!model.acceptsVideo && evidence.frames.length === 0)) {
    throw new MissingEvidenceError(
      `The run folder has no evidence from the video ${video.id}. ` +
        'Restore its evidence/ folder, or import or resume the run with the video in place, then judge again.',
    );
  }
  const place = text(placeInVideo(video.clues, evidence.videoSeconds));
  if (model.acceptsVideo) return [place, { type: 'video', mimeType: 'video/mp4', ...evidence.clip }];
  const frames = spread(evidence.frames, maxFrames).flatMap(({ seconds, path }) => [
    text(`Frame of the user's video at ${inSeconds(seconds)}:`),
    image(readImage(path)),
  ]);
  return [place, ...frames];
}
