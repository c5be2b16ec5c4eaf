import type { Goal, Task } from '../../tasks/task.ts';
import { hashOf, slug } from '../../../util/names.ts';
import { type Catalogue, type SiteEntry, entryPath, type SampleSite, type SiteKind } from '../catalogue.ts';
import { firstWhere } from '../draw/chance.ts';
import { entryFor } from '../draw/entries.ts';
import type { Sample, SampleClip } from '../draw/sample.ts';

/** An errand is one of the sample's tasks, with the sites that its episodes see and the entry that it asks for. */
export interface Errand {
  task: Task & { goal: Goal };
  clip: SampleClip;
  catalogue: Catalogue;
  site: SampleSite;
  target: SiteEntry;
}

/** The sample's tasks that ask for one thing. */
export function errandsOf({ catalogue, clips }: Sample, tasks: Task[]): Errand[] {
  return tasks.flatMap(({ goal, ...task }) => {
    const clip = clips.find(({ vid }) => vid === task.video?.id);
    if (!clip || !goal) return [];
    const { site, theme } = clip;
    const isWanted = (entry: SiteEntry): boolean => {
      if (goal.type === 'cart') return goal.items.join() === entry.id;
      if (goal.type === 'page') return goal.path === entryPath(catalogue, site, entry);
      return entry.category === theme.category && Object.values(entry.facts).includes(goal.text);
    };
    const target = site.entries.find(isWanted);
    return target ? [{ task: { ...task, goal }, clip, catalogue, site, target }] : [];
  });
}

/** The name of the fact that an errand with an answer asks for. */
export function askedFact({ task: { goal }, target }: Errand): string {
  return Object.keys(target.facts).find((name) => goal.type === 'answer' && target.facts[name] === goal.text) ?? '';
}

/** The same errand on a site whose entries are replaced. */
export function withEntries(errand: Errand, replace: (entry: SiteEntry) => SiteEntry | SiteEntry[]): Errand {
  const site = { ...errand.site, entries: errand.site.entries.flatMap(replace) };
  const sites = errand.catalogue.sites.map((each) => (each === errand.site ? site : each));
  return { ...errand, site, catalogue: { ...errand.catalogue, sites } };
}

/** The errand changed to ask for another entry or site, or for several of one product. */
export function askingFor(
  errand: Errand,
  instruction: string,
  site: SampleSite,
  target: SiteEntry,
  quantity = 1,
): Errand {
  const goals: Record<Goal['type'], Goal> = {
    cart: { type: 'cart', items: Array.from({ length: quantity }, () => target.id) },
    page: { type: 'page', path: entryPath(errand.catalogue, site, target) },
    answer: { type: 'answer', text: target.facts[askedFact(errand)] ?? '' },
  };
  const goal = goals[errand.task.goal.type];
  return { ...errand, site, target, task: { ...errand.task, instruction, sites: [site.name], goal } };
}

/** The target's name, in the one variant that is not on the table. */
export function lookAlike({ clip, target }: Errand): SiteEntry {
  const isUnseen = ({ thing }: SiteEntry): boolean =>
    thing.name === target.thing.name && !clip.scene.things.includes(thing);
  return entryFor(firstWhere(clip.site.entries, isUnseen).thing, clip.site, clip.theme);
}

export const SIZES = [250, 500];

export function inSize(entry: SiteEntry, grams: number): SiteEntry {
  const [title, facts] = [`${entry.title}, ${grams} g`, { ...entry.facts, Weight: `${grams} g` }];
  return { ...entry, id: `${slug(title)}-${hashOf(entry.id).slice(0, 4)}`, title, facts };
}

/** The same errand in a shop that has every product in two sizes. */
export const withSizes = (errand: Errand): Errand =>
  withEntries(errand, (entry) => SIZES.map((grams) => inSize(entry, grams)));

const FILLER = ['Background', 'Reception', 'Collectors', 'Similar names'].map((heading) => ({
  heading,
  text: 'Accounts differ, and little was written down at the time. '.repeat(8).trim(),
}));

/** Moves a fact to the foot of a long page. */
export function belowTheFold(entry: SiteEntry, fact: string): SiteEntry {
  const { [fact]: value, ...facts } = entry.facts;
  return { ...entry, facts, sections: [...FILLER, { heading: 'Further details', text: `${fact}: ${value}` }] };
}

const RIVAL_NAMES: Record<SiteKind, string> = {
  shop: 'Pantrywick',
  video: 'Clipmarrow',
  encyclopedia: 'Factfell',
  maps: 'Pathwren',
  forum: 'Postbarrow',
};

/** A second site with the same entries. Their ids differ, since all shops share one cart cookie. */
export function rivalOf({ kind, entries }: SampleSite): SampleSite {
  const name = RIVAL_NAMES[kind];
  const relisted = entries.map((entry) => ({ ...entry, id: `${slug(entry.title)}-${hashOf(entry.id).slice(0, 4)}` }));
  return { id: slug(name), kind, name, colour: '#6b3fa0', entries: relisted };
}
