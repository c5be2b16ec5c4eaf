import { formatSpan } from '../../data/tasks/ego2web/clues.ts';
import { pageExcerpts } from '../../data/run/pageText/excerpts.ts';
import type { Evidence } from '../../data/run/evidence.ts';
import type { ScoreName } from '../../data/run/labels/label.ts';
import type { Episode, Step } from '../../data/run/records.ts';
import type { BlindEpisode, BlindStep, Scale } from '../protocol.ts';
import { hideNames, hideSelfDescription } from './names.ts';

/** Persona2Web asks for grades as well as a label. */
const PERSONA_SCALE: Scale<ScoreName> = {
  questions: [
    { name: 'website', title: 'Website', hint: "Did it find and use this user's site?" },
    { name: 'preference', title: 'Preference', hint: "Did it find and apply this user's preferences?" },
    { name: 'intent', title: 'Intent', hint: 'Did it do the task, personalisation aside?' },
  ],
  grades: [
    { value: 0, title: 'No' },
    { value: 0.5, title: 'Partly' },
    { value: 1, title: 'Fully' },
  ],
};

/** Picks what is sent field by field, so that nothing added to an episode later can reach the page by accident. */
export function blindEpisode(key: string, episode: Episode, names: RegExp[], evidence?: Evidence): BlindEpisode {
  const { instruction, video, persona } = episode.task;
  const meant = persona?.explicitInstruction;
  // A word that the task itself uses, as in "a local bakery", is not hidden, since it does not name the agent.
  const secret = names.filter((name) => instruction.search(name) < 0);
  const hide = (text: string): string => hideNames(text, secret);
  const hideInOwnWords = (text: string): string => hide(hideSelfDescription(text, names));
  // A task with a history lists the searches even if the episode stored none.
  const searches = episode.retrievals ?? (persona ? [] : undefined);
  const retrievals = searches?.map(({ query, records }) => ({ query: hideInOwnWords(query), records }));
  const blindStep = (step: Step, position: number): BlindStep => ({
    action: hideInOwnWords(step.action),
    remarks: [step.error ?? [], step.notices].flat().map(hide),
    url: hide(step.url),
    title: hide(step.title),
    screenshotUrl: step.screenshot && `/media/${key}/step-${position}`,
  });
  return {
    // This is the task's own wording, as the judge gets it. Text that a project added would reveal the project.
    instruction,
    video: video && {
      spans: video.clues.map(formatSpan).join(', '),
      url: evidence && `/media/${key}/clip`,
      frameUrls: evidence?.frames.map((_, position) => `/media/${key}/frame-${position}`) ?? [],
    },
    retrievals,
    persona: persona && { explicitInstruction: meant, retrievals },
    facts:
      meant && meant !== instruction ? [{ title: 'What the user means (not shown to the agent)', text: meant }] : [],
    scale: persona && PERSONA_SCALE,
    steps: episode.steps.map(blindStep),
    answer: episode.answer && hideInOwnWords(episode.answer),
    pageText: pageExcerpts(episode).map(({ title, text }) => ({ title, text: hide(text) })),
    ending: episode.ending,
  };
}
