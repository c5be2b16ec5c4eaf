import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { listFolder, writeAtomically } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { cachePath } from '../../util/paths.ts';

// The name of a cached picture or clip contains the hash of its bytes, so any damage is detected.

/** Raise this when the same video would give another probe, frame or clip. Nothing made before is then reused. */
export const MEDIA_VERSION = 2;

export interface HashedFile {
  path: string;
  /** Names the content, so that a provider gets it once. */
  hash: string;
}

/** The same as `hashOf`, for a file too large to hold in memory. */
export async function hashFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of fs.createReadStream(file, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest('hex').slice(0, 16);
}

export const isIntact = async (file: HashedFile): Promise<boolean> =>
  (await hashFile(file.path).catch(() => undefined)) === file.hash;

/** Where to look for `name`, which was made from the video or picture with that hash. */
export const mediaStem = (sourceHash: string, name: string): string =>
  cachePath('videos', `${sourceHash}-v${MEDIA_VERSION}`, name);

export async function findMedia(stem: string): Promise<HashedFile | undefined> {
  for (const file of listFolder(path.dirname(stem))) {
    const hash = file.startsWith(stem) && /^\.(\w{16})\.\w+$/.exec(file.slice(stem.length))?.[1];
    if (hash && (await isIntact({ path: file, hash }))) return { path: file, hash };
  }
  return undefined;
}

/** A picture gets its name only when it is complete, so several workers can write it without a lock. */
export function keepPicture(stem: string, jpeg: Buffer): string {
  const file = `${stem}.${hashOf(jpeg)}.jpg`;
  writeAtomically(file, jpeg);
  return file;
}

export async function keepClip(stem: string, temporary: string): Promise<HashedFile> {
  const hash = await hashFile(temporary);
  const file = `${stem}.${hash}.mp4`;
  fs.renameSync(temporary, file);
  return { path: file, hash };
}
