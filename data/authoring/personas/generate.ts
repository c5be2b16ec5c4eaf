import { mapConcurrently } from '../../../util/concurrently.ts';
import { InputError } from '../../../util/errors.ts';
import { seededRandom, shuffled } from '../../../util/random.ts';
import { writeArea, writePerson, writeRequest, type Area, type Author } from './stages.ts';
import { TASK_LETTERS, writeUser, type TaskAtLevel } from './writeUser.ts';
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
/** Where the published tasks start. */
const START_URL = 'https://www.bing.com/';

export interface UserPlan {
  seed: string;
  /** For each user. */
  records: number;
  areas: number;
}

interface UserCounts extends Pick<Year, 'noise' | 'dropped'> {
  records: number;
  tasks: number;
}

/** Code, not the model, removes the details from each level, so a level cannot contain what it should hide. */
function taskFor(request: string, { website, preferences }: Area): TaskAtLevel {
  const list = new Intl.ListFormat('en');
  const command = request.trim().replace(/\.$/, '');
  const stated = `${command}, with ${list.format(preferences.map(({ name, value }) => `${name} **${value}**`))}.`;
  const intents = {
    0: `At ${website}, ${stated.charAt(0).toLowerCase()}${stated.slice(1)}`,
    1: stated,
    2: `${command}, with ${list.format(preferences.map(({ name }) => `my usual ${name}`))}.`,
  };
  return (level) => ({ start_url: START_URL, intent: `Query: ${intents[level]}`, unverified: true });
}

function factsOf({ area, website, preferences }: Area): string[] {
  return [`${area}: mostly uses ${website}`, ...preferences.map(({ name, value }) => `${area}: ${name} is ${value}`)];
}

/** Has the model make up one user's profile, history and tasks, and writes them into `dir`. */
export async function generateUser(author: Author, dir: string, user: string, plan: UserPlan): Promise<UserCounts> {
  const random = seededRandom(`${plan.seed} ${user}`);
  const traits = TRAITS.flatMap((choices) => shuffled(choices, random).slice(0, 1));
  const names = shuffled(AREAS, random).slice(0, plan.areas);
  const person = await writePerson(author, { user, traits, areas: names });
  const years = await mapConcurrently(names, CONCURRENT_CALLS, async (name) => {
    const area = await writeArea(author, person, name);
    const count = plan.records / names.length;
    return { area, ...(await writeYear(author, area, count, seededRandom(`${plan.seed} ${user} ${name}`))) };
  });
  const subjects = years.flatMap(({ area, shown }) => (shown.length > 0 ? { ...area, preferences: shown } : []));
  if (subjects.length === 0) {
    throw new InputError(
      `${author.model.id} wrote no record for ${user} that only implies a preference. Try another model.`,
    );
  }
  const tasks = await mapConcurrently(subjects.slice(0, TASK_LETTERS.length), CONCURRENT_CALLS, async (area) =>
    taskFor(await writeRequest(author, area), area),
  );
  const records = years.flatMap((year) => year.records).sort((a, b) => a.timestamp.localeCompare(b.timestamp));
  const profile = [person.about, ...years.flatMap(({ area }) => factsOf(area))];
  writeUser(dir, user, { profile, history: records, tasks });
  const total = (key: 'noise' | 'dropped'): number => years.reduce((sum, year) => sum + year[key], 0);
  return { records: records.length, tasks: tasks.length, noise: total('noise'), dropped: total('dropped') };
}
