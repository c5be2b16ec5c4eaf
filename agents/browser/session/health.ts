import type { Browser, CDPSession, Page } from '@playwright/test';
import { BROWSER_LOST, FaultError, machineFault, type Fault } from '../../../data/run/faults.ts';
import type { NeededSite } from '../../../data/tasks/dataset/neededSites.ts';
import { suspendedMs } from '../../../util/awakeClock.ts';
import { ignore } from '../../../util/timeouts.ts';
import { findOutage, OUR_NETWORK, siteOutage } from './outage.ts';
import type { Probe } from './probe.ts';
import type { Tabs } from './tabs.ts';
import type { Visits } from './visits.ts';

/** After a standstill this long, Playwright's own timeouts may have fired and connections may have broken. */
const LONGEST_STANDSTILL_MS = 5000;
const PING_MS = 1000;
/** A browser that leaves this many pings in a row unanswered is stopped, and not merely busy. */
const MOST_OPEN_PINGS = 10;
/** On these signals Playwright closes its browsers, which must not be taken for the agent's doing. */
const STOP_SIGNALS = ['SIGTERM', 'SIGHUP'];

/** Watches for what keeps an agent from working and is not its doing: a dead site, a killed tab, a standstill. */
export class Health {
  readonly visits: Visits;
  /** An agent with its own connection to the browser can close it unseen. */
  agentHasCdp = false;
  didAgentCloseBrowser = false;
  readonly #tabs: Tabs;
  readonly #browser: Browser;
  readonly #probe: Probe;
  readonly #suspendedBefore = suspendedMs();
  #problem: string | undefined;
  #hasTabCrashed = false;
  #wasRendererKilled = false;

  constructor(tabs: Tabs, browserCdp: CDPSession, visits: Visits, probe: Probe) {
    const context = tabs.current.page.context();
    [this.#tabs, this.#browser, this.visits, this.#probe] = [tabs, context.browser()!, visits, probe];
    const watch = (page: Page): unknown => page.on('crash', () => (this.#hasTabCrashed ||= page === tabs.current.page));
    context.pages().forEach(watch);
    context.on('page', watch);
    // A page that crashes by itself is a broken page, and is opened again.
    browserCdp.on('Target.targetCrashed', ({ status }) => (this.#wasRendererKilled ||= status !== 'crashed'));
    let openPings = 0;
    const pings = setInterval(() => {
      if (++openPings > MOST_OPEN_PINGS) this.#problem ??= 'The browser stood still during the task.';
      browserCdp.send('Browser.getVersion').then(() => (openPings = 0), ignore);
    }, PING_MS).unref();
    const noteStop = (): void => void (this.#problem ??= 'The run was told to stop during the task.');
    for (const signal of STOP_SIGNALS) process.once(signal, noteStop);
    context.once('close', () => {
      clearInterval(pings);
      for (const signal of STOP_SIGNALS) process.off(signal, noteStop);
    });
  }

  /** Ends the episode if this failure of a page shows that the machine has no network, and a probe agrees. */
  async requireNetwork({ url, reason }: { url: string; reason: string }): Promise<void> {
    if (!/ERR_INTERNET_DISCONNECTED|ERR_PROXY_CONNECTION_FAILED/.test(reason)) return;
    if (!OUR_NETWORK.test((await this.#probe([new URL(url).origin])) ?? '')) return;
    throw machineFault((this.#problem = `The browser has no network: ${reason}.`));
  }

  /** The site is at fault only if the request for the start page failed. Otherwise the browser is. */
  startPageFault(url: string, message: string): FaultError {
    const reason = this.visits.close().at(-1)?.failure;
    return reason ? new FaultError(siteOutage(new URL(url).host, [url], reason, message)) : machineFault(message);
  }

  /** Call it once the agent has ended. */
  async fault(sites: NeededSite[]): Promise<Fault | undefined> {
    const message = await this.#machineProblem();
    return message ? { owner: 'machine', message } : findOutage(sites, this.visits.close(), this.#probe);
  }

  async #machineProblem(): Promise<string | undefined> {
    if (suspendedMs() - this.#suspendedBefore >= LONGEST_STANDSTILL_MS) {
      return 'The machine slept, or the run was stopped, during the task.';
    }
    if (this.#hasTabCrashed && this.#wasRendererKilled) return "The agent's tab crashed, as its process was killed.";
    if (this.#problem || this.didAgentCloseBrowser || this.#tabs.pages.length > 0) return this.#problem;
    const session = await this.#browser.newBrowserCDPSession().catch(ignore);
    session?.detach().catch(ignore);
    // The tabs are counted last, because a browser that is still closing has yet to report their end.
    return session || (this.agentHasCdp && this.#tabs.haveAllEnded) ? undefined : BROWSER_LOST;
  }
}
