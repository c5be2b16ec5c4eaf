import { z } from 'zod';
import { InputError } from '../../data/util/errors.ts';
import { displayPath } from '../../data/util/files.ts';
import { opinionSchema, personKey, type Label } from '../../data/labels/label.ts';
import { readLabels, saveLabels } from '../../data/labels/store.ts';
import { readEvidence } from '../../data/run/evidence.ts';
import { plannedProjects, type PlannedProject } from '../../data/run/projects.ts';
import type { Episode } from '../../data/run/records.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { quoted } from '../../data/table/index.ts';
import type { BlindEpisode, ReviewDecision, LabelForm, Queue } from '../protocol.ts';
import { fileWithin } from '../sendFile.ts';
import { orNotFound, HttpError, type ReviewBackend } from '../backend.ts';
import { blindEpisode, namePatterns } from './blind.ts';
import { finishedEpisodes, inRandomOrder, type EpisodeRef } from './episodes.ts';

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

function decisionOf(label: Label | undefined): ReviewDecision<LabelForm> | null {
  return label ? { yes: label.success, form: { note: label.note ?? '', scores: label.scores } } : null;
}

/** A run's episodes, for one person to label blind. */
export class LabelBackend implements ReviewBackend {
  readonly page = 'label';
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
    this.run = run;
    this.person = person;
    this.episodes = new Map(inRandomOrder(episodes, seed).slice(0, first));
    this.names = namePatterns(projects, episodes);
  }

  /** Holds nobody else's labels, so that each person's are independent. */
  queue(): Queue<LabelForm> {
    const own = readLabels([this.run]).filter(({ annotator }) => personKey(annotator) === personKey(this.person));
    const labels = new Map(own.map((label) => [label.episodeId, label]));
    const entries = [...this.episodes].map(([key, { id }]) => ({ key, decision: decisionOf(labels.get(id)) }));
    return { person: this.person, entries };
  }

  item(key: string): BlindEpisode {
    const episode = this.episode(key);
    return blindEpisode(key, episode, this.names, readEvidence(this.run, episode.task));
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

  async save(key: string, decision: unknown): Promise<void> {
    this.store(key, decisionSchema.parse(decision));
  }

  async undo(key: string, before: unknown): Promise<ReviewDecision<LabelForm> | null> {
    const decision = decisionSchema.nullable().parse(before);
    this.store(key, decision);
    return decision;
  }

  private store(key: string, decision: ReviewDecision<LabelForm> | null): void {
    const { note, scores } = decision?.form ?? {};
    const opinion = decision && { success: decision.yes, note: note?.trim() || undefined, scores };
    saveLabels(this.run, [
      { episodeId: this.episode(key).id, annotator: this.person, source: 'random-order', opinion },
    ]);
  }

  /** An episode that was run again since the server started is another episode, and unknown here. */
  private episode(key: string): Episode {
    const { id, project, task, repeat } = orNotFound(this.episodes.get(key));
    const episode = this.run.attempt(project, task, repeat).episode();
    if (episode?.id === id) return episode;
    throw new HttpError(409, 'This episode has been removed or run again. Restart `ego2web label`.');
  }
}
