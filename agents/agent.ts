import type { Page } from '@playwright/test';
import type { Perception } from '../data/run/records.ts';
import type { Model, Part, Usage } from '../models/model.ts';
import type { AgentBrowser } from './browser/actions.ts';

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
}

/** A user's browsing history, where the access scheme lets the agent search it. Every search is recorded. */
export interface HistorySearch {
  /** The best-matching records, one line of text each. */
  search(query: string): Promise<string[]>;
}

/** All that an agent gets: never the clue span, the domain, the goal or a label. */
export interface AgentContext {
  instruction: string;
  video?: VideoView;
  history?: HistorySearch;
  browser: AgentBrowser;
  /** The first tab, for agents that drive Playwright themselves. What they do on it is recorded too. */
  page: Page;
  /** The project's model, with its calls counted and capped. */
  model: Model;
  /** Counts a call that the agent made by its own means. Throws once a money cap is reached. */
  reportUsage: (model: string, usage: Usage) => void;
  maxSteps: number;
  /** Waits for a provider are added to this. */
  maxSeconds: number;
  /** Aborts at a limit and when the test ends. */
  signal: AbortSignal;
}

export interface Agent {
  /** Recorded with every score. */
  readonly name: string;
  /** Set to false by an agent that calls no model, so that `EGO2WEB_MODEL` is not recorded with its score. */
  readonly usesModel?: boolean;
  /** Opens the browser's debugging port, for `browser.cdpUrl()`. */
  readonly needsCdp?: boolean;
  /** Runs once before any browser starts. Throw to stop the run with a message, such as an install command. */
  readonly check?: () => Promise<void>;
  /** Does the task, and gives the final answer if there is one. */
  run(context: AgentContext): Promise<string | void>;
}
