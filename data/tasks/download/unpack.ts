import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../../../util/errors.ts';

export const ARCHIVE = /\.(zip|tar|tgz|tar\.(gz|bz2|xz))$/i;

/** The ordinary files under a folder, relative to it and with forward slashes: no links, nothing hidden. */
export function filesUnder(dir: string): string[] {
  return fs.readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith('.') || entry.name === '__MACOSX') return [];
    if (entry.isDirectory()) return filesUnder(path.join(dir, entry.name)).map((name) => `${entry.name}/${name}`);
    return entry.isFile() ? [entry.name] : [];
  });
}

async function unzip(file: string, dir: string): Promise<void> {
  const { default: StreamZip } = await import('node-stream-zip');
  const zip = new StreamZip.async({ file });
  await zip.extract(null, dir);
  await zip.close();
}

/** Both unpackers refuse entries that would leave `dir`. */
export async function unpack(archive: { name: string; file: string }, dir: string): Promise<void> {
  fs.mkdirSync(dir, { recursive: true });
  try {
    if (/\.zip$/i.test(archive.name)) await unzip(archive.file, dir);
    else await promisify(execFile)('tar', ['-xf', path.relative(dir, archive.file)], { cwd: dir });
  } catch (error) {
    throw new InputError(`${archive.name} could not be unpacked: ${messageOf(error).trim()}`);
  }
}
