import { image, text, type Part } from '../../models/model.ts';
import { MissingEvidenceError, type JudgeInput } from '../judge.ts';
import { readImage } from './screenshots.ts';

/** At most `count` items, evenly spaced. */
function spread<T>(items: T[], count: number): T[] {
  const picks = Array.from({ length: count }, (_, index) => Math.floor(((index + 0.5) * items.length) / count));
  return items.filter((_, index) => picks.includes(index));
}

/** The clue span, as a clip for a model that takes video and as frames for any other. Empty if the task has no video. */
export function videoParts({ episode, evidence, model }: JudgeInput, maxFrames: number): Part[] {
  if (!episode.task.video) return [];
  if (evidence && model.acceptsVideo) {
    return [
      text("The part of the user's video that matters:"),
      { type: 'video', mimeType: 'video/mp4', ...evidence.clip },
    ];
  }
  if (!evidence?.frames.length) {
    throw new MissingEvidenceError(
      `The run folder has no evidence from the video ${episode.task.video.id}. ` +
        'Restore its evidence/ folder, or import or resume the run with the video in place, then judge again.',
    );
  }
  return spread(evidence.frames, maxFrames).flatMap(({ seconds, path }) => [
    text(`Frame of the user's video at ${seconds.toFixed(1)} s:`),
    image(readImage(path)),
  ]);
}
