import type { Random } from '../../../util/random.ts';
import type { Site, Thing } from '../catalogue.ts';
import { between, pick } from './chance.ts';
import type { Family } from './entries.ts';

/** A record of a Persona2Web history, before it has a time. */
interface Deed {
  type: string;
  object: string;
  website: string;
}
export type DatedDeed = Deed & { timestamp: string };

/** What a user keeps going back to within one family of things. No record says so. */
export interface Habit {
  family: Family;
  favourite: Thing;
  site: Site;
  /** The other site of the same kind. */
  rival: Site;
  /** What the records call one of the things, what is done with one, and how that is taken back. */
  terms: { topic: string; done: string; undone: string };
}

const YEAR_START = Date.UTC(2025, 0, 1);
const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const PASTIME_RECORDS = 120;
const PASTIMES = ['bicycle repair', 'crosswords', 'house plants', 'tax returns', 'yoga', 'knitting', 'birdwatching'];
const ANGLES = ['mistakes', 'basics', 'courses', 'tips', 'explained', 'checklist'];

/**
 * Each inner list is one occasion. No record shows the favourite itself. Some show its name and others its variant,
 * mixed with look-alikes that the user only looked at, or chose and then cancelled.
 */
function occasionsOf({ family, favourite, site, rival, terms }: Habit, random: Random): Deed[][] {
  const sharing = (trait: 'name' | 'variant' | 'nothing'): string[] =>
    family.rows
      .flat()
      .filter(({ name }) => (name === favourite.name) === (trait === 'name'))
      .filter(({ variant }) => (variant === favourite.variant) === (trait === 'variant'))
      .map(({ name, variant }) => `${name} ${variant}`);
  const deed = (type: string, subject: string, where = site): Deed => {
    return { type, object: `${subject} (${terms.topic})`, website: where.name };
  };
  const repeat = (low: number, high: number, occasion: () => Deed[]): Deed[][] =>
    Array.from({ length: between(low, high, random) }, occasion);
  // Among what the user kept, the favourite's name and its variant are each the most frequent, with no tie.
  const kept = [...sharing('name'), pick(sharing('name'), random), ...sharing('variant')];
  const regretted = pick(sharing('nothing'), random);
  return [
    ...kept.map((label) => [deed(terms.done, label)]),
    ...repeat(1, 2, () => [deed('visit', `News from ${favourite.name}`)]),
    ...repeat(1, 3, () => [deed('search', `best ${favourite.variant}`, pick([site, rival], random))]),
    ...repeat(1, 2, () => [deed(terms.done, regretted, rival), deed(terms.undone, regretted, rival)]),
    ...repeat(1, 2, () => [deed('visit', pick(sharing('nothing'), random), pick([site, rival], random))]),
  ];
}

function pastime(random: Random): Deed[] {
  const object = `${pick(PASTIMES, random)} ${pick(ANGLES, random)}`;
  return [{ type: pick(['search', 'visit'], random), object, website: pick(['Lorebasin', 'Threadmoor'], random) }];
}

/** A year of records, most of which have no bearing on any task. */
export function drawHistory(habits: Habit[], random: Random): DatedDeed[] {
  const occasions = [
    ...habits.flatMap((habit) => occasionsOf(habit, random)),
    ...Array.from({ length: PASTIME_RECORDS }, () => pastime(random)),
  ];
  const dated = occasions.flatMap((deeds) => {
    const start = YEAR_START + between(0, 363, random) * DAY + between(7 * 60, 23 * 60, random) * MINUTE;
    return deeds.map((deed, day) => ({ timestamp: new Date(start + day * DAY).toISOString(), ...deed }));
  });
  return dated.sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
}
