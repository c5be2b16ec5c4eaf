// The rule that says whether a site was down. It never sees an answer or a verdict, so it cannot favour either.
import type { Fault } from '../../../data/run/faults.ts';
import { frontPagesOf, REFERENCE_SITE, type NeededSite } from '../../../data/tasks/dataset/neededSites.ts';
import type { Probe } from './probe.ts';
import { GIVEN_UP, type Visit } from './visits.ts';

/** These fail on our side, before any site is asked. */
export const OUR_NETWORK = /HTTP 407|ERR_(PROXY_|INTERNET_DISCONNECTED|NETWORK_CHANGED|NETWORK_IO_SUSPENDED)/;
/** No server was reached. A 500 or a dropped connection may concern one page, and an agent can go offline by itself. */
const UNREACHABLE = /HTTP 407|ERR_(NAME_|CONNECTION_(REFUSED|TIMED_OUT)|ADDRESS_UNREACHABLE|TUNNEL_|PROXY_|NETWORK_)/;
const CHECK_NETWORK = "Check this machine's network and proxy.";

const rootOf = (url: URL): string => `${url.origin}/`;

/** `addresses` did not answer, and a later try asks them before it pays for an episode. */
export function siteOutage(site: string, addresses: string[], reason: string, message?: string): Fault {
  message ??= `The task needs ${site}, but ${new URL(addresses[0]!).origin} was down (${reason}).`;
  if (OUR_NETWORK.test(reason)) return { owner: 'machine', reason, message: `${message} ${CHECK_NETWORK}` };
  return { owner: 'site', site, addresses, reason, message };
}

/** The visits to a site, to its subdomains, and to wherever its first page redirected. */
function visitsTo(site: NeededSite, all: Visit[]): Visit[] {
  const entry = all.find(({ asked, failure }) => !failure && site.domainOf(asked));
  const owns = (url: URL): boolean => Boolean(site.domainOf(url)) || url.host === entry?.reached.host;
  return all.filter(({ asked, reached, wasSent }) => wasSent && (owns(asked) || owns(reached)));
}

async function outageOfSite(site: NeededSite, visits: Visit[], probe: Probe): Promise<Fault | undefined> {
  const entry = visits.find(({ failure, kind }) => !failure && kind === 'page');
  const tried = visits.map(({ asked }) => asked);
  const frontPages = entry ? [rootOf(entry.reached), entry.asked.href] : frontPagesOf(site, tried);
  const failure = await probe(frontPages);
  if (failure) return siteOutage(site.name, frontPages, failure);

  // The site works now, but it may have been down until the episode ended.
  const isFrontPage = ({ kind, asked }: Visit): boolean =>
    kind === 'page' && [rootOf(asked), ...frontPages].includes(asked.href);
  const unanswered = visits
    .slice(visits.findLastIndex((visit) => !visit.failure) + 1)
    .filter((visit) => visit.kind !== 'data' && !GIVEN_UP.test(visit.failure!))
    .findLast((visit) => UNREACHABLE.test(visit.failure!) || (!entry && isFrontPage(visit)));
  // An address that still fails, while the front page answers, is a dead link.
  if (!unanswered || (await probe([rootOf(unanswered.reached)]))) return undefined;
  return siteOutage(site.name, [rootOf(unanswered.reached)], unanswered.failure!);
}

/** Whether a site that the task needs was down, or else the whole network. Nothing is asked unless a request failed. */
export async function findOutage(sites: NeededSite[], all: Visit[], probe: Probe): Promise<Fault | undefined> {
  const failedPages = all.filter(({ failure, kind }) => failure && kind !== 'data');
  for (const site of sites) {
    const visits = visitsTo(site, all);
    const isInDoubt = visits.length > 0 && (failedPages.length > 0 || visits.some(({ failure }) => failure));
    const outage = isInDoubt && (await outageOfSite(site, visits, probe));
    if (outage) return outage;
  }
  const last = failedPages.at(-1);
  if (!last || all.some(({ failure }) => !failure)) return undefined;
  const reason = await probe([rootOf(last.asked), ...[...sites, REFERENCE_SITE].flatMap(({ homes }) => homes)]);
  return reason ? { owner: 'machine', reason, message: `No site answered (${reason}). ${CHECK_NETWORK}` } : undefined;
}
