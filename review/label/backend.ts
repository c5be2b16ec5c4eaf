import { z } from 'zod';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { opinionSchema, labelKey } from '../../data/run/labels/label.ts';
import { readLabelStates, saveLabels, type LabelState } from '../../data/run/labels/store.ts';
import { readEvidence } from '../../data/run/evidence.ts';
import { plannedProjects, type PlannedProject } from '../../data/run/projects.ts';
import type { Episode } from '../../data/run/records.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { quoted } from '../../data/tasks/table/index.ts';
import type { BlindEpisode, ItemState, ReviewDecision, LabelForm, Queue } from '../protocol.ts';
import { fileWithin } from '../sendFile.ts';
import { orNotFound, HttpError, requireVersion, sessionOf, type ReviewBackend } from '../backend.ts';
import { blindEpisode } from './blind.ts';
import { finishedEpisodes, inRandomOrder, type EpisodeRef } from './episodes.ts';
import { namePatterns } from './names.ts';

export interface LabelOptions {
  person: string;
  seed: string;
  /** Offers only this many from the start of the order. */
  first?: number;
  project?: string[];
}

const decisionSchema = z.object({
  yes: z.boolean(),
  form: z.object({ note: z.string(), scores: opinionSchema.shape.scores }),
});

function chosenProjects(projects: PlannedProject[], wanted?: string[]): PlannedProject[] {
  const names = projects.map(({ project }) => project);
  const absent = wanted?.find((name) => !names.includes(name));
  if (absent === undefined) return projects.filter(({ project }) => !wanted || wanted.includes(project));
  throw new InputError(`The run has no project ${quoted(absent)}. It has ${names.map(quoted).join(', ')}.`);
}

const CONFLICT = 'You labelled this differently in two copies of the run. The later label is shown. Label it again.';

function itemStateOf({ label, version = [], hasConflict }: Partial<LabelState> = {}): ItemState<LabelForm> {
  const form = { note: label?.note ?? '', scores: label?.scores };
  const decision = label ? { yes: label.success, form } : null;
  return { version: version.join('-') || 'none', decision, form, notice: hasConflict ? CONFLICT : undefined };
}

/** A run's episodes, for one person to label blind. */
export class LabelBackend implements ReviewBackend {
  readonly page = 'label';
  readonly session: string;
  private readonly run: RunFolder;
  private readonly person: string;
  private readonly episodes: Map<string, EpisodeRef>;
  private readonly names: RegExp[];

  constructor(run: RunFolder, { person, seed, first, project }: LabelOptions) {
    const projects = plannedProjects([run]);
    const episodes = finishedEpisodes(run, chosenProjects(projects, project));
    if (episodes.length === 0) {
      throw new InputError(`${displayPath(run.dir)} has no finished episode to label. Resume the run first.`);
    }
    this.session = sessionOf(this.page, person, run.dir);
    this.run = run;
    this.person = person;
    this.episodes = new Map(inRandomOrder(episodes, seed).slice(0, first));
    this.names = namePatterns(projects, episodes);
  }

  /** Holds nobody else's labels, so that each person's are independent. */
  queue(): Queue<LabelForm> {
    const states = readLabelStates([this.run]);
    const entries = [...this.episodes].map(([key, { id }]) => {
      const state = states.get(labelKey({ episodeId: id, annotator: this.person }));
      return { key, decision: itemStateOf(state).decision, hasConflict: state?.hasConflict || undefined };
    });
    return { person: this.person, session: this.session, entries };
  }

  item(key: string): BlindEpisode & ItemState<LabelForm> {
    const episode = this.episode(key);
    return {
      ...blindEpisode(key, episode, this.names, readEvidence(this.run, episode.task)),
      ...this.state(episode.id),
    };
  }

  media(key: string, name: string): string | undefined {
    const { project, task, repeat, steps } = this.episode(key);
    const evidence = readEvidence(this.run, task);
    const attempt = this.run.attempt(project, task, repeat);
    const files = new Map([
      ['clip', evidence?.clip.path],
      ...(evidence?.frames ?? []).map((frame, position) => [`frame-${position}`, frame.path] as const),
      ...steps.map((step, position) => [`step-${position}`, attempt.screenshotPath(step)] as const),
    ]);
    return fileWithin(this.run.dir, files.get(name));
  }

  async save(key: string, decision: unknown, version?: string): Promise<ItemState<LabelForm>> {
    return this.store(key, decisionSchema.parse(decision), version);
  }

  async undo(key: string, before: unknown, version?: string): Promise<ItemState<LabelForm>> {
    return this.store(key, decisionSchema.nullable().parse(before), version);
  }

  private store(key: string, decision: ReviewDecision<LabelForm> | null, version?: string): ItemState<LabelForm> {
    const episodeId = this.episode(key).id;
    requireVersion(this.state(episodeId), version);
    const { note, scores } = decision?.form ?? {};
    const opinion = decision && { success: decision.yes, note: note?.trim() || undefined, scores };
    saveLabels(this.run, [{ episodeId, annotator: this.person, source: 'random-order', opinion }]);
    return this.state(episodeId);
  }

  private state(episodeId: string): ItemState<LabelForm> {
    return itemStateOf(readLabelStates([this.run]).get(labelKey({ episodeId, annotator: this.person })));
  }

  /** An episode that was run again since the server started is another episode, and unknown here. */
  private episode(key: string): Episode {
    const { id, project, task, repeat } = orNotFound(this.episodes.get(key));
    const episode = this.run.attempt(project, task, repeat).episode();
    if (episode?.id === id) return episode;
    throw new HttpError(409, 'This episode has been removed or run again. Restart `ego2web label`.');
  }
}
