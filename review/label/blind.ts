import type { Evidence } from '../../data/run/evidence.ts';
import type { ScoreName } from '../../data/run/labels/label.ts';
import { pageExcerpts } from '../../data/run/pageText/excerpts.ts';
import type { PlannedProject } from '../../data/run/projects.ts';
import type { Episode, Step } from '../../data/run/records.ts';
import { formatSpan } from '../../data/tasks/dataset/clues.ts';
import type { BlindEpisode, BlindStep, Scale } from '../protocol.ts';
import type { EpisodeRef } from './episodes.ts';

const HIDDEN = '[name hidden]';
/** Shorter names, such as `a`, cannot be told from ordinary words. */
const SHORTEST_NAME = 3;

/** Models and their makers. These names mean nothing else, so they are always hidden. */
const CLEAR_NAMES = [
  'Chat GPT',
  'GPT',
  'OpenAI',
  'Anthropic',
  'Google DeepMind',
  'DeepMind',
  'DeepSeek',
  'Qwen',
  'xAI',
];
/** These may also be a painter, an animal or a shop that the task is about. */
const MODEL_FAMILIES = ['Claude', 'Gemini', 'Gemma', 'Bard', 'Llama', 'Mistral', 'Grok', 'Copilot', 'Kimi'];
const MAKERS = ['Google', 'Open AI', 'Meta', 'Microsoft', 'Alibaba Cloud', 'Alibaba', 'Moonshot', 'ByteDance'];

const wholeWord = (pattern: string): string => String.raw`(?<![\p{L}\p{N}])(?:${pattern})(?![\p{L}\p{N}])`;
const GAP = String.raw`\[name hidden\]`;
const UNCLEAR_NAME = wholeWord([...MODEL_FAMILIES, ...MAKERS].join('|'));
const ANY_NAME = `(?:${GAP}|${UNCLEAR_NAME})`;
/** Finds a sentence in which an agent says what it is, or signs its answer. */
const ABOUT_ITSELF = new RegExp(
  [
    String.raw`\b(?:I am|I['’]m|my name is) ${ANY_NAME}`,
    String.raw`\b(?:as|this is) ${ANY_NAME}(?:[,.]| \d)`,
    String.raw`^\W*${ANY_NAME}(?: here|\W*$)`,
    String.raw`\b(?:AI|LLM|language model|assistant|chatbot|trained by|I was (?:made|built|created|developed))\b`,
  ].join('|'),
  'iu',
);
/** What follows a model's name, as in `3.5 Sonnet`, would tell which name was hidden. */
const VERSION = new RegExp(
  String.raw`(?<=${GAP})(?:[ -](?:\d(?:\.\d)?[a-z]?|sonnet|opus|haiku|flash|pro|mini|turbo|vl)\b(?![.,]\d))+`,
  'gi',
);

/**
 * Patterns for the names of the run's agents and models and of well-known makers, longest first.
 * All are hidden in every episode, or the gap itself would tell whose episode it is.
 */
export function namePatterns(projects: PlannedProject[], episodes: EpisodeRef[]): RegExp[] {
  const ofRun = [
    ...projects.flatMap(({ project, setup }) => [project, setup.agent, setup.model?.replace(/^[^/]*\//, '') ?? '']),
    ...episodes.flatMap(({ reportedModels }) => reportedModels),
  ];
  const families = MODEL_FAMILIES.filter((family) => new RegExp(family, 'i').test(ofRun.join()));
  const withVersion = [...CLEAR_NAMES, ...families].map((name) => ({ name, ending: String.raw`(?:\d(?:\.\d)?o?)?` }));
  return [...[...new Set(ofRun)].map((name) => ({ name, ending: '' })), ...withVersion]
    .map(({ name, ending }) => ({ words: (name.match(/[\p{L}\p{N}]+/gu) ?? []).join(' '), ending }))
    .filter(({ words }) => words.length >= SHORTEST_NAME)
    .sort((a, b) => b.words.length - a.words.length)
    .map(({ words, ending }) => words.replaceAll(' ', String.raw`[^\p{L}\p{N}]{0,3}`) + ending)
    .map((pattern) => new RegExp(wholeWord(pattern), 'giu'));
}

function hideNames(text: string, names: RegExp[]): string {
  return names.reduce((rest, name) => rest.replace(name, HIDDEN), text).replace(VERSION, '');
}

/** Where an agent speaks of itself, any model or maker that it names is hidden, even one that the task names too. */
function hideSelfDescription(text: string, names: RegExp[]): string {
  const everyName = [...names, new RegExp(UNCLEAR_NAME, 'giu')];
  return text
    .split(/(?<=[.!?]\s|\n)/)
    .map((sentence) => (ABOUT_ITSELF.test(hideNames(sentence, names)) ? hideNames(sentence, everyName) : sentence))
    .join('');
}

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
