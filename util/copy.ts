import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** Like `writeAtomically`, for a file too large to hold in memory. */
export function copyAtomically(source: string, file: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const temporary = path.join(path.dirname(file), `.${randomUUID()}.tmp`);
  try {
    fs.copyFileSync(source, temporary, fs.constants.COPYFILE_FICLONE);
    fs.renameSync(temporary, file);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** Gives a file a second name, which takes no room. Across disks, or on one without hard links, it makes a copy. */
export function linkOrCopy(source: string, file: string): void {
  const [from, to] = [source, file].map((each) => fs.lstatSync(each, { bigint: true, throwIfNoEntry: false }));
  if (to && from?.ino === to.ino && from.dev === to.dev) return;
  if (to) fs.rmSync(file, { force: true });
  else fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.linkSync(source, file);
  } catch {
    copyAtomically(source, file);
  }
}
