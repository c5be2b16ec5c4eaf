// The price of work that has not begun. Every figure here is an assumption, which a run replaces with its ledger.
import type { CostLine, Range } from '../../util/estimate.ts';
import { NO_USAGE, type ModelOptions } from '../model.ts';
import { billedCost, costOf, type Prices } from '../prices.ts';

/** One kind of call, and its tokens. */
interface CallSize {
  /** How many each step makes. The default is one for the whole task. */
  perStep?: Range;
  input: Range;
  /** Input that a task's later calls repeat, and so read from the provider's cache. */
  repeated?: Range;
  output: Range;
}
type CallsByName = [names: RegExp, calls: CallSize[]][];

const MOVE: CallSize = { perStep: [1, 1], input: [1700, 3300], repeated: [1200, 1900], output: [160, 560] };
const KEY_POINTS: CallSize = { input: [500, 500], output: [160, 560] };
/** A screenshot that repeats is scored once. The input also counts the screenshots that reach the verdict. */
const RELEVANCE: CallSize = { perStep: [0.7, 1], input: [2200, 2500], output: [105, 285] };
const verdict = (input: Range): CallSize => ({ input, output: [400, 800] });

/** The calls of one task, by the names of the shipped agents and judges. */
const AGENT_CALLS: CallsByName = [
  [/^(built-in|agent-occam)$/, [MOVE]],
  [/^seeact$/, [{ ...MOVE, perStep: [2, 2] }]],
  [/^browser-use$/, [{ ...MOVE, repeated: [9500, 10_000] }]],
  [/^(claude|gpt|gemini)-computer-use$/, [{ ...MOVE, input: [1200, 1500], repeated: [7000, 14_000] }]],
];
const JUDGE_CALLS: CallsByName = [
  [/^(ego2web(-\d+-screenshots-\d+-frames)?|webjudge|key-points)$/, [KEY_POINTS, RELEVANCE, verdict([2500, 5000])]],
  [/^rubric$/, [KEY_POINTS, KEY_POINTS, KEY_POINTS, verdict([9000, 15_000])]],
  [/^webvoyager$/, [verdict([7000, 19_000])]],
  [/^(persona2web|action-wise|outcome-only)$/, [verdict([2500, 8000])]],
];

/** Tokens for one frame, for one second of video at each resolution, and for the captions of one second. */
const FRAME: Range = [230, 1100];
const GEMINI_FRAME: Range = [1120, 1120];
const SECOND: Range = [70, 102];
const SHARP_SECOND: Range = [280, 312];
const CAPTIONED_SECOND: Range = [12, 36];
/** A model that takes no video captions three frames for every five seconds. */
const CAPTION_SECONDS = 5;
const CAPTION_CALL: CallSize = { input: [1200, 3800], output: [145, 525] };
/** Output as a multiple of that at a provider's default effort. */
const OUTPUT_BY_EFFORT = { low: 0.6, medium: 1, high: 1.4, xhigh: 2.3, max: 3.7 };

interface AgentWork extends Pick<ModelOptions, 'effort' | 'videoResolution'> {
  name: string;
  model: string;
  attempts: number;
  perception?: string;
  keyframes?: number;
  maxTaskUsd?: number;
}

/** Work that is yet to be paid for. */
export interface Workload {
  agent?: AgentWork;
  captions?: { model: string; acceptsVideo?: boolean; videos: number };
  judge?: { name: string; model: string; episodes: number };
  /** In each episode. */
  steps: Range;
  /** The mean length of the tasks' videos. */
  videoSeconds?: number;
  /** For the judge's and the captions' calls. */
  tier?: ModelOptions['tier'];
  prices?: Prices;
}

const NONE: Range = [0, 0];
const times = (count: number, [low, high]: Range): Range => [count * low, count * high];
const isGemini = (model: string): boolean => model.startsWith('gemini/');
const callsOf = (name: string, table: CallsByName): CallSize[] | undefined =>
  table.find(([names]) => names.test(name))?.[1];

function viewTokens({ model, perception, keyframes = 0, videoResolution }: AgentWork, seconds: number): Range {
  if (perception === 'video') return times(seconds, videoResolution === 'high' ? SHARP_SECOND : SECOND);
  if (perception === 'captions') return times(seconds, CAPTIONED_SECOND);
  return times(perception === 'keyframes' ? keyframes : 0, isGemini(model) ? GEMINI_FRAME : FRAME);
}

/** An agent's calls, each with its view of the video. */
function agentCalls(agent: AgentWork, seconds: number): CallSize[] | undefined {
  const view = viewTokens(agent, seconds);
  // The high end has hits only in a cache that is promised. Gemini promises one for a video, and for nothing else.
  const marksNothing = agent.name === 'browser-use' || agent.name === 'agent-occam';
  const keepsView = !marksNothing && (!isGemini(agent.model) || agent.perception === 'video');
  const keepsRest = !marksNothing && !isGemini(agent.model);
  return callsOf(agent.name, AGENT_CALLS)?.map(({ perStep, input, repeated = NONE, output }) => {
    const kept = (keepsView ? view[1] : 0) + (keepsRest ? repeated[1] : 0);
    return {
      perStep,
      input: [input[0], input[1] + repeated[1] + view[1] - kept],
      repeated: [repeated[0] + view[0], kept],
      output: times(OUTPUT_BY_EFFORT[agent.effort ?? 'medium'], output),
    };
  });
}

function captionCalls(acceptsVideo: boolean | undefined, seconds: number): CallSize[] {
  const captions = Math.max(1, Math.round(seconds / CAPTION_SECONDS));
  if (!acceptsVideo) return Array<CallSize>(captions).fill(CAPTION_CALL);
  return [{ input: times(seconds, SECOND), output: times(captions, [100, 300]) }];
}

/** What a workload will cost at today's prices. It reads no file and calls no model. */
export function estimateCost(workload: Workload): CostLine[] {
  const { agent, captions, judge, steps, videoSeconds = 0, prices } = workload;

  function lineOf(purpose: string, model: string, tasks: number, calls?: CallSize[], capUsd = Infinity): CostLine {
    if (!calls) return { purpose, model };
    const tier = purpose !== 'agent' && /^(gemini|openai)\//.test(model) ? workload.tier : undefined;
    const requests: Range = [0, 0];
    const usd: Range = [0, 0];
    for (const end of [0, 1] as const) {
      for (const { perStep, input, repeated = NONE, output } of calls) {
        // The answer takes one more call, and the first screen is one more screenshot.
        const count = perStep ? perStep[end] * (steps[end] + 1) : 1;
        const tokens = { inputTokens: input[end] + repeated[end], outputTokens: output[end] };
        const usage = { ...NO_USAGE, ...tokens, cachedInputTokens: repeated[end] * (1 - 1 / count) };
        requests[end] += count;
        usd[end] = Math.min(capUsd, usd[end] + count * (billedCost(model, { usage, tier }, prices) ?? 0));
      }
    }
    const isPriced = costOf(model, NO_USAGE, { prices }) !== null;
    return { purpose, model, requests: times(tasks, requests), usd: isPriced ? times(tasks, usd) : undefined };
  }

  const lines: CostLine[] = [];
  if (agent?.attempts) {
    lines.push(lineOf('agent', agent.model, agent.attempts, agentCalls(agent, videoSeconds), agent.maxTaskUsd));
  }
  if (captions?.videos) {
    lines.push(lineOf('video', captions.model, captions.videos, captionCalls(captions.acceptsVideo, videoSeconds)));
  }
  if (judge?.episodes) lines.push(lineOf('judge', judge.model, judge.episodes, callsOf(judge.name, JUDGE_CALLS)));
  return lines;
}
