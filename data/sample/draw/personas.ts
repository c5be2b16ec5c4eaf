import path from 'node:path';
import { FORMAT_VERSION, writeRecord } from '../../../util/files.ts';
import { seededRandom, shuffled, type Random } from '../../../util/random.ts';
import { writeUser } from '../../authoring/personas/writeUser.ts';
import type { HistoryRecord } from '../../tasks/history.ts';
import { type Level, LEVELS } from '../../tasks/persona2web/findFiles.ts';
import type { Goal } from '../../tasks/task.ts';
import { CATALOGUE_FILE, entryPath, type Catalogue, type SampleSite, type Thing } from '../catalogue.ts';
import { between, cyclic, firstWhere, pick } from './chance.ts';
import { BRANDS, drawFamilies, drawSite, entryFor, type Brand, type Family } from './entries.ts';
import { THEMES } from './themes.ts';

/** A record of a Persona2Web history, before it has a time. */
type UndatedRecord = Omit<HistoryRecord, 'timestamp'>;

/** What a user keeps going back to within one family of things. No record says so. */
interface Habit {
  topic: (typeof TOPICS)[number];
  family: Family;
  favourite: Thing;
  site: SampleSite;
  /** The other site of the same kind. */
  rival: SampleSite;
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
function occasionsOf({ family, favourite, site, rival, topic: { terms } }: Habit, random: Random): UndatedRecord[][] {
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
function drawHistory(habits: Habit[], random: Random): HistoryRecord[] {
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

const USERS = ['Sample_One', 'Sample_Two', 'Sample_Three', 'Sample_Four'];

/** With two sites of each kind, the choice of site is a preference too. */
const RIVALS: Brand[] = [
  { kind: 'shop', name: 'Basketmere', colour: '#6a3fa0' },
  { kind: 'video', name: 'Clipfern', colour: '#3c7a1e' },
  { kind: 'maps', name: 'Pinwhistle', colour: '#a83279' },
];

/**
 * The three tasks of every user. `terms` are the records' words for a thing, for choosing it and for taking that back.
 * `traits` are the words for a thing's name and for its variant.
 */
const TOPICS = [
  {
    category: 'Tea',
    terms: { noun: 'tea', done: 'purchase', undone: 'cancellation' },
    place: 'grocery shop',
    traits: ['maker', 'flavour'],
    request: (name: string, variant: string) => `add the tea from ${name} in ${variant} to the cart, and nothing else`,
  },
  {
    category: 'Board games',
    terms: { noun: 'board game', done: 'watch', undone: 'dislike' },
    place: 'video site',
    traits: ['publisher', 'subject'],
    request: (name: string, variant: string) => `open the tutorial for the board game by ${name} about ${variant}`,
  },
  {
    category: 'Coffee bars',
    terms: { noun: 'coffee bar', done: 'booking', undone: 'cancellation' },
    place: 'maps site',
    traits: ['chain', 'district'],
    request: (name: string, variant: string) => `open the page of the coffee bar of ${name} in ${variant}`,
  },
] as const;

function drawHabit(topic: Habit['topic'], families: Family[], { sites }: Catalogue, random: Random): Habit {
  const family = firstWhere(families, ({ theme }) => theme.category === topic.category);
  const ofKind = sites.filter(({ kind }) => kind === family.theme.kind);
  const choices = shuffled(ofKind, random);
  const [site, rival] = [cyclic(choices, 0), cyclic(choices, 1)];
  return { topic, family, favourite: pick(family.rows.flat(), random), site, rival };
}

function intentOf({ topic, favourite, site }: Habit, level: Level): string {
  const where = level === 0 ? site.name : `my usual ${topic.place}`;
  const request =
    level === 2
      ? topic.request(`my favourite ${topic.traits[0]}`, `my favourite ${topic.traits[1]}`)
      : topic.request(`**${favourite.name}**`, `**${favourite.variant}**`);
  return `Query: ${level === 0 ? 'At' : 'On'} ${where}, ${request}.`;
}

function taskAt(level: Level, habit: Habit, catalogue: Catalogue): object {
  const { favourite, site, family } = habit;
  const entry = entryFor(favourite, site, family.theme);
  const goal: Goal =
    site.kind === 'shop'
      ? { type: 'cart', items: [entry.id] }
      : { type: 'page', path: entryPath(catalogue, site, entry) };
  return { intent: intentOf(habit, level), start_url: `/${catalogue.mount}/`, goal };
}

function profileOf({ topic, favourite, site }: Habit): string[] {
  const { noun } = topic.terms;
  return [
    `Usual ${topic.place}, for any ${noun}: ${site.name}`,
    `Favourite ${noun} ${topic.traits[0]}: ${favourite.name}`,
    `Favourite ${noun} ${topic.traits[1]}: ${favourite.variant}`,
  ];
}

/** Writes synthetic users, their histories and their tasks in the Persona2Web layout. Gives the number of tasks. */
export function writePersonaSample(seed: number, dir: string): number {
  const random = seededRandom(`personas ${seed}`);
  const themes = THEMES.filter(({ category }) => TOPICS.some((topic) => topic.category === category));
  const families = drawFamilies(themes, random);
  const brands = [...BRANDS.filter(({ kind }) => RIVALS.some((rival) => rival.kind === kind)), ...RIVALS];
  const sites = brands.map((brand) => drawSite(brand, families, random));
  const catalogue: Catalogue = { formatVersion: FORMAT_VERSION, mount: `personas-${seed}`, sites };
  writeRecord(path.join(dir, CATALOGUE_FILE), catalogue);
  for (const user of USERS) {
    const habits = TOPICS.map((topic) => drawHabit(topic, families, catalogue, random));
    const tasks = habits.map((habit) => (level: Level) => taskAt(level, habit, catalogue));
    writeUser(dir, user, { profile: habits.flatMap(profileOf), history: drawHistory(habits, random), tasks });
  }
  return USERS.length * TOPICS.length * LEVELS.length;
}
