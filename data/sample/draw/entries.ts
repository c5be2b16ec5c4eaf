import { hashOf, slug } from '../../../util/names.ts';
import { type Random, shuffled } from '../../../util/random.ts';
import type { SiteEntry, SampleSite, SiteKind, Thing } from '../catalogue.ts';
import { between, cyclic, firstWhere, pick } from './chance.ts';
import { COLOURS, type Theme } from './themes.ts';

const NAMES_PER_THEME = 4;
const STARTS = 'Bre Cal Dov Esk Fen Gar Hes Jun Kes Lud Mab Nev Osk Pev Quo Rud Sab Tev Ulb Vos Wex Yar Zab'.split(' ');
const ENDS = 'adra anth ebry ecka endo ispa odel ombe onta opek udra usta'.split(' ');
const STREETS = ['Alder Row', 'Mill Lane', 'Quay Street', 'Orchard Way', 'Foundry Road', 'Lantern Walk'];

/** One theme's things: a row for each name, and in it a thing for each variant. */
export interface Family {
  theme: Theme;
  rows: Thing[][];
}

/** No name is used twice, no two in a family start alike, and neighbouring rows share no colour. */
export function drawFamilies(themes: Theme[], random: Random): Family[] {
  const [starts, ends] = [shuffled(STARTS, random), shuffled(ENDS, random)];
  return themes.map((theme, themeIndex) => {
    const colours = shuffled(Object.values(COLOURS), random);
    const rows = Array.from({ length: NAMES_PER_THEME }, (_, row) => {
      const serial = themeIndex * NAMES_PER_THEME + row;
      const name = cyclic(starts, serial) + cyclic(ends, serial);
      return theme.variants.map((variant, column) => {
        return { shape: theme.shape, colour: cyclic(colours, row * theme.variants.length + column), name, variant };
      });
    });
    return { theme, rows };
  });
}

interface Subject {
  label: string;
  theme: Theme;
  /** From 0, and different for each entry of a theme, so that no two share an answer. */
  serial: number;
  random: Random;
}

const stars = (random: Random): string => `${(between(35, 49, random) / 10).toFixed(1)} out of 5`;

const DESCRIBE: Record<SiteKind, (subject: Subject) => Pick<SiteEntry, 'text' | 'facts'>> = {
  shop: ({ label, theme, random }) => ({
    text: `${label} is ${theme.noun} made in small batches and sealed the same day. Keep it somewhere cool and dry.`,
    facts: {
      Price: `$${between(3, 12, random)}.${pick(['25', '49', '75', '99'], random)}`,
      Rating: stars(random),
      Weight: `${between(2, 9, random) * 50} g`,
    },
  }),
  video: ({ label, theme, random }) => ({
    text: `A close look at the ${theme.noun} ${label}, with chapters and subtitles.`,
    facts: { Views: `${between(2, 900, random)}K views`, Length: `${between(2, 24, random)} min` },
  }),
  encyclopedia: ({ label, theme, serial, random }) => ({
    text: `${label} is a ${theme.noun} that drew little notice when it appeared and has since found a steady following. It is often mistaken for others of the same name, which have articles of their own.`,
    facts: {
      Origin: pick(['Portugal', 'Norway', 'Chile', 'Japan', 'Kenya', 'Canada'], random),
      'Year introduced': String(1880 + serial * 10 + between(0, 9, random)),
    },
  }),
  maps: ({ label, serial, random }) => ({
    text: `${label} has a few tables inside, a bench in the sun and a counter for takeaway orders.`,
    facts: {
      Address: `${between(2, 98, random)} ${pick(STREETS, random)}`,
      Rating: stars(random),
      Hours: `${between(6, 9, random)} am to ${between(4, 8, random)} pm`,
      // 555-0100 to 555-0199 are set aside for fiction.
      'Phone number': `555-0${100 + serial * 8 + between(0, 7, random)}`,
    },
  }),
  forum: ({ label, theme, random }) => ({
    text: `I have had the ${label} ${theme.noun} for a few weeks now. How are other owners getting on with this?`,
    facts: { Votes: `${between(3, 240, random)} votes`, Posted: `${between(2, 11, random)} months ago` },
  }),
};

function entriesOf({ theme, rows }: Family, siteName: string, random: Random): SiteEntry[] {
  const listings = rows.flat().flatMap((thing) => (theme.editions ?? ['']).map((edition) => ({ thing, edition })));
  return shuffled(listings, random).map(({ thing, edition }, serial) => {
    const label = `${thing.name} ${thing.variant}`;
    const title = edition ? `${label}: ${edition}` : label;
    // The title makes a failed goal check readable. The hash stops an agent from guessing the address from a label.
    const id = `${slug(title)}-${hashOf([siteName, title, random()]).slice(0, 4)}`;
    return { id, title, category: theme.category, ...DESCRIBE[theme.kind]({ label, theme, serial, random }), thing };
  });
}

export type Brand = Pick<SampleSite, 'kind' | 'name' | 'colour'>;

export const BRANDS: Brand[] = [
  { kind: 'shop', name: 'Marketlark', colour: '#0f6b5c' },
  { kind: 'video', name: 'Reelhollow', colour: '#b3263e' },
  { kind: 'encyclopedia', name: 'Lorebasin', colour: '#39465e' },
  { kind: 'maps', name: 'Wayfinch', colour: '#1f66c1' },
  { kind: 'forum', name: 'Threadmoor', colour: '#b4500f' },
];

/** A site with every family of its kind, listed in an order that has nothing to do with any task. */
export function drawSite(brand: Brand, families: Family[], random: Random): SampleSite {
  const own = families.filter(({ theme }) => theme.kind === brand.kind);
  const entries = own.flatMap((family) => entriesOf(family, brand.name, random));
  return { id: slug(brand.name), ...brand, entries: shuffled(entries, random) };
}

/** A thing's entry on a site, in its theme's first edition. */
export function entryFor(thing: Thing, site: SampleSite, { editions }: Theme): SiteEntry {
  return firstWhere(site.entries, (entry) => entry.thing === thing && entry.title.endsWith(editions?.[0] ?? ''));
}
