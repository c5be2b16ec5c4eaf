import type { Page } from '@playwright/test';
import type { Block } from '../../data/run/records.ts';

/** CSS pixels from the top left of the viewport, which are also the screenshot's pixels. */
export interface Point {
  x: number;
  y: number;
}

/** An element reference from the latest observation, or a point. */
export type Target = { ref: string } | Point;

/** Keys have Playwright's names: `Enter`, `Control+A`. An absent target means the focus or the pointer's position. */
export type Action =
  | { type: 'navigate'; url: string }
  | { type: 'back' }
  | { type: 'forward' }
  | { type: 'click'; target?: Target; button?: 'left' | 'middle' | 'right'; count?: number; modifiers?: string[] }
  | { type: 'hover'; target: Target }
  /** Adds to what the field holds, unless `clear` is set. */
  | { type: 'type'; target?: Target; text: string; clear?: boolean; submit?: boolean }
  | { type: 'select'; target: Target; option: string }
  /** With `fitsArea`, `dy` is cut down so that a small area skips nothing and a map zooms by one notch of the wheel. */
  | { type: 'scroll'; target?: Target; dx: number; dy: number; fitsArea?: boolean }
  | { type: 'press'; keys: string }
  | { type: 'keyDown' | 'keyUp'; key: string }
  | { type: 'mouseDown' | 'mouseUp'; target?: Point }
  | { type: 'drag'; path: Point[] }
  | { type: 'wait'; seconds: number }
  /** Returns a stretch of the page's text as the observation's `result`, from the first match of `find` if given. */
  | { type: 'read'; find?: string }
  | { type: 'switchTab'; index: number };

export interface PageElement {
  ref: string;
  role: string;
  name: string;
  /** A link's address. */
  url?: string;
}

export interface Observation {
  url: string;
  title: string;
  /** A JPEG of the viewport; absent when the page could not be captured, which a notice then says. */
  screenshot?: Buffer;
  viewport: { width: number; height: number };
  /** The accessibility tree of what is on screen, with element references. */
  snapshot: string;
  /** The controls on screen. */
  elements: PageElement[];
  /** The action that led here, in words; the same as in the episode. */
  action: string;
  result?: string;
  /** Why the action failed. In a batch, `completed` actions ran before it and none after. */
  error?: string;
  completed: number;
  notices: string[];
  block?: Block;
}

/** The browser that every agent shares. It records each step and enforces the guards and the step limit. */
export interface AgentBrowser {
  /** The tab that the agent is on. Each action taken on it, or on its locators, is a recorded step. */
  readonly page: Page;
  /** Looks at the page without taking a step. */
  observe(): Promise<Observation>;
  /** Takes one step, of one action or a batch. A failed action is reported in the observation, not thrown. */
  act(actions: Action | Action[], thought?: string): Promise<Observation>;
  /** Records a step that the agent took by its own means, such as over CDP. `tabUrl` names the tab it is now on. */
  record(action: string, thought?: string, tabUrl?: string): Promise<Observation>;
  /** The address at which another process can attach to this browser. Needs `needsCdp` on the agent. */
  cdpUrl(): Promise<string>;
}

/** Thrown into an agent that tries a step past the limit. */
export class StepLimitError extends Error {
  override name = 'StepLimitError';
}

/** Thrown into an agent that drives the page itself, when its action fails or a guard refuses it. */
export class ActionError extends Error {
  override name = 'ActionError';
}
