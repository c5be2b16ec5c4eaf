import type { Random } from '../../../util/random.ts';
import type { HistoryRecord } from '../../tasks/history.ts';
import type { SampleSite, Thing } from '../catalogue.ts';
import { between, pick } from './chance.ts';
import type { Family } from './entries.ts';

/** A record of a Persona2Web history, before it has a time. */
type UndatedRecord = Omit<HistoryRecord, 'timestamp'>;

/** What a user keeps going back to within one family of things. No record says so. */
export interface Habit {
  family: Family;
  favourite: Thing;
  site: SampleSite;
  /** The other site of the same kind. */
  rival: SampleSite;
  /** What the records call one of the things, what is done with one, and how that is taken back. */
  terms: { noun: string; done: string; undone: string };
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
function occasionsOf({ family, favourite, site, rival, terms }: Habit, random: Random): UndatedRecord[][] {
  const sharing = (trait: 'name' | 'variant' | 'nothing'): string[] =>
    family.rows
      .flat()
      .filter(({ name }) => (name === favourite.name) === (trait === 'name'))
      .filter(({ variant }) => (variant === favourite.variant) === (trait === 'variant'))
      .map(({ name, variant }) => `${name} ${variant}`);
  const record = (type: string, subject: string, where = site): UndatedRecord => {
    return { type, object: `${subject} (${terms.noun})`, website: where.name };
  };
  const repeat = (low: number, high: number, occasion: () => UndatedRecord[]): UndatedRecord[][] =>
    Array.from({ length: between(low, high, random) }, occasion);
  // Among what the user kept, the favourite's name and its variant are each the most frequent, with no tie.
  const kept = [...sharing('name'), pick(sharing('name'), random), ...sharing('variant')];
  const regretted = pick(sharing('nothing'), random);
  return [
    ...kept.map((label) => [record(terms.done, label)]),
    ...repeat(1, 2, () => [record('visit', `News from ${favourite.name}`)]),
    ...repeat(1, 3, () => [record('search', `best ${favourite.variant}`, pick([site, rival], random))]),
    ...repeat(1, 2, () => [record(terms.done, regretted, rival), record(terms.undone, regretted, rival)]),
    ...repeat(1, 2, () => [record('visit', pick(sharing('nothing'), random), pick([site, rival], random))]),
  ];
}

function pastime(random: Random): UndatedRecord[] {
  const object = `${pick(PASTIMES, random)} ${pick(ANGLES, random)}`;
  return [{ type: pick(['search', 'visit'], random), object, website: pick(['Lorebasin', 'Threadmoor'], random) }];
}

/** A year of records, most of which have no bearing on any task. */
export function drawHistory(habits: Habit[], random: Random): HistoryRecord[] {
  const occasions = [
    ...habits.flatMap((habit) => occasionsOf(habit, random)),
    ...Array.from({ length: PASTIME_RECORDS }, () => pastime(random)),
  ];
  const dated = occasions.flatMap((records) => {
    const start = YEAR_START + between(0, 363, random) * DAY + between(7 * 60, 23 * 60, random) * MINUTE;
    return records.map((record, day) => ({ timestamp: new Date(start + day * DAY).toISOString(), ...record }));
  });
  return dated.sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
}
