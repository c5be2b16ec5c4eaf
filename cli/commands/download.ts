import fs from 'node:fs';
import path from 'node:path';
import { Argument, type Command } from 'commander';
import { downloadFolder, loadDataset, requireVideos, TASK_FILES } from '../../data/tasks/dataset/index.ts';
import { TASK_FILE, VIDEO_EXTENSION, VIDEO_FOLDER } from '../../data/tasks/dataset/fileNames.ts';
import { downloadDataset, type Download, type DownloadProgress } from '../../data/tasks/download/index.ts';
import { messageOf } from '../../util/errors.ts';
import { displayPath, listFolder } from '../../util/files.ts';
import { loadPersonaDataset } from '../../data/tasks/persona2web/dataset.ts';
import { benchmarkSchema, type BenchmarkName } from '../../data/tasks/task.ts';
import { requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { plural } from '../../reporters/format.ts';
import { StatusLine } from '../statusLine.ts';
import { folderToWrite } from '../options.ts';

interface HubDataset extends Pick<Download, 'repo' | 'placeOf' | 'taskFiles'> {
  /** Says what the folder holds, or throws. */
  check(this: void, dir: string): Promise<string>;
}

const HUB_DATASETS: Record<BenchmarkName, HubDataset> = {
  ego2web: {
    repo: 'Shoubin/Ego2Web',
    taskFiles: TASK_FILES,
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
        const withHistory = dataset.tasks.filter((task) => fs.existsSync(dataset.historyOf(task)?.file ?? ''));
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
  benchmark: BenchmarkName,
  options: { out?: string; repo?: string; revision: string },
): Promise<void> {
  const source = { ...HUB_DATASETS[benchmark], ...options };
  const out = path.resolve(options.out ?? downloadFolder(benchmark));
  if (benchmark === 'ego2web') await requireFfmpeg();
  const present = listFolder(out).length > 0 && (await source.check(out).catch(() => undefined));
  if (present) return console.log(`${displayPath(out)} already holds ${present}. Remove it to download it again.`);

  const status = new StatusLine();
  status.print(`Downloading ${source.repo} to ${displayPath(out)}. If it stops, run the same command to continue.`);
  const onProgress = (progress: DownloadProgress): void => status.update(describe(progress));
  let waitingUntil = 0;
  const onWait = (seconds: number): void => {
    // Several files meet the same limit together.
    if (Date.now() >= waitingUntil) status.print(`The hub is limiting requests. Waiting ${seconds} s, as it asks.`);
    waitingUntil = Date.now() + seconds * 1000;
  };
  await downloadDataset({ ...source, out, onProgress, onWait, onNotice: (notice) => status.print(notice) }).finally(
    () => status.clear(),
  );
  const usage =
    out === downloadFolder(benchmark)
      ? 'Runs started in this folder use it by default'
      : `Set ${benchmark.toUpperCase()}_DATA to that folder to use it`;
  status.print(`Checked ${await source.check(out)} in ${displayPath(out)}. ${usage}.`);
  if (benchmark === 'ego2web') for (const notice of loadDataset(out).notices ?? []) status.print(notice);
}

export function define(command: Command): void {
  command
    .addArgument(new Argument('[benchmark]').choices(benchmarkSchema.options).default('ego2web'))
    .option('--out <dir>', 'where to put it (default: datasets/<benchmark>)', folderToWrite)
    .option('--repo <owner/name>', 'another dataset on the hub, in the same layout')
    .option('--revision <revision>', 'a branch, tag or commit', 'main')
    .addHelpText('after', '\nHF_TOKEN opens a gated dataset, and HF_ENDPOINT names a mirror.')
    .action(download);
}
