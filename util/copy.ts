import fs from 'node:fs';
import path from 'node:path';
import { replaceFile } from './files.ts';

/** Like `writeAtomically`, for a file too large to hold in memory. */
export function copyAtomically(source: string, file: string): void {
  replaceFile(file, (temporary) => fs.copyFileSync(source, temporary, fs.constants.COPYFILE_FICLONE));
}

/**
 * Gives a file a second name, which takes no room. Across disks, or on one without hard links, it makes a copy. It
 * gives false if `source` is absent or a symbolic link, which in a run from elsewhere could point at any file.
 */
export function linkOrCopy(source: string, file: string): boolean {
  const from = fs.lstatSync(source, { bigint: true, throwIfNoEntry: false });
  if (!from?.isFile()) return false;
  const to = fs.lstatSync(file, { bigint: true, throwIfNoEntry: false });
  if (to?.ino === from.ino && to.dev === from.dev) return true;
  if (to) fs.rmSync(file, { force: true });
  else fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.linkSync(source, file);
  } catch {
    copyAtomically(source, file);
  }
  return true;
}
