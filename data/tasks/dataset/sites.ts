import { distance } from 'fastest-levenshtein';
import { slug } from '../../../util/names.ts';
import { DOMAINS } from '../task.ts';

export type Domain = (typeof DOMAINS)[number];

const lettersOf = (name: string): string => slug(name).replace(/-(and-)?|s$/g, '');

const SPELLINGS = new Map<string, Domain>([
  ...DOMAINS.map((domain): [string, Domain] => [lettersOf(domain), domain]),
  ['media', 'Media Retrieval'],
  ['knowledge', 'Knowledge Lookup'],
  ['local', 'Local / Maps'],
  ['map', 'Local / Maps'],
]);

/** Whatever its case, spacing and punctuation: `ecommerce`, `Local & Maps`, `other`. */
export function domainNamed(name: string): Domain | undefined {
  return DOMAINS.find((domain) => domain === name) ?? SPELLINGS.get(lettersOf(name));
}

/** The paper's domain of which a name is probably a misspelling. "Orders" is not one of "Others", but "Ohters" is. */
export function domainLike(name: string): Domain | undefined {
  const sorted = (text: string): string => Array.from(text).sort().join('');
  const typed = lettersOf(name);
  return DOMAINS.find((domain) => {
    const known = lettersOf(domain);
    return distance(typed, known) <= (known.length > 6 ? 2 : 1) || sorted(typed) === sorted(known);
  });
}

const SITE_NAMES: Record<Domain, string[]> = {
  'E-Commerce': ['Amazon', 'eBay', 'Walmart', 'Apple', 'Adidas', 'Etsy', 'Target', 'Best Buy', 'IKEA', 'Nike'],
  'Media Retrieval': ['YouTube', 'IMDb', 'Bilibili'],
  'Knowledge Lookup': ['Wikipedia', 'Stack Exchange'],
  'Local / Maps': ['Google Maps', 'Yelp', 'TripAdvisor'],
  Others: ['LinkedIn', 'Google Calendar', 'Reddit', 'NYTimes', 'Quora', 'Booking'],
};

/** The sites that the official tasks use. */
export const PAPER_SITES = DOMAINS.flatMap((domain) => SITE_NAMES[domain].map((name) => ({ name, domain })));

/** For a name that is also a brand or an ordinary word. It counts only where the sentence uses it as a place. */
const asPlace = (name: string): string =>
  `(?:on|at|from|via|visit|search|use|using|go to|open) ${name}(?!['’]s)|${name}(?:['’]s)?(?: official| online)? (?:website|site|store)`;

const PATTERNS: Record<string, string> = {
  apple: asPlace('apple'),
  adidas: asPlace('adidas'),
  target: asPlace('target'),
  nike: asPlace('nike'),
  booking: asPlace('booking'),
  'best-buy': `bestbuy|${asPlace('best buy')}|(?:and|or) best buy`,
  'stack-exchange': 'stack ?exchange',
  'google-maps': String.raw`google ?maps?|maps\.google|google\.com/maps`,
  tripadvisor: 'trip ?advisor',
  'google-calendar': String.raw`google calendar|calendar\.google`,
  nytimes: 'ny ?times|new york times',
};

export const PAPER_TAGS = PAPER_SITES.map(({ name }) => slug(name));
/** It has a group for each tag. Every worker searches every instruction, so one search finds them all. */
const KNOWN = new RegExp(`\\b(?:${PAPER_TAGS.map((tag) => `(${PATTERNS[tag] ?? tag})`).join('|')})\\b`, 'gi');
const ADDRESS = /(?<![\w-])([\w-]{2,63})\.(?:com|org|net|gov|edu|io|tv|co\.[a-z]{2})\b/gi;

/** The tag of a site given by name or address: `BestBuy` and `www.bestbuy.com` are both `best-buy`. */
export function siteTag(name: string): string {
  return detectSites(`on ${name}`)[0] ?? slug(name);
}

/** The tags of the sites that an instruction names, in order: the paper's sites, and any other written as an address. */
export function detectSites(instruction: string): string[] {
  const named = [...instruction.matchAll(KNOWN)].map((match) => ({
    tag: PAPER_TAGS.find((_, n) => match[n + 1])!,
    at: match.index,
  }));
  const addressed = [...instruction.matchAll(ADDRESS)]
    .map((match) => ({ tag: slug(match[1] ?? ''), at: match.index }))
    .filter(({ tag }) => !named.some((site) => site.tag.replace('-', '') === tag || site.tag.startsWith(`${tag}-`)));
  return [...new Set([...named, ...addressed].sort((a, b) => a.at - b.at).map(({ tag }) => tag))];
}
