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

/** Shows an agent the whole video. It takes no task, so it cannot give the clue span away. */
export async function perceive(video: Video, options: PerceptionOptions): Promise<VideoView> {
  const { perception, keyframes, captionModel, signal } = options;
  switch (perception) {
    case 'video': {
      const { path, hash } = await video.clip();
      return { perception, path, parts: [text('The video:'), { type: 'video', path, hash, mimeType: 'video/mp4' }] };
    }
    case 'keyframes': {
      const frames = await video.frames(keyframes);
      const shown = await Promise.all(
        frames.map(async ({ seconds, path }) => [text(`At ${seconds.toFixed(1)} s:`), image(await readFile(path))]),
      );
      return { perception, frames, parts: [text('Frames of the video, in order.'), ...shown.flat()] };
    }
    case 'captions': {
      if (!captionModel) throw new InputError('The captions perception needs a model. Set EGO2WEB_CAPTION_MODEL.');
      const { captionsOf, profileVideo } = await import('../../../data/video/captions.ts');
      const captions = captionsOf(await profileVideo(video, captionModel, signal));
      return { perception, captions, parts: [text(`Captions of the video:\n${captions}`)] };
    }
    case 'none':
      return { perception, parts: [text('The video is not available. Do your best without it.')] };
  }
}
