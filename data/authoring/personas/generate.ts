import { mapConcurrently } from '../../../util/concurrently.ts';
import { InputError } from '../../../util/errors.ts';
import { writeRecord } from '../../../util/files.ts';
import {
  historyFile,
  LEVELS,
  profileFile,
  publishedNumber,
  taskFile,
  type Level,
} from '../../tasks/persona2web/findFiles.ts';
import { seededRandom, shuffled } from '../../../util/random.ts';
import { writeArea, writePerson, writeRequest, type Area, type Author, type Person } from './stages.ts';
import { writeYear, type Year } from './year.ts';

export const AREAS = `clothing, electronics, groceries, home and furniture, hotels, flights, restaurants, concerts and \
events, films and series, music, books, online courses, sport, fitness, health care, games, recipes, weather, news, \
jobs, housing`.split(', ');

/** One of each list is drawn at random, because a model would otherwise invent the same person every time. */
const TRAITS = [
  ['in their twenties', 'in their thirties', 'in their forties', 'in their fifties', 'over sixty'],
  ['lives alone', 'lives with a partner', 'has children at home', 'shares a flat'],
  ['in the Northeast', 'in the South', 'in the Midwest', 'in the West'],
  ['on a tight budget', 'on a middling income', 'well off'],
];

const CONCURRENT_CALLS = 8;
const VARIANTS = ['A', 'B', 'C'];
/** Where the published tasks start. */
const START_URL = 'https://www.bing.com/';

export interface Recipe {
  seed: string;
  /** For each user. */
  records: number;
  areas: number;
}

export interface Generated extends Pick<Year, 'noise' | 'dropped'> {
  records: number;
  tasks: number;
}

/** Code, not the model, removes the details from each level, so a level cannot contain what it should hide. */
function wordings(request: string, { website, preferences }: Area): Record<Level, string> {
  const list = new Intl.ListFormat('en');
  const command = request.trim().replace(/\.$/, '');
  const stated = `${command}, with ${list.format(preferences.map(({ name, value }) => `${name} **${value}**`))}.`;
  return {
    0: `At ${website}, ${stated.charAt(0).toLowerCase()}${stated.slice(1)}`,
    1: stated,
    2: `${command}, with ${list.format(preferences.map(({ name }) => `my usual ${name}`))}.`,
  };
}

function profileOf(person: Person, areas: Area[]): string[] {
  const facts = areas.flatMap(({ area, website, preferences }) => [
    `${area}: mostly uses ${website}`,
    ...preferences.map(({ name, value }) => `${area}: ${name} is ${value}`),
  ]);
  return [person.about, ...facts];
}

function saveTask(dir: string, family: string, intents: Record<Level, string>): void {
  for (const level of LEVELS) {
    const id = `${family}${publishedNumber(level)}`;
    const task = { task_id: id, start_url: START_URL, intent: `Query: ${intents[level]}`, unverified: true };
    writeRecord(taskFile(dir, id, level), task);
  }
}

/** Writes one user's profile, history and tasks into `dir`, in the published layout. The tasks come last. */
export async function generateUser(author: Author, dir: string, user: string, recipe: Recipe): Promise<Generated> {
  const random = seededRandom(`${recipe.seed} ${user}`);
  const traits = TRAITS.flatMap((choices) => shuffled(choices, random).slice(0, 1));
  const names = shuffled(AREAS, random).slice(0, recipe.areas);
  const person = await writePerson(author, { user, traits, areas: names });
  const years = await mapConcurrently(names, CONCURRENT_CALLS, async (name) => {
    const area = await writeArea(author, person, name);
    const count = recipe.records / names.length;
    return { area, ...(await writeYear(author, area, count, seededRandom(`${recipe.seed} ${user} ${name}`))) };
  });
  const subjects = years.flatMap(({ area, shown }) => (shown.length > 0 ? { ...area, preferences: shown } : []));
  if (subjects.length === 0) {
    throw new InputError(
      `${author.model.id} wrote no record for ${user} that only implies a preference. Try another model.`,
    );
  }
  const tasks = await mapConcurrently(subjects.slice(0, VARIANTS.length), CONCURRENT_CALLS, async (area) =>
    wordings(await writeRequest(author, area), area),
  );
  const records = years.flatMap((year) => year.records).sort((a, b) => a.timestamp.localeCompare(b.timestamp));
  writeRecord(profileFile(dir, user), {
    profile: profileOf(
      person,
      years.map(({ area }) => area),
    ),
  });
  writeRecord(historyFile(dir, user), { memory_bank: records });
  for (const [index, intents] of tasks.entries()) saveTask(dir, `${user}_${VARIANTS[index]}`, intents);
  const total = (key: 'noise' | 'dropped'): number => years.reduce((sum, year) => sum + year[key], 0);
  return { records: records.length, tasks: tasks.length, noise: total('noise'), dropped: total('dropped') };
}
