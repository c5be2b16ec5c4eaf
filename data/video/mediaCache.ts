import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../../util/files.ts';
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

const CHUNK_BYTES = 2 ** 20;

/** The same as `hashOf`, for a file of any size. Most are pictures, which are read sooner than a stream is set up. */
export async function hashFile(file: string): Promise<string> {
  if (fs.statSync(file).size <= CHUNK_BYTES) return hashOf(fs.readFileSync(file));
  const hash = createHash('sha256');
  for await (const chunk of fs.createReadStream(file, { highWaterMark: CHUNK_BYTES })) hash.update(chunk);
  return hash.digest('hex').slice(0, 16);
}

export const isIntact = async (file: HashedFile): Promise<boolean> =>
  (await hashFile(file.path).catch(() => undefined)) === file.hash;

/** Where to look for `name`, which was made from the video or picture with that hash. */
export const mediaStem = (sourceHash: string, name: string): string =>
  cachePath('videos', `${sourceHash}-v${MEDIA_VERSION}`, name);

export async function findMedia(stem: string): Promise<HashedFile | undefined> {
  const { dir, base } = path.parse(stem);
  for (const name of fs.existsSync(dir) ? fs.readdirSync(dir) : []) {
    const hash = name.startsWith(base) && /^\.(\w{16})\.\w+$/.exec(name.slice(base.length))?.[1];
    const file = hash && { path: path.join(dir, name), hash };
    if (file && (await isIntact(file))) return file;
  }
  return undefined;
}

/** A picture gets its name only when it is complete, so several workers can write it without a lock. */
export function keepPicture(stem: string, jpeg: Buffer): string {
  const file = `${stem}.${hashOf(jpeg)}.jpg`;
  writeAtomically(file, jpeg);
  return file;
}
