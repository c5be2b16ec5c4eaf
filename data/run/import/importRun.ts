import fs from 'node:fs';
import path from 'node:path';
import { InputError, messageOf } from '../../../util/errors.ts';
import { displayPath, isFolder, listFolder } from '../../../util/files.ts';
import { slug } from '../../../util/names.ts';
import { videoOf } from '../../tasks/dataset/index.ts';
import { datasetInfoSchema, type Dataset, type Task } from '../../tasks/task.ts';
import { openVideo } from '../../video/video.ts';
import { saveEvidence } from '../evidence.ts';
import type { RunFolder } from '../runFolder.ts';
import { agentRewardBench } from './agentRewardBench.ts';
import { browserUse } from './browserUse.ts';
import { ConflictError, contentHash, ImportedProject } from './importedProject.ts';
import { onlineMind2Web } from './onlineMind2Web.ts';
import type { TrajectoryFormat } from './trajectory.ts';
import { webVoyager } from './webVoyager.ts';

const FORMATS = [agentRewardBench, browserUse, webVoyager, onlineMind2Web];

/** One trajectory, not yet read. */
interface FoundTrajectory {
  path: string;
  layout: TrajectoryFormat;
}

function walk(source: string, visited: Set<string>): FoundTrajectory[] {
  if (!fs.existsSync(source) || visited.has(fs.realpathSync(source))) return [];
  visited.add(fs.realpathSync(source));
  const inside = isFolder(source) ? listFolder(source) : [];
  // Harnesses around Browser-Use often write a result.json of their own beside its history.
  const layout =
    inside.some((file) => browserUse.matches(file)) && !isFolder(path.join(source, 'trajectory'))
      ? undefined
      : FORMATS.find((each) => each.matches(source));
  return layout ? [{ path: source, layout }] : inside.flatMap((each) => walk(each, visited));
}

/** Every trajectory in or under a file or folder, in any mix of layouts. */
function findTrajectories(root: string): FoundTrajectory[] {
  if (!fs.existsSync(root)) throw new InputError(`${displayPath(root)} does not exist.`);
  const namesItsFolder = /^(result|interact_messages)\.json$/.test(path.basename(root));
  const sources = walk(path.resolve(namesItsFolder ? path.dirname(root) : root), new Set());
  if (sources.length > 0) return sources;
  throw new InputError(
    `${displayPath(root)} holds no trajectory in a known layout:\n` +
      '  Online-Mind2Web   <task_id>/result.json, with numbered screenshots in trajectory/\n' +
      '  Browser-Use       a JSON file that starts with {"history":\n' +
      '  WebVoyager        task<id>/interact_messages.json, beside screenshot1.png and so on\n' +
      '  AgentRewardBench  cleaned/<benchmark>/<agent>/<agent>_on_<benchmark>/<task id>.json',
  );
}

export interface ImportOptions {
  dataset?: Dataset;
  /** The project's name in the run. By default, that of each trajectory's agent or else of its layout. */
  agent?: string;
  /** For a single trajectory that does not record its own. */
  instruction?: string;
  /** Joins by id even where the instructions differ. */
  idsOnly?: boolean;
}

/** What became of one trajectory. */
export interface Imported {
  source: string;
  project: string;
  status: 'added' | 'unchanged' | 'failed';
  isJoined: boolean;
  /** Why it failed, or what will keep it from being judged well. */
  notes: string[];
}

/** Gives the row that a trajectory belongs to, or why a likely one was not taken. */
type Join = (id: string, instruction?: string) => { row?: Task; doubt?: string };

/** Case, spacing and punctuation change as an instruction passes through other tools. */
const wordsOf = (instruction: string): string => `-${slug(instruction.normalize('NFKC'))}-`;

/**
 * Finds a trajectory's row. Tools often wrap the instruction in a prompt, so it is enough that the prompt contains it.
 * Other benchmarks also count from 0, so an id with another instruction is no match: it would bring the wrong video.
 */
export function joinerFor(tasks: Task[]): Join {
  const rows = tasks.map((task) => ({ task, words: wordsOf(task.instruction) }));
  return (id, instruction) => {
    const byId = tasks.find((task) => task.id === id);
    if (!instruction) return { row: byId };
    const words = wordsOf(instruction);
    const held = rows.filter((row) => words.includes(row.words));
    const exact = held.filter((row) => row.words === words);
    const matches = (exact.length > 0 ? exact : held).map(({ task }) => task);
    if (byId && matches.includes(byId)) return { row: byId };
    if (matches.length === 1) return { row: matches[0] };
    if (matches.length > 1) {
      const ids = matches.map((task) => task.id).join(', ');
      return { doubt: `Its instruction fits the rows ${ids}. Give it one of those ids.` };
    }
    return { doubt: byId && `The row ${id} has another instruction. If it is the same task, add --ids-only.` };
  };
}

const ownTask = (id: string, instruction = ''): Task => ({ id, instruction, domain: 'Others', sites: [] });

/** Says why, if the row's evidence could not be saved. */
async function addEvidence(run: RunFolder, dataset: Dataset, row: Task): Promise<string | undefined> {
  if (!row.video) return undefined;
  const file = videoOf(dataset, row);
  try {
    if (!fs.existsSync(file)) throw new InputError(`${displayPath(file)} is missing.`);
    await saveEvidence(run, row, await openVideo(file));
    return undefined;
  } catch (error) {
    return `${messageOf(error)} Ego2WebJudge needs it: import again once the video is in place.`;
  }
}

async function importOne(
  { path, layout }: FoundTrajectory,
  { run, project, join, dataset, ...options }: ImportOptions & { run: RunFolder; project: ImportedProject; join: Join },
): Promise<Omit<Imported, 'source' | 'project'>> {
  const trajectory = layout.read(path);
  const id = trajectory.id ?? layout.idOf(path);
  const instruction = options.instruction ?? (trajectory.instruction?.trim() || undefined);
  const hash = contentHash(id, trajectory);
  const { row, doubt } = join(id, options.idsOnly ? undefined : instruction);
  const earlier = options.instruction ? undefined : project.taskOf(hash);
  const task = row ?? earlier ?? ownTask(id, instruction);

  const isNew = project.add(task, trajectory, hash);
  for (const oldId of [id, layout.idOf(path)]) project.retire(oldId, task);
  const notes = [
    doubt && `Not joined to the dataset. ${doubt}`,
    task.instruction === '' &&
      'It records no instruction, so it cannot be judged. Import it again with --instruction, or with --data.',
    !trajectory.steps.some((step) => step.screenshot) && 'It has no screenshots, so it cannot be judged.',
    dataset && row && (await addEvidence(run, dataset, row)),
  ].filter((note) => typeof note === 'string');
  return { status: isNew ? 'added' : 'unchanged', isJoined: row !== undefined, notes };
}

/** Adds every trajectory under `root` to the run. One that cannot be read is reported and loses no other. */
export async function importRun(root: string, run: RunFolder, options: ImportOptions = {}): Promise<Imported[]> {
  const sources = findTrajectories(root);
  if (options.instruction !== undefined && sources.length > 1) {
    throw new InputError(`--instruction fits one trajectory, but ${displayPath(root)} holds ${sources.length}.`);
  }
  const agents = new Set(sources.flatMap(({ path, layout }) => layout.agentOf?.(path) ?? []));
  if (options.agent !== undefined && agents.size > 1) {
    throw new InputError(`--agent names one agent, but ${displayPath(root)} holds ${agents.size}. Leave it out.`);
  }
  const nameOf = ({ path, layout }: FoundTrajectory): string => options.agent ?? layout.agentOf?.(path) ?? layout.name;
  const projects = [...new Set(sources.map(nameOf))].map((name) => new ImportedProject(run, name));
  const join = joinerFor(options.dataset?.tasks ?? []);
  const results: Imported[] = [];
  for (const project of projects) {
    for (const source of sources.filter((each) => nameOf(each) === project.name)) {
      const outcome = await importOne(source, { ...options, run, project, join }).catch((error: unknown) => {
        const id = source.layout.idOf(source.path);
        if (!(error instanceof ConflictError)) project.addError(join(id).row ?? ownTask(id), messageOf(error));
        return { status: 'failed' as const, isJoined: false, notes: [messageOf(error)] };
      });
      results.push({ source: source.path, project: project.name, ...outcome });
    }
    const isJoined = results.some((result) => result.project === project.name && result.isJoined);
    project.savePlan(isJoined ? datasetInfoSchema.parse(options.dataset) : undefined);
  }
  return results;
}
