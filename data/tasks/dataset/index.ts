import fs from 'node:fs';
import path from 'node:path';
import { TASK_FILE, UNVERIFIED_FILE, videoFile } from './fileNames.ts';
import { noticesOn, readTaskRows, type TaskRow } from './rows.ts';
import { listProblems } from '../columns.ts';
import { InputError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { packagePath } from '../../../util/paths.ts';
import { readSettings } from '../../settings.ts';
import { datasetFields, type BenchmarkName, type Dataset, type Task } from '../task.ts';

export const SAMPLE_PATH = packagePath('data', 'sample', 'dataset');

export const TASK_FILES = [TASK_FILE, 'ego2web.jsonl', 'ego2web.csv'];

/** Where `ego2web download` puts a dataset. */
export function downloadFolder(benchmark: BenchmarkName): string {
  return path.resolve('datasets', benchmark);
}

/** A download is moved to this folder only after it is complete and checked. */
export function downloadedDataset(benchmark: BenchmarkName): string | undefined {
  const dir = downloadFolder(benchmark);
  return fs.existsSync(dir) && fs.readdirSync(dir).length > 0 ? dir : undefined;
}

function taskFileAt(source: string): string {
  if (!fs.existsSync(source)) {
    throw new InputError(
      `${displayPath(source)} does not exist. Set EGO2WEB_DATA to a dataset folder or a task file, ` +
        'or fetch the official dataset with `npx ego2web download`.',
    );
  }
  if (!fs.statSync(source).isDirectory()) return source;
  const [name, ...others] = TASK_FILES.filter((each) => fs.existsSync(path.join(source, each)));
  if (name && others.length === 0) return path.join(source, name);
  const problem = name ? `holds both ${name} and ${others[0]}` : `has no ${TASK_FILE}`;
  throw new InputError(`${displayPath(source)} ${problem}. Set EGO2WEB_DATA to the task file itself.`);
}

function readRows(file: string, withUnverified: boolean): TaskRow[] {
  const dir = path.dirname(file);
  const draftFile = path.join(dir, UNVERIFIED_FILE);
  const rows = file === draftFile ? [] : readTaskRows(file);
  const hasDrafts = file === draftFile || (path.basename(file) === TASK_FILE && fs.existsSync(draftFile));
  const drafts = hasDrafts ? readTaskRows(draftFile, rows) : [];
  if (withUnverified) rows.push(...drafts.map((row) => ({ ...row, task: { ...row.task, unverified: true } })));
  if (rows.length > 0) return rows;
  if (drafts.length === 0)
    throw new InputError(`${displayPath(file)} holds no tasks. Add a row, or name another file.`);
  throw new InputError(
    `${displayPath(dir)} holds only unverified drafts (${drafts.length}). Review them with \`npx ego2web verify\`, ` +
      'or set EGO2WEB_UNVERIFIED=1 to run them as they are.',
  );
}

const loaded = new Map<string, Dataset>();
const placeOf = new WeakMap<Task, string>();

/** Reads a dataset folder or a task file. It never opens a video. */
export function loadDataset(fileOrFolder: string, { unverified = readSettings().unverified ?? false } = {}): Dataset {
  const source = path.resolve(fileOrFolder);
  const file = taskFileAt(source);
  const { ctimeMs, ino, size } = fs.statSync(file);
  const key = JSON.stringify([source, unverified, ctimeMs, ino, size]);
  const dataset = loaded.get(key) ?? toDataset(source, path.dirname(file), readRows(file, unverified));
  loaded.set(key, dataset);
  return dataset;
}

function toDataset(source: string, dir: string, rows: TaskRow[]): Dataset {
  for (const { task, place } of rows) placeOf.set(task, place);
  const tasks = rows.map(({ task }) => task);
  return {
    benchmark: 'ego2web',
    ...datasetFields(source, dir, tasks),
    ...(source === SAMPLE_PATH && { name: 'the sample' }),
    notices: noticesOn(rows),
    extras: new Map(rows.map(({ task, extra }) => [task.id, extra])),
    historyOf: ({ history }) => (history === undefined ? undefined : { file: path.resolve(dir, history) }),
  };
}

/** The absolute path of a task's video, whether or not the file is there. */
export function videoOf({ dir, specTasks }: Dataset, { id, video }: Task): string {
  if (!video) throw new InputError(`Task ${id} has no video.`);
  return specTasks?.get(id)?.videoFile ?? videoFile(dir, video.id);
}

const ROW_REMEDY =
  'Put the videos in place (`npx ego2web download` fetches the official ones), or give those rows an "excluded" reason.';
const SPEC_REMEDY = "The `video` of ego2webTask is a path from the spec's folder, or from the current one.";

/** Refuses, before any money is spent, tasks whose video is missing, cut off or not a video. */
export async function requireVideos(dataset: Dataset, tasks: Task[]): Promise<void> {
  const wanted = new Set(tasks.filter((task) => task.video && task.excluded === undefined).map(({ id }) => id));
  const users = dataset.tasks.filter(({ id }) => wanted.has(id));
  if (users.length === 0) return;
  const { openVideo, VideoError } = await import('../../video/video.ts');
  // A video that several tasks share is named once, with the first of them.
  const firstUser = new Map(users.toReversed().map((task) => [videoOf(dataset, task), task]));
  const checked = users.filter((task) => firstUser.get(videoOf(dataset, task)) === task);
  const results = await Promise.allSettled(checked.map((task) => openVideo(videoOf(dataset, task))));
  const problems = checked.flatMap((task, index) => {
    const result = results[index];
    if (result?.status !== 'rejected') return [];
    if (!(result.reason instanceof VideoError)) throw result.reason;
    const place = dataset.specTasks?.get(task.id)?.place ?? placeOf.get(task) ?? dataset.name;
    return { task, line: `${place}, task ${task.id}: ${result.reason.message}` };
  });
  if (problems.length === 0) return;
  const remedies = new Set(problems.map(({ task }) => (task.inSpec ? SPEC_REMEDY : ROW_REMEDY)));
  throw new InputError([listProblems(problems.map(({ line }) => line)), ...remedies].join('\n'));
}
