import { NO_USAGE, type Billed, type ModelOptions } from '../model.ts';

// How many calls a job makes and how large they are. All figures here are assumptions, not measurements.

export type Range = [low: number, high: number];

export interface AgentWork extends Pick<ModelOptions, 'effort' | 'videoResolution'> {
  /** An agent's name. One that we do not ship is not estimated. */
  name: string;
  model: string;
  attempts: number;
  perception?: string;
  keyframes?: number;
  /** The mean length of the tasks' videos. */
  videoSeconds?: number;
  maxTaskUsd?: number;
}

export interface JudgeWork {
  /** A judge's name. One that we do not ship is not estimated. */
  name: string;
  model: string;
  episodes: number;
  /** The distinct instructions among the episodes. Default: one for each. */
  instructions?: number;
  /** The mean length of the clue spans. */
  clueSeconds?: number;
  acceptsVideo?: boolean;
}

export interface CaptionWork {
  model: string;
  /** The length of each video that has no captions yet. */
  videoSeconds: number[];
  acceptsVideo?: boolean;
}

/** One end of the range. The numbers but `steps` are tokens. */
export interface Scenario {
  steps: number;
  pageText: number;
  thinking: number;
  /** A frame, for a provider that charges by an image's size. */
  frame: number;
  /** A second of video. */
  second: number;
  /** The caption of five seconds. */
  caption: number;
  /** Whether a cache that a provider does not promise is hit. */
  isLucky: boolean;
}

export function scenarios([fewest, most]: Range): [Scenario, Scenario] {
  return [
    { steps: fewest, pageText: 500, thinking: 100, frame: 230, second: 70, caption: 100, isLucky: true },
    { steps: most, pageText: 2000, thinking: 500, frame: 1100, second: 102, caption: 300, isLucky: false },
  ];
}

/** A number of calls that each cost the same. */
export interface Calls extends Billed {
  count: number;
}

const SCREENSHOT = 1120;
const PROMPT = 500;
/** A move, or a screenshot's summary. */
const SHORT_REPLY = 60;
const VERDICT = 300;
/** What a step adds to the transcript. */
const STEP_RECORD = 110;
const CAPTION_SECONDS = 5;
const CLIP_SECONDS = 200;
/** What a second of video costs beyond the usual 70 tokens. */
const HIGH_RESOLUTION = 210;
const CACHE_HOURS = 1 / 6;
/** As a multiple of the thinking at a provider's default. */
const THINKING = { low: 0.45, medium: 1, high: 1.5, xhigh: 2.5, max: 4 };

const atEffort = (scenario: Scenario, effort: ModelOptions['effort'] = 'medium'): Scenario => ({
  ...scenario,
  thinking: scenario.thinking * THINKING[effort],
});

const isGemini = (model: string): boolean => model.startsWith('gemini/');
const frameTokens = (model: string, { frame }: Scenario): number => (isGemini(model) ? SCREENSHOT : frame);

function uncached(count: number, inputTokens: number, reply: number, { thinking }: Scenario): Calls {
  return { count, usage: { ...NO_USAGE, inputTokens, outputTokens: reply + thinking } };
}

interface AgentShape {
  prompt: number;
  callsPerStep?: number;
  /** It is shown no page text, and every screenshot stays in its conversation. */
  keepsScreens?: boolean;
  /** It marks nothing for a cache. */
  reliesOnLuck?: boolean;
}

const COMPUTER_USE: AgentShape = { prompt: 2000, keepsScreens: true };
const AGENTS = new Map<string, AgentShape>([
  ['built-in', { prompt: 700 }],
  ['agent-occam', { prompt: 900, reliesOnLuck: true }],
  ['seeact', { prompt: 700, callsPerStep: 2 }],
  ['browser-use', { prompt: 9000, reliesOnLuck: true }],
  ...['claude', 'gpt', 'gemini'].map((name) => [`${name}-computer-use`, COMPUTER_USE] as const),
]);

function viewTokens(work: AgentWork, scenario: Scenario): number {
  const { model, perception, keyframes = 0, videoSeconds = 0, videoResolution } = work;
  if (perception === 'captions') return (videoSeconds / CAPTION_SECONDS) * scenario.caption * 0.6;
  if (perception === 'video')
    return videoSeconds * (scenario.second + (videoResolution === 'high' ? HIGH_RESOLUTION : 0));
  return perception === 'keyframes' ? keyframes * frameTokens(model, scenario) : 0;
}

/** The calls of one attempt. Each repeats the last one's transcript, which a provider may serve from its cache. */
export function attemptCalls(work: AgentWork, scenario: Scenario): Calls[] | undefined {
  const shape = AGENTS.get(work.name);
  if (!shape) return undefined;
  const start = shape.prompt + viewTokens(work, scenario);
  const [kept, screen] = shape.keepsScreens
    ? [STEP_RECORD + SCREENSHOT, 0]
    : [STEP_RECORD, SCREENSHOT + scenario.pageText];
  const isCached = scenario.isLucky || !(isGemini(work.model) || shape.reliesOnLuck);
  // Gemini keeps a video, and the prompt before it, in a cache that is paid for.
  const stored = isGemini(work.model) && work.perception === 'video' && !shape.reliesOnLuck ? start : 0;
  const storing = { count: 1, usage: { ...NO_USAGE, inputTokens: stored }, storedTokenHours: stored * CACHE_HOURS };
  const atItsEffort = atEffort(scenario, work.effort);
  // The answer takes one more call.
  const steps = Array.from({ length: Math.round(scenario.steps) + 1 }, (_, step) => {
    const transcript = start + kept * (step + 1);
    const { count, usage } = uncached(shape.callsPerStep ?? 1, transcript + screen, SHORT_REPLY, atItsEffort);
    const cachedInputTokens = isCached && step > 0 ? transcript - kept : stored;
    const cacheWriteTokens = isCached && !isGemini(work.model) ? transcript - cachedInputTokens : 0;
    return { count, usage: { ...usage, cachedInputTokens, cacheWriteTokens } };
  });
  return stored > 0 ? [storing, ...steps] : steps;
}

/** The most screenshots that each one-call judge is shown. */
const ONE_CALL_JUDGES = new Map([
  ['webvoyager', 15],
  ['persona2web', 5],
  ['action-wise', 1],
  ['outcome-only', 1],
]);
const THREE_STAGE_JUDGE = /^(ego2web(-\d+-screenshots-\d+-frames)?|webjudge|key-points)$/;
const CLUE_FRAMES = 8;
const RUBRIC_SCREENSHOTS = 5;

export function judgeCalls(work: JudgeWork, scenario: Scenario): Calls[] | undefined {
  const { name, model, episodes, instructions = episodes, clueSeconds = 0 } = work;
  const screenshots = scenario.steps + 1;
  const verdictText = 2 * PROMPT + screenshots * SHORT_REPLY;
  const shown = ONE_CALL_JUDGES.get(name);
  if (shown) return [uncached(episodes, verdictText + Math.min(shown, screenshots) * SCREENSHOT, VERDICT, scenario)];
  if (name !== 'rubric' && !THREE_STAGE_JUDGE.test(name)) return undefined;
  const frames = clueSeconds > 0 ? CLUE_FRAMES * frameTokens(model, scenario) : 0;
  const clue = name === 'webjudge' ? 0 : work.acceptsVideo ? clueSeconds * scenario.second : frames;
  if (name === 'rubric') {
    const choices = screenshots > RUBRIC_SCREENSHOTS ? episodes : 0;
    return [
      uncached(instructions, PROMPT, SHORT_REPLY, scenario),
      uncached(clue > 0 ? instructions : 0, PROMPT + clue, SHORT_REPLY, scenario),
      uncached(choices, verdictText, SHORT_REPLY, scenario),
      uncached(episodes, verdictText + Math.min(RUBRIC_SCREENSHOTS, screenshots) * SCREENSHOT, VERDICT, scenario),
    ];
  }
  // A screenshot that repeats is scored once, and only the relevant ones reach the verdict.
  const [distinct, relevant] = scenario.isLucky ? [0.7, 0.3] : [1, 0.7];
  return [
    uncached(instructions, PROMPT, SHORT_REPLY, scenario),
    uncached(episodes * screenshots * distinct, PROMPT + SCREENSHOT, SHORT_REPLY, atEffort(scenario, 'low')),
    uncached(episodes, verdictText + clue + Math.ceil(screenshots * relevant) * SCREENSHOT, VERDICT, scenario),
  ];
}

export function captionCalls({ model, videoSeconds, acceptsVideo }: CaptionWork, usual: Scenario): Calls[] {
  const scenario = atEffort(usual, 'low');
  const piecesOf = (length: number): number =>
    videoSeconds.reduce((sum, seconds) => sum + Math.max(1, Math.ceil((seconds - 1) / length)), 0);
  const [windows, clips] = [piecesOf(CAPTION_SECONDS), piecesOf(CLIP_SECONDS)];
  if (!acceptsVideo) return [uncached(windows, PROMPT + 3 * frameTokens(model, scenario), scenario.caption, scenario)];
  const footage = (windows / clips) * CAPTION_SECONDS * scenario.second;
  return [uncached(clips, PROMPT + footage, (windows / clips) * scenario.caption, scenario)];
}
