import type { BrowserContext, CDPSession, Page } from '@playwright/test';
import type { NeededSite } from '../../../data/tasks/ego2web/neededSites.ts';
import { FaultError, machineFault, type Fault } from '../../../data/run/faults.ts';
import { suspendedMs } from '../../../util/awakeClock.ts';
import { ignore } from '../../../util/timeouts.ts';
import { findOutage, outageOf } from './outage.ts';
import { probeIn } from './probe.ts';
import type { Tabs } from './tabs.ts';
import { Visits } from './visits.ts';

/** After a standstill this long, Playwright's own timeouts may have fired and connections may have broken. */
const LONGEST_STANDSTILL_MS = 5000;
const PING_MS = 1000;
/** A browser that leaves this many pings in a row unanswered is stopped, and not merely busy. */
const MOST_OPEN_PINGS = 10;

/** Watches for what keeps an agent from working and is not its doing: a dead site, a crashed tab, a standstill. */
export class Health {
  readonly #context: BrowserContext;
  readonly #visits: Visits;
  readonly #walls: URL[] = [];
  readonly #suspendedBefore = suspendedMs();
  #problem: string | undefined;

  constructor(tabs: Tabs, browserCdp: CDPSession, pageTimeoutMs: number) {
    const context = (this.#context = tabs.current.page.context());
    this.#visits = new Visits(context, pageTimeoutMs);
    const watch = (page: Page): unknown =>
      page.on('crash', () => {
        if (page === tabs.current.page) this.#problem ??= "The agent's tab crashed.";
      });
    context.pages().forEach(watch);
    context.on('page', watch);
    let openPings = 0;
    const pings = setInterval(() => {
      if (++openPings > MOST_OPEN_PINGS) this.#problem ??= 'The browser stood still during the task.';
      browserCdp.send('Browser.getVersion').then(() => (openPings = 0), ignore);
    }, PING_MS).unref();
    context.once('close', () => clearInterval(pings));
  }

  sawWall(url: string): void {
    if (URL.canParse(url)) this.#walls.push(new URL(url));
  }

  /** A start page that was never asked for, or whose request did not fail, was lost in the browser. */
  startPageFault(url: string, message: string): FaultError {
    const reason = this.#visits.close().at(-1)?.failure;
    return reason ? new FaultError(outageOf(new URL(url).host, message, reason)) : machineFault(message);
  }

  /** Call it once the agent has ended, because it may open tabs. */
  async fault(sites: NeededSite[]): Promise<Fault | undefined> {
    const wasSuspended = suspendedMs() - this.#suspendedBefore >= LONGEST_STANDSTILL_MS;
    const message = wasSuspended ? 'The machine slept, or the run was stopped, during the task.' : this.#problem;
    if (message) return { owner: 'machine', message };
    return findOutage(sites, { visits: this.#visits.close(), walls: this.#walls }, probeIn(this.#context));
  }
}
