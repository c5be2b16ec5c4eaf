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
