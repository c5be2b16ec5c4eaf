import type { Page } from '@playwright/test';
import type { WatchRequest, ZoomRequest } from '../data/run/looks.ts';
import type { Perception } from '../data/run/records.ts';
import type { Gateway } from '../models/gateway/addresses.ts';
import type { Model, Part, Usage } from '../models/model.ts';
import type { AgentBrowser } from './browser/actions.ts';
import type { Tool } from './context/tool.ts';

/** The whole video, as the run's perception shows it. It holds nothing that the perception withholds. */
export interface VideoView {
  perception: Perception;
  /** For `video`: a copy without metadata. */
  path?: string;
  /** For `keyframes`: JPEG files, evenly spread. */
  frames?: { seconds: number; path: string }[];
  /** For `captions`: timestamped lines. */
  captions?: string;
  /** The same, ready to put in a message to a model. */
  parts: Part[];
  /** For `rewatch`, beside one of the above: 8 frames of a span, in seconds. A bad or refused look is an `ActionError`. */
  watch?: (span: WatchRequest) => Promise<{ seconds: number; path: string }[]>;
  /** For `rewatch`: part of one frame, cut from the original. The box is in fractions of the frame, from its top left. */
  zoom?: (part: ZoomRequest) => Promise<{ seconds: number; path: string }>;
}

/** A user's browsing history, where the access scheme lets the agent search it. Every search is recorded. */
export interface HistorySearch {
  /** The best-matching records, one line of text each. */
  search(query: string): Promise<string[]>;
  /** True without an embedding model. A record is then found only by words that it contains. */
  keywordsOnly?: boolean;
}

/** All that an agent gets: never the clue span, the domain, the goal or a label. */
export interface AgentContext {
  instruction: string;
  /** The ground rules that every shipped agent is told, as text for a system prompt. */
  rules?: string;
  video?: VideoView;
  history?: HistorySearch;
  /** What the task's contexts let the agent do besides browsing. */
  tools?: readonly Tool[];
  browser: AgentBrowser;
  /** The first tab, for agents that drive Playwright themselves. What they do on it is recorded too. */
  page: Page;
  /** The project's model, with its calls counted and capped. */
  model: Model;
  /** Addresses for the agent's own client. Calls to them are counted, capped, tried again and kept, as those of `model` are. */
  gateway?: () => Promise<Gateway>;
  /** Records the agent's reasoning with its next step, for an agent that drives `page`. */
  reportThought?: (text: string) => void;
  /** Counts a call that went neither through `model` nor the gateway. At a money cap it throws, and the episode ends. */
  reportUsage: (model: string, usage: Usage) => void;
  /** Adds to `maxSeconds` a wait for a provider that the agent calls by its own means. Call it before the wait. */
  reportWait?: (seconds: number) => void;
  /** Lets such a call end before the time limit does: only then is it known whether the provider failed. */
  duringModelCall?: <T>(call: () => Promise<T>) => Promise<T>;
  /** Keeps text with the attempt, where the report shows it. A command's standard error goes here. */
  log?: (text: string) => void;
  /** Whether the project lets a model answer cookie banners that its provider would hand to a person. */
  allowCookieConsent?: boolean;
  maxSteps: number;
  /** Waits for a provider, and time in which the machine slept, are added to this. */
  maxSeconds: number;
  /** Aborts at a limit and when the test ends. */
  signal: AbortSignal;
}

export interface Agent {
  /** Recorded with every score. */
  readonly name: string;
  /** Your own label for this state of the agent. It is part of the set-up, so one score never holds two. */
  readonly version?: string;
  /** Set to false by an agent that calls no model, so that its cost is zero and its score names no `EGO2WEB_MODEL`. */
  readonly usesModel?: boolean;
  /** Set by `commandAgent` and `mcpAgent`, where they know whether the program's model calls reach us. */
  readonly _calls?: 'gateway' | 'unseen';
  /** Opens the browser's debugging port, for `browser.cdpUrl()`. */
  readonly needsCdp?: boolean;
  /** Runs once before any browser starts. Throw to stop the run with a message, such as an install command. */
  readonly check?: () => Promise<void>;
  /** Does the task, and gives the final answer if there is one. */
  run(context: AgentContext): Promise<string | void>;
}
