import path from 'node:path';

export const TASK_FILE = 'ego2web.json';
/** Drafts that passed screening and that nobody has reviewed, in the same format. */
export const UNVERIFIED_FILE = 'ego2web.unverified.json';
export const VIDEO_FOLDER = 'ego2web_video';
export const VIDEO_EXTENSION = /\.(mp4|m4v|mov|webm|mkv|avi|3gp|mts|m2ts|mpe?g)$/i;

/** A `vid` with no extension of its own names an MP4 file, as in the official dataset. */
export function videoFile(dir: string, vid: string): string {
  return path.resolve(dir, VIDEO_FOLDER, VIDEO_EXTENSION.test(vid) ? vid : `${vid}.mp4`);
}
