import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { spanSchema, type Dataset, type DatasetInfo, type Span, type SpecTask, type Task } from '../task.ts';
import { InputError, messageOf } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { hashOf } from '../../../util/names.ts';
import { parseSpans } from './clues.ts';
import { domainSchema, idSchema, instructionSchema } from './rows.ts';
import { detectSites } from './sites.ts';

// Tasks that are written in a spec, and the dataset that they make, alone or beside one that was read from a file.

export interface SpecTaskInput {
  /** Names the task in reports and in the run folder. No other task of the project may have it. */
  id: string | number;
  instruction: string;
  /** A video file, relative to the spec's folder or else to the current one. */
  video: string | URL;
  /** The part of the video that the task turns on, such as `'00:05-00:10'`. Default: all of it. */
  clues?: string | (string | Span)[];
  /** One of the paper's five, such as E-Commerce, or a name of your own. Default: Others. */
  domain?: string;
  /** The http(s) address at which the agent starts. */
  startUrl?: string;
}

function spansOf(clues: (string | Span)[], context: z.RefinementCtx): Span[] {
  try {
    return clues.flatMap((clue) => (typeof clue === 'string' ? parseSpans(clue) : clue));
  } catch (error) {
    context.addIssue(`${messageOf(error)}. Write a span as 01:05-01:10`);
    return [];
  }
}

// Each message completes a sentence that starts with the field's name.
const clue = z.union([z.string(), spanSchema.refine(({ start, end }) => start <= end, 'ends before it starts')]);
const inputSchema = z.strictObject(
  {
    id: idSchema.refine((id) => id.trim() !== '', 'is empty'),
    instruction: instructionSchema.refine((text) => text.trim() !== '', 'is empty'),
    video: z.union(
      [z.string().min(1, 'is empty'), z.instanceof(URL).refine(({ protocol }) => protocol === 'file:', 'is no file')],
      "must be a file's path",
    ),
    clues: z
      .union([z.string().transform((one) => [one]), z.array(clue)], "must be spans, such as '01:05-01:10'")
      .transform(spansOf)
      .default([]),
    domain: domainSchema.default('Others'),
    startUrl: z.url({ protocol: /^https?$/, error: 'must be a whole address, with http:// or https://' }).optional(),
  },
  'takes an object with id, instruction and video, and optionally clues, domain and startUrl',
);

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code === 'unrecognized_keys') return `has no field ${issue.keys.join(' or ')}: it ${issue.message}`;
  return [...issue.path.slice(0, 1), issue.message].join(' ');
}

export function readSpecTask(input: SpecTaskInput, specFile: string): SpecTask {
  const place = displayPath(specFile);
  const { data, error } = inputSchema.safeParse(input);
  if (error) {
    const which = `${place}, ego2webTask${idSchema.safeParse(input?.id).success ? ` "${input.id}"` : ''}`;
    throw new InputError(error.issues.map((issue) => `${which}: ${describeIssue(issue)}.`).join('\n'));
  }
  const { id, instruction, domain, clues, startUrl } = data;
  const given = data.video instanceof URL ? fileURLToPath(data.video) : data.video;
  const besideSpec = path.resolve(path.dirname(specFile), given);
  const videoFile = !fs.existsSync(besideSpec) && fs.existsSync(given) ? path.resolve(given) : besideSpec;
  // Only the file's name is part of the task, so that it is the same task on every machine.
  const video = { id: path.basename(videoFile), clues };
  const sites = detectSites(instruction);
  const task: Task = { id, instruction, domain, sites, video, ...(startUrl && { startUrl }), inSpec: true };
  return { task, videoFile, place };
}

const SPECS = 'your specs';
const inOrder = (tasks: Task[]): Task[] => tasks.toSorted((a, b) => (a.id < b.id ? -1 : 1));

/** The dataset's name without the words that tasks from specs add to it. */
export const nameWithoutSpecs = ({ name }: DatasetInfo): string => name.replace(` and ${SPECS}`, '');

/** What a run has planned so far. */
interface PlannedTasks {
  dataset: DatasetInfo;
  tasks: Task[];
}

/** Stands for a dataset that the run has used, and whose spec this command leaves out. None of its tasks will run. */
function datasetFromPlan({ dataset, tasks }: PlannedTasks): Dataset | undefined {
  const rows = tasks.filter(({ inSpec }) => !inSpec);
  if (rows.length === 0) return undefined;
  const [hash = '', size] = [dataset.hash.split('+')[0], dataset.size - (tasks.length - rows.length)];
  const historyOf: Dataset['historyOf'] = ({ history }) => (history === undefined ? undefined : { file: history });
  return { ...dataset, name: nameWithoutSpecs(dataset), hash, size, path: '', dir: '', tasks: rows, historyOf };
}

function refuseClashes(specTasks: SpecTask[], dataset: Dataset | undefined): void {
  const places = new Map(dataset?.tasks.map(({ id }) => [id, dataset.name]));
  for (const { task, place } of specTasks) {
    const twin = places.get(task.id);
    if (twin) throw new InputError(`${place}: the id "${task.id}" is also used in ${twin}. Give each task its own.`);
    places.set(task.id, place);
  }
}

/**
 * One dataset for a project's score. A command sees only the specs that it selects, so tasks that the run has planned
 * before still count towards its size and hash.
 */
export function withSpecTasks(read: Dataset | undefined, specTasks: SpecTask[], earlier?: PlannedTasks): Dataset {
  const base = read ?? (earlier && datasetFromPlan(earlier));
  refuseClashes(specTasks, base);
  const selected = specTasks.map(({ task }) => task);
  const ids = new Set([...selected, ...(base?.tasks ?? [])].map(({ id }) => id));
  const tasks = inOrder([...selected, ...(earlier?.tasks.filter(({ id, inSpec }) => inSpec && !ids.has(id)) ?? [])]);
  if (base && tasks.length === 0) return base;
  return {
    benchmark: 'ego2web',
    isSample: false,
    path: '',
    dir: '',
    historyOf: () => undefined,
    ...base,
    name: base ? `${base.name} and ${SPECS}` : SPECS,
    hash: base ? `${base.hash}+${hashOf(tasks)}` : hashOf(tasks),
    size: (base?.size ?? 0) + tasks.length,
    tasks: [...(base?.tasks ?? []), ...tasks],
    specTasks: new Map(specTasks.map((each) => [each.task.id, each])),
  };
}
