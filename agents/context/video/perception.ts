import { readFile } from 'node:fs/promises';
import { InputError } from '../../../util/errors.ts';
import type { PaperPerception } from '../../../data/run/records.ts';
import type { Video } from '../../../data/video/video.ts';
import { image, text, type Model } from '../../../models/model.ts';
import type { VideoView } from '../../agent.ts';

interface PerceptionOptions {
  perception: PaperPerception;
  keyframes: number;
  captionModel?: Model;
  signal: AbortSignal;
}

async function asRawVideo(video: Video): Promise<VideoView> {
  const { path, hash } = await video.clip();
  const parts = [text('The video:'), { type: 'video' as const, path, hash, mimeType: 'video/mp4' }];
  return { perception: 'video', path, parts };
}

async function asKeyframes(video: Video, count: number): Promise<VideoView> {
  const frames = await video.frames(count);
  const shown = await Promise.all(
    frames.map(async ({ seconds, path }) => [text(`At ${seconds.toFixed(1)} s:`), image(await readFile(path))]),
  );
  return { perception: 'keyframes', frames, parts: [text('Frames of the video, in order.'), ...shown.flat()] };
}

async function asCaptions(video: Video, { captionModel, signal }: PerceptionOptions): Promise<VideoView> {
  if (!captionModel) throw new InputError('The captions perception needs a model. Set EGO2WEB_CAPTION_MODEL.');
  const { captionsOf, profileVideo } = await import('../../../data/video/captions.ts');
  const captions = captionsOf(await profileVideo(video, captionModel, signal));
  return { perception: 'captions', captions, parts: [text(`Captions of the video:\n${captions}`)] };
}

/** Shows an agent the whole video. It takes no task, so it cannot give the clue span away. */
export async function perceive(video: Video, options: PerceptionOptions): Promise<VideoView> {
  switch (options.perception) {
    case 'video':
      return asRawVideo(video);
    case 'keyframes':
      return asKeyframes(video, options.keyframes);
    case 'captions':
      return asCaptions(video, options);
    case 'none':
      return { perception: 'none', parts: [text('The video is not available. Do your best without it.')] };
  }
}
