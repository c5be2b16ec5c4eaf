import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { withLock } from '../../../util/lock.ts';
import { mapConcurrently } from '../../../util/concurrently.ts';
import { copyAtomically, linkOrCopy } from '../../../util/copy.ts';
import { VIDEO_EXTENSION } from '../dataset/fileNames.ts';
import { fetchFile, listHubFiles, matchesChecksum, type HubFile, type OnWait } from './hub.ts';
import { InputError, messageOf } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';

const CONCURRENT_FILES = 4;
const ARCHIVE = /\.(zip|tar|tgz|tar\.(gz|bz2|xz))$/i;

export interface DownloadProgress {
  files: number;
  totalFiles: number;
  bytes: number;
  totalBytes: number;
}

export interface Download {
  repo: string;
  revision: string;
  out: string;
  /** Where a file of the repository, or of an archive in it, belongs in `out`. */
  placeOf?: (name: string) => string;
  /** The names that the task file may have in `out`, if it needs one. */
  taskFiles?: string[];
  /** Throws an InputError unless the folder holds a dataset that can be run. */
  check(dir: string): Promise<unknown>;
  onProgress(progress: DownloadProgress): void;
  onWait: OnWait;
  onNotice?: (notice: string) => void;
}

/** If the listing has no task file, the user's own is needed, unless an archive may hold one. This is checked first. */
function taskFileToAdd({ repo, out, placeOf, taskFiles, onNotice }: Download, files: HubFile[]): string | undefined {
  if (!taskFiles || files.some((file) => taskFiles.includes(placeOf?.(file.path) ?? file.path))) return undefined;
  const own = taskFiles.find((name) => fs.existsSync(path.join(out, name)));
  if (own) return own;
  const problem = `${repo} lists no task file (${taskFiles[0]})`;
  const remedy = `get it from the paper's code repository, put it in ${displayPath(out)}, and run this again.`;
  if (!files.some((file) => ARCHIVE.test(file.path)))
    throw new InputError(`${problem}, so nothing was fetched. To have the videos, ${remedy}`);
  onNotice?.(`${problem}. If none of its archives holds one, ${remedy}`);
  return undefined;
}

/** Works in a hidden folder beside `out`, so that an interrupted download is never taken for the dataset. */
export async function downloadDataset(download: Download): Promise<void> {
  const out = path.resolve(download.out);
  const staging = path.join(path.dirname(out), `.${path.basename(out)}.download`);
  const files = await listHubFiles(download.repo, download.revision, download.onWait);
  const ownTaskFile = taskFileToAdd(download, files);
  await withLock(staging, async () => {
    const [blobs, tree] = [path.join(staging, 'blobs'), path.join(staging, 'files')];
    await fetchAll(download, files, blobs);
    await assemble(download, files, blobs, tree);
    if (ownTaskFile) link(path.join(out, ownTaskFile), path.join(tree, ownTaskFile));
    await download.check(tree).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(
        `${download.repo} was downloaded completely, but cannot be run as it is. Its files are in ${displayPath(tree)}: ` +
          `correct them there, then move that folder to ${displayPath(out)}.\n${error.message}`,
      );
    });
    install(tree, out);
    fs.rmSync(staging, { recursive: true });
  });
}

/** Files are stored under their checksums, so that the bytes of two revisions never mix. */
async function fetchAll(download: Download, files: HubFile[], blobs: string): Promise<void> {
  fs.mkdirSync(blobs, { recursive: true });
  const distinct = [...new Map(files.map((file) => [file.checksum, file])).values()];
  const totalBytes = distinct.reduce((total, { size }) => total + size, 0);
  const progress = { files: 0, totalFiles: distinct.length, bytes: 0, totalBytes };
  await mapConcurrently(distinct, CONCURRENT_FILES, async (file) => {
    let counted = 0;
    const onBytes = (have: number): void => {
      progress.bytes += have - counted;
      counted = have;
      download.onProgress(progress);
    };
    const blob = path.join(blobs, file.checksum);
    const present = path.join(download.out, download.placeOf?.(file.path) ?? file.path);
    if (!fs.existsSync(blob) && (await matchesChecksum(present, file))) link(present, blob);
    if (!fs.existsSync(blob)) await fetchFile(file, blob, { onBytes, onWait: download.onWait });
    progress.files++;
    onBytes(file.size);
  });
}

/** Only videos get a hard link: two text files with one inode would be edited together. */
function link(source: string, target: string): void {
  const isVideo = [source, target].some((name) => VIDEO_EXTENSION.test(name));
  if (!isVideo || !linkOrCopy(source, target)) copyAtomically(source, target);
}

/** The ordinary files under a folder, relative to it and with forward slashes: no links, nothing hidden. */
function filesUnder(dir: string): string[] {
  return fs.readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith('.') || entry.name === '__MACOSX') return [];
    if (entry.isDirectory()) return filesUnder(path.join(dir, entry.name)).map((name) => `${entry.name}/${name}`);
    return entry.isFile() ? [entry.name] : [];
  });
}

/** Both unpackers refuse entries that would leave `dir`. */
async function extractArchive(name: string, file: string, dir: string): Promise<unknown> {
  fs.rmSync(dir, { recursive: true, force: true });
  fs.mkdirSync(dir);
  if (!/\.zip$/i.test(name)) return promisify(execFile)('tar', ['-xf', path.relative(dir, file)], { cwd: dir });
  const { default: StreamZip } = await import('node-stream-zip');
  const zip = new StreamZip.async({ file });
  await zip.extract(null, dir);
  return zip.close();
}

async function assemble(download: Download, files: HubFile[], blobs: string, tree: string): Promise<void> {
  const unpacked = path.join(blobs, 'unpacked');
  const place = (source: string, name: string): void => link(source, path.join(tree, download.placeOf?.(name) ?? name));
  fs.rmSync(tree, { recursive: true, force: true });
  fs.mkdirSync(tree);
  for (const { path: name, checksum } of files) {
    const file = path.join(blobs, checksum);
    if (!ARCHIVE.test(name)) {
      place(file, name);
      continue;
    }
    await extractArchive(name, file, unpacked).catch((error: unknown) => {
      throw new InputError(`${name} could not be unpacked: ${messageOf(error).trim()}`);
    });
    for (const entry of filesUnder(unpacked)) place(path.join(unpacked, entry), path.posix.join(name, '..', entry));
  }
}

/** In an existing folder, videos are replaced and missing files are added. Task files stay, as they may hold edits. */
function install(tree: string, out: string): void {
  if (fs.existsSync(out) && fs.readdirSync(out).length === 0) fs.rmdirSync(out);
  if (!fs.existsSync(out)) return fs.renameSync(tree, out);
  for (const name of filesUnder(tree)) {
    const target = path.join(out, name);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if (VIDEO_EXTENSION.test(name) || !fs.existsSync(target)) fs.renameSync(path.join(tree, name), target);
  }
}
