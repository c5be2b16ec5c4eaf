import path from 'node:path';
import { FORMAT_VERSION, writeRecord } from '../../../util/files.ts';
import {
  historyFile,
  type Level,
  LEVELS,
  profileFile,
  publishedNumber,
  taskFile,
} from '../../tasks/persona2web/findFiles.ts';
import { type Random, seededRandom, shuffled } from '../../../util/random.ts';
import type { Goal } from '../../tasks/task.ts';
import { type Catalogue, CATALOGUE_FILE, entryPath } from '../catalogue.ts';
import { cyclic, pick } from './chance.ts';
import { type Brand, BRANDS, drawFamilies, drawSite, entryFor, type Family } from './entries.ts';
import { drawHistory, type Habit } from './history.ts';
import { THEMES } from './themes.ts';

const USERS = ['Sample_One', 'Sample_Two', 'Sample_Three', 'Sample_Four'];

/** With two sites of each kind, the choice of site is a preference too. */
const RIVALS: Brand[] = [
  { kind: 'shop', name: 'Basketmere', colour: '#6a3fa0' },
  { kind: 'video', name: 'Clipfern', colour: '#3c7a1e' },
  { kind: 'maps', name: 'Pinwhistle', colour: '#a83279' },
];

/** The three tasks of every user. `traits` are what a thing's name and its variant are, in that line of things. */
const ERRANDS = [
  {
    letter: 'A',
    category: 'Tea',
    terms: { topic: 'tea', done: 'purchase', undone: 'cancellation' },
    place: 'grocery shop',
    traits: ['maker', 'flavour'],
    request: (name: string, variant: string) => `add the tea from ${name} in ${variant} to the cart, and nothing else`,
  },
  {
    letter: 'B',
    category: 'Board games',
    terms: { topic: 'board game', done: 'watch', undone: 'dislike' },
    place: 'video site',
    traits: ['publisher', 'subject'],
    request: (name: string, variant: string) => `open the tutorial for the board game by ${name} about ${variant}`,
  },
  {
    letter: 'C',
    category: 'Coffee bars',
    terms: { topic: 'coffee bar', done: 'booking', undone: 'cancellation' },
    place: 'maps site',
    traits: ['chain', 'district'],
    request: (name: string, variant: string) => `open the page of the coffee bar of ${name} in ${variant}`,
  },
] as const;
type Errand = (typeof ERRANDS)[number];
type UserHabit = Habit & { errand: Errand };

function drawHabit(errand: Errand, families: Family[], { sites }: Catalogue, random: Random): UserHabit {
  const family = cyclic(
    families.filter(({ theme }) => theme.category === errand.category),
    0,
  );
  const choices = shuffled(
    sites.filter(({ kind }) => kind === family.theme.kind),
    random,
  );
  const [site, rival] = [cyclic(choices, 0), cyclic(choices, 1)];
  return { errand, terms: errand.terms, family, favourite: pick(family.rows.flat(), random), site, rival };
}

function intentOf({ errand, favourite, site }: UserHabit, level: Level): string {
  const where = level === 0 ? site.name : `my usual ${errand.place}`;
  const request =
    level === 2
      ? errand.request(`my favourite ${errand.traits[0]}`, `my favourite ${errand.traits[1]}`)
      : errand.request(`**${favourite.name}**`, `**${favourite.variant}**`);
  return `Query: ${level === 0 ? 'At' : 'On'} ${where}, ${request}.`;
}

function goalOf({ favourite, site, family }: Habit, catalogue: Catalogue): Goal {
  const entry = entryFor(favourite, site, family.theme);
  if (site.kind === 'shop') return { type: 'cart', items: [entry.id] };
  return { type: 'page', path: entryPath(catalogue, site, entry) };
}

function profileOf({ errand, favourite, site }: UserHabit): string[] {
  const { topic } = errand.terms;
  return [
    `Usual ${errand.place}, for any ${topic}: ${site.name}`,
    `Favourite ${topic} ${errand.traits[0]}: ${favourite.name}`,
    `Favourite ${topic} ${errand.traits[1]}: ${favourite.variant}`,
  ];
}

function writeTasks(dir: string, user: string, habit: UserHabit, catalogue: Catalogue): void {
  for (const level of LEVELS) {
    const id = `${user}_${habit.errand.letter}${publishedNumber(level)}`;
    const task = { task_id: id, intent: intentOf(habit, level), start_url: `/${catalogue.mount}/` };
    writeRecord(taskFile(dir, id, level), { ...task, goal: goalOf(habit, catalogue) });
  }
}

/** Writes synthetic users, their histories and their tasks in the Persona2Web layout. Gives the number of tasks. */
export function writePersonaSample(seed: number, dir: string): number {
  const random = seededRandom(`personas ${seed}`);
  const themes = THEMES.filter(({ category }) => ERRANDS.some((errand) => errand.category === category));
  const families = drawFamilies(themes, random);
  const brands = [...BRANDS.filter(({ kind }) => RIVALS.some((rival) => rival.kind === kind)), ...RIVALS];
  const sites = brands.map((brand) => drawSite(brand, families, random));
  const catalogue: Catalogue = { formatVersion: FORMAT_VERSION, mount: `personas-${seed}`, sites };
  writeRecord(path.join(dir, CATALOGUE_FILE), catalogue);
  for (const user of USERS) {
    const habits = ERRANDS.map((errand) => drawHabit(errand, families, catalogue, random));
    writeRecord(historyFile(dir, user), { memory_bank: drawHistory(habits, random) });
    writeRecord(profileFile(dir, user), { profile: habits.flatMap(profileOf) });
    for (const habit of habits) writeTasks(dir, user, habit, catalogue);
  }
  return USERS.length * ERRANDS.length * LEVELS.length;
}
