import type { AddressRule } from '../guards/network.ts';
import type { Passwords } from '../guards/passwords.ts';
import type { Notices } from './notices.ts';
import type { Tabs } from './tabs.ts';
import type { InputMonitor } from './inputMonitor.ts';
import type { Health } from './health.ts';

/** The parts of one episode's browser. */
export interface BrowserSession {
  tabs: Tabs;
  inputMonitor: InputMonitor;
  health: Health;
  notices: Notices;
  passwords: Passwords;
  addressRule: AddressRule;
  /** Resolves once every dialog and download so far has its notice. */
  waitForNotices: () => Promise<unknown>;
  /** How long a page gets to settle, to let an element be used, or to answer at all. */
  pageTimeoutMs: number;
  /** How long a server gets to answer a navigation. */
  navigationTimeoutMs: number;
  /** Aborts when the agent's time is up or the test ends. */
  signal: AbortSignal;
}
