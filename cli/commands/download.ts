import fs from 'node:fs';
import path from 'node:path';
import { Argument, type Command } from 'commander';
import { downloadFolder, loadDataset, requireVideos } from '../../data/dataset.ts';
import { TASK_FILE, VIDEO_EXTENSION, VIDEO_FOLDER } from '../../data/dataset/layout.ts';
import { downloadDataset, type Download, type DownloadProgress } from '../../data/download.ts';
import { messageOf } from '../../data/errors.ts';
import { displayPath, listFolder } from '../../data/files.ts';
import { loadPersonaDataset } from '../../data/persona/dataset.ts';
import { benchmarkSchema, type Benchmark } from '../../data/task.ts';
import { requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { plural } from '../../reporters/format.ts';
import { StatusLine } from '../statusLine.ts';

interface Source extends Pick<Download, 'repo' | 'placeOf'> {
  /** Says what the folder holds, or throws. */
  check(this: void, dir: string): Promise<string>;
}

const SOURCES: Record<Benchmark, Source> = {
  ego2web: {
    repo: 'Shoubin/Ego2Web',
    placeOf(name) {
      const base = path.posix.basename(name);
      return VIDEO_EXTENSION.test(base) ? `${VIDEO_FOLDER}/${base}` : base === TASK_FILE ? base : name;
    },
    async check(dir) {
      const dataset = loadDataset(dir);
      await requireVideos(dataset, dataset.tasks);
      const videos = new Set(dataset.tasks.map(({ video }) => video?.id));
      return `${plural(dataset.size, 'task')} and ${plural(videos.size, 'video')}`;
    },
  },
  persona2web: {
    repo: 'yonsei-dli/Persona2Web',
    // The hub's layout may differ from those that we read. The files are worth keeping even then.
    async check(dir) {
      try {
        const dataset = loadPersonaDataset(dir);
        const withHistory = dataset.tasks.filter((task) => fs.existsSync(dataset.contextFile(task)));
        return `${dataset.size} tasks (${withHistory.length} with a history)`;
      } catch (error) {
        return `${listFolder(dir).length} files that cannot be run as they are (${messageOf(error)})`;
      }
    },
  },
};

function describe({ files, totalFiles, bytes, totalBytes }: DownloadProgress): string {
  const megabytes = (count: number): string => (count / 1e6).toFixed(1);
  return `${files} of ${totalFiles} files, ${megabytes(bytes)} of ${megabytes(totalBytes)} MB`;
}

async function download(
  benchmark: Benchmark,
  options: { out?: string; repo?: string; revision: string },
): Promise<void> {
  const source = { ...SOURCES[benchmark], ...options };
  const out = path.resolve(options.out ?? downloadFolder(benchmark));
  if (benchmark === 'ego2web') await requireFfmpeg();
  const present = listFolder(out).length > 0 && (await source.check(out).catch(() => undefined));
  if (present) return console.log(`${displayPath(out)} already holds ${present}. Remove it to download afresh.`);

  const status = new StatusLine();
  status.print(`Downloading ${source.repo} to ${displayPath(out)}. If it stops, the same command carries on.`);
  const onProgress = (progress: DownloadProgress): void => status.update(describe(progress));
  await downloadDataset({ ...source, out, onProgress }).finally(() => status.clear());
  const usage =
    out === downloadFolder(benchmark)
      ? 'Runs here look there by default'
      : `Set ${benchmark.toUpperCase()}_DATA to that folder to use it`;
  status.print(`Checked ${await source.check(out)} in ${displayPath(out)}. ${usage}.`);
}

export function define(command: Command): void {
  command
    .addArgument(new Argument('[benchmark]').choices(benchmarkSchema.options).default('ego2web'))
    .option('--out <dir>', 'where to put it (default: datasets/<benchmark>)')
    .option('--repo <owner/name>', 'another dataset on the hub, in the same layout')
    .option('--revision <revision>', 'a branch, tag or commit', 'main')
    .addHelpText('after', '\nHF_TOKEN opens a gated dataset, and HF_ENDPOINT names a mirror.')
    .action(download);
}
