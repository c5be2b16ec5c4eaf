import { InputError } from '../../../util/errors.ts';
import { displayPath, FORMAT_VERSION } from '../../../util/files.ts';
import { hashOf } from '../../../util/names.ts';
import { plannedProject, setupDifferences, type PlannedProject } from '../projects.ts';
import type { Setup } from '../records.ts';
import type { RunFolder } from '../runFolder.ts';
import { taskKey, type DatasetInfo, type Task } from '../../tasks/task.ts';
import type { Trajectory } from './trajectory.ts';

const OWN_TASKS = 'imported tasks';

/** The task already has its episode, so the score lacks nothing. */
export class ConflictError extends InputError {}

/** Names a trajectory by its own id and by what happened in it, wherever its files lie. */
export function contentHash(id: string, { instruction, steps, answer }: Trajectory): string {
  return hashOf([
    id,
    instruction,
    answer,
    steps.map(({ screenshot, ...step }) => [step, screenshot && hashOf(screenshot)]),
  ]);
}

/** One imported agent's part of a run folder. It never replaces an episode, and writes nothing that is already there. */
export class ImportedProject {
  private readonly run: RunFolder;
  readonly name: string;
  private readonly setup: Setup;
  private readonly earlier: PlannedProject | undefined;
  private readonly tasks = new Map<string, Task>();
  /** By task id, the content hash of the trajectory stored for it. */
  private readonly stored = new Map<string, string>();

  constructor(run: RunFolder, name: string) {
    this.run = run;
    this.name = name;
    this.setup = { agent: name, details: { 'recorded by': 'another tool' } };
    this.earlier = plannedProject(run, name);
    if (this.earlier && setupDifferences(this.earlier.setup, this.setup).length > 0) {
      throw new InputError(`${displayPath(run.dir)} already has a project "${name}". Give another name with --agent.`);
    }
    for (const task of this.earlier?.tasks ?? []) {
      this.tasks.set(task.id, task);
      const [hash] = run.attempt(name, task).episode()?.id.split('-') ?? [];
      if (hash && task.excluded === undefined) this.stored.set(task.id, hash);
    }
  }

  /** The task under which an earlier import stored this trajectory. */
  taskOf(hash: string): Task | undefined {
    return [...this.tasks.values()].find((task) => this.stored.get(task.id) === hash);
  }

  /** False if the trajectory was already there. */
  add(task: Task, trajectory: Trajectory, hash: string): boolean {
    if ((this.stored.get(task.id) ?? hash) !== hash) {
      throw new ConflictError(
        `"${this.name}" already has another episode for the task ${task.id}. Import it under another name with --agent.`,
      );
    }
    const attempt = this.run.attempt(this.name, task);
    const isNew = attempt.episode() === undefined;
    if (isNew) {
      const answer = trajectory.answer?.trim() || null;
      attempt.saveEpisode({
        formatVersion: FORMAT_VERSION,
        id: `${hash}-${hashOf([this.name, taskKey(task)])}`,
        project: this.name,
        task,
        repeat: 0,
        instruction: trajectory.instruction?.trim() || task.instruction,
        startedAt: (trajectory.startedAt ?? new Date()).toISOString(),
        durationMs: trajectory.durationMs ?? 0,
        steps: trajectory.steps.map(({ screenshot, url = '', title = '', ...step }, index) =>
          attempt.saveStep({ index, ...step, notices: [], url, title }, screenshot),
        ),
        answer,
        ending: answer === null ? 'stopped' : 'answered',
        lastPageText: trajectory.lastPageText,
        reportedModels: [],
      });
    }
    this.tasks.set(task.id, task);
    this.stored.set(task.id, hash);
    return isNew;
  }

  /** An unreadable trajectory counts as an error, so that the score is marked partial until it is mended. */
  addError(task: Task, message: string): void {
    if (this.stored.has(task.id)) return;
    const attempt = this.run.attempt(this.name, task);
    if (attempt.error()?.message !== message) attempt.saveError(message);
    this.tasks.set(task.id, task);
  }

  /** Once a trajectory is mended or joined to a row, the entry under its old id must no longer count. */
  retire(oldId: string, successor: Task): void {
    const old = this.tasks.get(oldId);
    const hash = this.stored.get(successor.id);
    if (!old || oldId === successor.id || (this.stored.get(oldId) ?? hash) !== hash) return;
    this.tasks.set(oldId, { ...old, excluded: `Imported again as the task ${successor.id}` });
    this.stored.delete(oldId);
  }

  /** `joinedTo` is the dataset, if any trajectory was joined to it. */
  savePlan(joinedTo?: DatasetInfo): void {
    const tasks = [...this.tasks.values()];
    if (hashOf(tasks) === hashOf(this.earlier?.tasks ?? [])) return;
    // Once a project is joined to a dataset it stays joined, even if this import names none.
    const joined = joinedTo ?? (this.earlier?.dataset.name === OWN_TASKS ? undefined : this.earlier?.dataset);
    const own = { name: OWN_TASKS, isSample: false, hash: hashOf(tasks), size: tasks.length };
    const dataset: DatasetInfo = joined ?? { benchmark: 'ego2web', ...own };
    this.run.savePlan({ project: this.name, dataset, setup: this.setup, repeats: 1, tasks });
  }
}
