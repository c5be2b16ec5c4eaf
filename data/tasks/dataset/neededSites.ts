import type { Task } from '../task.ts';
import { PAPER_TAGS, siteTag } from './sites.ts';

/** A site without which a task cannot be done. */
export interface NeededSite {
  /** Its tag, or the host of a start page. */
  name: string;
  /** Addresses that exist if the site does. There are none for a site that is known only by name. */
  homes: string[];
  /** The domain under which an address belongs to this site, if it does. */
  domainOf(url: URL): string | undefined;
}

/** The domains of the official tasks' sites. All but three are the site's name with `.com`. */
const DOMAINS = new Map([
  ...PAPER_TAGS.map((tag) => [tag, `${tag.replace('-', '')}.com`] as const),
  ['wikipedia', 'wikipedia.org'],
  ['google-maps', 'google.com'],
  ['google-calendar', 'calendar.google.com'],
]);

const WRITTEN_ADDRESS = /https?:\/\/[\w.:-]*\w|(?<![\w@.-])(?:[a-z\d-]+\.)+[a-z]{2,}\b/gi;

const homesOf = (domain: string): string[] =>
  ['https://www.', 'https://', 'http://www.', 'http://'].map((start) => `${start}${domain}/`);

function siteAt(name: string, host: string, homes: string[]): NeededSite {
  const domain = host.replace(/^www\./, '');
  return { name, homes, domainOf: (url) => (`.${url.host}`.endsWith(`.${domain}`) ? domain : undefined) };
}

/** A known site also has its countries' domains, such as amazon.co.uk. Any other may end in anything. */
function siteNamed(tag: string): NeededSite {
  const known = DOMAINS.get(tag);
  const label = known ? known.replace(/\.\w+$/, '').replaceAll('.', '\\.') : tag.replace(/[^a-z\d]+/g, '-?');
  const ending = known ? known.split('.').at(-1)! : '[a-z]+';
  const pattern = new RegExp(`(?:^|\\.)(${label}\\.(?:${ending}|(?:com?\\.)?[a-z]{2})(?::\\d+)?)$`);
  return { name: tag, homes: known ? homesOf(known) : [], domainOf: (url) => pattern.exec(url.host)?.[1] };
}

/** The start page, then the sites that the task names by tag or by address. */
export function neededSites({ instruction, sites, persona }: Task, startUrl: string | undefined): NeededSite[] {
  const pageAt = (address: string): NeededSite[] => {
    const url = URL.parse(address);
    return url?.host ? [siteAt(url.host, url.host, [url.href])] : [];
  };
  const written = `${instruction} ${persona?.website ?? ''}`.toLowerCase().match(WRITTEN_ADDRESS) ?? [];
  const bare = written.filter((address) => !address.includes('://') && sites.includes(siteTag(address)));
  return [
    ...pageAt(startUrl ?? ''),
    ...written.filter((address) => address.includes('://')).flatMap(pageAt),
    ...sites.map((tag) => {
      const host = bare.find((address) => siteTag(address) === tag)?.replace(/^www\./, '');
      return host ? siteAt(tag, host, homesOf(host)) : siteNamed(tag);
    }),
  ];
}

/** A site that is known only by name gets the front pages of its `.com`, and of each domain at which it was tried. */
export function frontPagesOf(site: NeededSite, tried: URL[]): string[] {
  if (site.homes.length > 0) return site.homes;
  return [...tried.flatMap((url) => site.domainOf(url) ?? []), `${site.name.replace(/[^a-z\d]/g, '')}.com`].flatMap(
    homesOf,
  );
}

/** This site is tried only when no other has answered. It shows whether the network is down or the address is wrong. */
export const REFERENCE_SITE = siteNamed('wikipedia');
