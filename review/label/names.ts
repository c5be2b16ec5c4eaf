import type { PlannedProject } from '../../data/run/projects.ts';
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

export function hideNames(text: string, names: RegExp[]): string {
  return names.reduce((rest, name) => rest.replace(name, HIDDEN), text).replace(VERSION, '');
}

/** Where an agent speaks of itself, any model or maker that it names is hidden, even one that the task names too. */
export function hideSelfDescription(text: string, names: RegExp[]): string {
  const everyName = [...names, new RegExp(UNCLEAR_NAME, 'giu')];
  return text
    .split(/(?<=[.!?]\s|\n)/)
    .map((sentence) => (ABOUT_ITSELF.test(hideNames(sentence, names)) ? hideNames(sentence, everyName) : sentence))
    .join('');
}
