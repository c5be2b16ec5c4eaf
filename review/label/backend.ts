import { z } from 'zod';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { opinionSchema, labelKey } from '../../data/run/labels/label.ts';
import { readLabelStates, saveLabels, type LabelState } from '../../data/run/labels/store.ts';
import { readEvidence } from '../../data/run/evidence.ts';
import { plannedProjects, type PlannedProject } from '../../data/run/projects.ts';
import type { Episode } from '../../data/run/records.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import type { BlindEpisode, ItemState, ReviewDecision, LabelForm } from '../protocol.ts';
import { fileWithin, orNotFound, HttpError, requireVersion, sessionOf, type ReviewBackend } from '../backend.ts';
import { blindEpisode, namePatterns } from './blind.ts';
import { finishedEpisodes, type EpisodeRef } from './episodes.ts';

export interface LabelOptions {
  person: string;
  seed: string;
  /** Offers only this many from the start of the order. */
  first?: number;
  /** Offers only the episodes of these. */
  projects?: PlannedProject[];
}

const decisionSchema = z.object({
  yes: z.boolean(),
  form: z.object({ note: z.string(), scores: opinionSchema.shape.scores }),
});

/**
 * Gives each episode an opaque key, and sorts by it. The order is random and the same for everyone with this seed.
 * Adding or removing an episode does not reorder the others.
 */
function inRandomOrder(episodes: EpisodeRef[], seed: string): [string, EpisodeRef][] {
  return episodes
    .map((episode): [string, EpisodeRef] => [hashOf([seed, episode.id]), episode])
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

const CONFLICT = 'You labelled this differently in two copies of the run. The later label is shown. Label it again.';

function itemStateOf({ label, version = [], hasConflict }: Partial<LabelState> = {}): ItemState<LabelForm> {
  const form = { note: label?.note ?? '', scores: label?.scores };
  const decision = label ? { yes: label.success, form } : null;
  return { version: version.join('-') || 'none', decision, form, notice: hasConflict ? CONFLICT : undefined };
}

/** A run's episodes, for one person to label blind. */
export function labelBackend(run: RunFolder, options: LabelOptions): ReviewBackend<BlindEpisode, LabelForm> {
  const { person, seed, first, projects } = options;
  const planned = plannedProjects([run]);
  const finished = finishedEpisodes(run, projects ?? planned);
  if (finished.length === 0) {
    throw new InputError(`${displayPath(run.dir)} has no finished episode to label. Resume the run first.`);
  }
  const session = sessionOf('label', person, run.dir);
  const offered = new Map(inRandomOrder(finished, seed).slice(0, first));
  const names = namePatterns(planned, finished);

  const ownLabel = (episodeId: string, states = readLabelStates([run])): LabelState | undefined =>
    states.get(labelKey({ episodeId, annotator: person }));

  /** An episode that was run again since the server started is another episode, and unknown here. */
  function episodeAt(key: string): Episode {
    const { id, project, task, repeat } = orNotFound(offered.get(key));
    const episode = run.attempt(project, task, repeat).episode();
    if (episode?.id === id) return episode;
    throw new HttpError(410, 'This episode has been removed or run again. Restart `ego2web label`.');
  }

  function store(key: string, decision: ReviewDecision<LabelForm> | null, version?: string): ItemState<LabelForm> {
    const episodeId = episodeAt(key).id;
    requireVersion(itemStateOf(ownLabel(episodeId)), version);
    const { note, scores } = decision?.form ?? {};
    const opinion = decision && { success: decision.yes, note: note?.trim() || undefined, scores };
    saveLabels(run, [{ episodeId, annotator: person, source: 'random-order', opinion }]);
    return itemStateOf(ownLabel(episodeId));
  }

  return {
    page: 'label',
    session,
    /** Holds nobody else's labels, so that each person's are independent. */
    queue() {
      const states = readLabelStates([run]);
      const entries = [...offered].map(([key, { id }]) => {
        const state = ownLabel(id, states);
        return { key, decision: itemStateOf(state).decision, hasConflict: state?.hasConflict || undefined };
      });
      return { person, session, entries };
    },
    item(key) {
      const episode = episodeAt(key);
      const shown = blindEpisode(key, episode, names, readEvidence(run, episode.task));
      return { ...shown, ...itemStateOf(ownLabel(episode.id)) };
    },
    media(key, name) {
      const { project, task, repeat, steps } = episodeAt(key);
      const evidence = readEvidence(run, task);
      const attempt = run.attempt(project, task, repeat);
      const files = new Map([
        ['clip', evidence?.clip.path],
        ...(evidence?.frames ?? []).map((frame, position) => [`frame-${position}`, frame.path] as const),
        ...steps.map((step, position) => [`step-${position}`, attempt.screenshotPath(step)] as const),
      ]);
      return fileWithin(run.dir, files.get(name));
    },
    save: async (key, decision, version) => store(key, decisionSchema.parse(decision), version),
    undo: async (key, before, version) => store(key, decisionSchema.nullable().parse(before), version),
  };
}
