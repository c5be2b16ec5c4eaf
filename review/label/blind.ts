import { formatSpan } from '../../data/dataset/clues.ts';
import type { Evidence } from '../../data/run/evidence.ts';
import type { PlannedProject } from '../../data/run/projects.ts';
import type { Episode, Step } from '../../data/run/records.ts';
import type { BlindEpisode, BlindStep } from '../protocol.ts';
import { labelExtrasOf } from './benchmarks.ts';
import type { EpisodeRef } from './episodes.ts';
import { pageExcerpts } from '../../data/pageText/excerpts.ts';

/** Shorter names, such as `a`, cannot be told from ordinary words. */
const SHORTEST_NAME = 3;

/**
 * Patterns for the name of every agent and model in the run, longest first.
 * All are hidden in every episode, or the gap itself would tell whose episode it is.
 */
export function namePatterns(projects: PlannedProject[], episodes: EpisodeRef[]): RegExp[] {
  const names = new Set([
    ...projects.flatMap(({ project, setup }) => [project, setup.agent, setup.model?.replace(/^[^/]*\//, '') ?? '']),
    ...episodes.flatMap(({ reportedModels }) => reportedModels),
  ]);
  return [...names]
    .map((name) => (name.match(/[\p{L}\p{N}]+/gu) ?? []).join(' '))
    .filter((words) => words.length >= SHORTEST_NAME)
    .sort((a, b) => b.length - a.length)
    .map((words) => words.replaceAll(' ', String.raw`[^\p{L}\p{N}]{0,3}`))
    .map((words) => new RegExp(String.raw`(?<![\p{L}\p{N}])${words}(?![\p{L}\p{N}])`, 'giu'));
}

/** Picks what is sent field by field, so that nothing added to an episode later can reach the page by accident. */
export function blindEpisode(key: string, episode: Episode, names: RegExp[], evidence?: Evidence): BlindEpisode {
  const { instruction, video } = episode.task;
  const { facts, scale, hasHistory } = labelExtrasOf(episode.task);
  const retrievals = episode.retrievals ?? (hasHistory ? [] : undefined);
  // A word that the task itself uses, as in "a local bakery", is not hidden, since it does not name the agent.
  const secret = names.filter((name) => instruction.search(name) < 0);
  const hide = (text: string): string => secret.reduce((rest, name) => rest.replace(name, '[name hidden]'), text);
  const blindStep = (step: Step, position: number): BlindStep => ({
    action: hide(step.action),
    remarks: [step.error ?? [], step.notices].flat().map(hide),
    url: hide(step.url),
    title: hide(step.title),
    screenshotUrl: step.screenshot && `/media/${key}/step-${position}`,
  });
  return {
    // The task's own wording, as the judge gets it. A project's additions would give the project away.
    instruction,
    video: video && {
      spans: video.clues.map(formatSpan).join(', '),
      url: evidence && `/media/${key}/clip`,
      frameUrls: evidence?.frames.map((_, position) => `/media/${key}/frame-${position}`) ?? [],
    },
    retrievals: retrievals?.map(({ query, records }) => ({ query: hide(query), records })),
    facts,
    scale,
    steps: episode.steps.map(blindStep),
    answer: episode.answer && hide(episode.answer),
    pageText: pageExcerpts(episode).map(({ title, text }) => ({ title, text: hide(text) })),
    ending: episode.ending,
  };
}
