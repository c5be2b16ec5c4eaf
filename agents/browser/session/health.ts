import type { BrowserContext, CDPSession, Page } from '@playwright/test';
import { type NeededSite, homesOf, REFERENCE_SITE } from '../../../data/tasks/dataset/neededSites.ts';
import { FaultError, machineFault, type Fault } from '../../../data/run/faults.ts';
import { suspendedMs } from '../../../util/awakeClock.ts';
import { ignore } from '../../../util/timeouts.ts';
import { probeIn, type Probe } from './probe.ts';
import type { Tabs } from './tabs.ts';
import { Visits, type Visit } from './visits.ts';

/** After a standstill this long, Playwright's own timeouts may have fired and connections may have broken. */
const LONGEST_STANDSTILL_MS = 5000;
const PING_MS = 1000;
/** A browser that leaves this many pings in a row unanswered is stopped, and not merely busy. */
const MOST_OPEN_PINGS = 10;

/** These fail on our side, before any site is asked. */
const OUR_NETWORK = /HTTP 407|ERR_(PROXY_|INTERNET_DISCONNECTED|NETWORK_CHANGED|NETWORK_IO_SUSPENDED)/;
/** These concern a whole server, whereas a 500 or a dropped connection may concern one page. */
const WHOLE_SERVER = /ERR_(NAME_|CONNECTION_REFUSED|CONNECTION_TIMED_OUT|ADDRESS_UNREACHABLE|TUNNEL_)/;

function outageOf(site: string, message: string, reason: string): Fault {
  if (!OUR_NETWORK.test(reason)) return { owner: 'site', site, reason, message };
  return { owner: 'machine', reason, message: `${message} Check this machine's network and proxy.` };
}

/** The visits to a site, to its subdomains, and to wherever its first page redirected. */
function visitsTo(site: NeededSite, all: Visit[]): { visits: Visit[]; owns: (url: URL) => boolean } {
  const entry = all.find(({ asked, failure }) => !failure && site.domainOf(asked));
  const owns = (url: URL): boolean => Boolean(site.domainOf(url)) || url.host === entry?.reached.host;
  return { visits: all.filter(({ asked, reached }) => owns(asked) || owns(reached)), owns };
}

/** The failed visit that shows a site to be down. Where the visits leave a doubt, the site is asked again. */
async function proofOfOutage(site: NeededSite, all: Visit[], probe: Probe): Promise<Visit | undefined> {
  const { visits, owns } = visitsTo(site, all);
  const answered = visits.filter(({ failure }) => !failure);
  const sinceLastAnswer = visits.slice(visits.findLastIndex(({ failure }) => !failure) + 1);
  const pages = sinceLastAnswer.filter(({ kind }) => kind !== 'data');
  // Going back shows a page from the cache, so an answer after a failure does not prove that the site is back.
  const suspect =
    visits.findLast(({ failure, kind }) => failure && kind !== 'data') ??
    (answered.length > 0 ? sinceLastAnswer.at(-1) : undefined);
  if (!suspect) return undefined;

  const homes = site.homes.length > 0 ? site.homes : visits.flatMap(({ asked }) => homesIfOwned(site, asked));
  const known = answered.length > 0 ? answered.map(({ reached }) => reached) : homes.map((home) => new URL(home));
  const isReal = ({ reached, wasLed }: Visit): boolean =>
    known.some(({ origin }) => origin === reached.origin) || (wasLed && owns(reached));
  const deadServer = pages.find(
    (visit) => OUR_NETWORK.test(visit.failure!) || (WHOLE_SERVER.test(visit.failure!) && isReal(visit)),
  );
  if (deadServer) return deadServer;
  const onKnownPages = pages.filter(({ asked }) => known.some(({ href }) => href === asked.href));
  if (onKnownPages.length > (answered.length > 0 ? 1 : 0)) return onKnownPages.at(-1);

  const worked = answered.filter(({ kind, reached }) => kind === 'page' && owns(reached)).map(({ reached }) => reached);
  const sameServer = worked.find(({ origin }) => origin === suspect.reached.origin);
  const isNewServer = !sameServer && answered.length > 0 && pages.includes(suspect) && isReal(suspect);
  const again = isNewServer ? `${suspect.reached.origin}/` : (sameServer ?? worked[0])?.href;
  return (await probe(again ? [again] : homes)) ? undefined : suspect;
}

function homesIfOwned(site: NeededSite, url: URL): string[] {
  const domain = site.domainOf(url);
  return domain ? homesOf(domain) : [];
}

interface Browsing {
  visits: Visit[];
  /** Where a CAPTCHA or a refusal was shown. Some come with status 503, and they are answers all the same. */
  walls: URL[];
}

/** Whether a site that the task needs never answered or died, or else the whole network was down. */
export async function findOutage(sites: NeededSite[], browsing: Browsing, probe: Probe): Promise<Fault | undefined> {
  const { visits, walls } = browsing;
  for (const site of sites.filter((each) => !walls.some(visitsTo(each, visits).owns))) {
    const proof = await proofOfOutage(site, visits, probe);
    if (!proof?.failure) continue;
    const message = `The task needs ${site.name}, but ${proof.reached.origin} was down (${proof.failure}).`;
    return outageOf(site.name, message, proof.failure);
  }
  const reason = visits.at(-1)?.failure;
  if (!reason || walls.length > 0 || visits.some(({ failure }) => !failure)) return undefined;
  if (await probe([...sites, REFERENCE_SITE].flatMap(({ homes }) => homes))) return undefined;
  return { owner: 'machine', reason, message: `No site answered (${reason}). Check this machine's network and proxy.` };
}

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
