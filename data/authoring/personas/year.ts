import type { HistoryRecord } from '../../tasks/history.ts';
import type { Random } from '../../../util/random.ts';
import { mentions } from '../words.ts';
import { writeEvents, writeOccurrences, type HistoryAction, type Area, type Author, type Habits } from './stages.ts';

const NOISE_SHARE = 0.1;
const RARE_SHARE = 0.15;
/** More than this in one reply, and a model starts to repeat itself. */
const ACTIONS_PER_CALL = 40;
/** Extra calls, to replace dropped actions and to fill short replies. */
const SPARE_CALLS = 2;

const DAY_MS = 86_400_000;
/** A fixed year, so that a seed always gives the same times. */
const YEAR_START = Date.UTC(2025, 0, 1);

const STATED_PREFERENCE =
  /\b(i|we) (always|only|usually|never|prefer)\b|\b(my|our) (usual|preferred|favou?rite|go-to)\b|\bprefer(s|ence)\b/i;

/** Whether a record states a preference that an agent is meant to infer. */
export function spellsOut(object: string, { preferences }: Pick<Habits, 'preferences'>): boolean {
  return STATED_PREFERENCE.test(object) || preferences.some(({ value }) => mentions(object, value));
}

interface Written {
  occurrences: HistoryAction[][];
  /** The actions that were dropped because they stated a preference. */
  dropped: string[];
}

async function writeEvent(author: Author, area: Area, event: string | undefined, count: number): Promise<Written> {
  const { occurrences, dropped }: Written = { occurrences: [], dropped: [] };
  let wanted = count;
  for (let batch = 1; wanted > 0 && batch <= Math.ceil(count / ACTIONS_PER_CALL) + SPARE_CALLS; batch++) {
    const request = { event, count: Math.min(wanted, ACTIONS_PER_CALL), batch, rejected: dropped.slice(-5) };
    for (const actions of await writeOccurrences(author, area, request)) {
      dropped.push(...actions.map(({ object }) => object).filter((object) => spellsOut(object, area)));
      const kept = actions.filter(({ object }) => !spellsOut(object, area)).slice(0, wanted);
      wanted -= kept.length;
      if (kept.length > 0) occurrences.push(kept);
    }
  }
  return { occurrences, dropped };
}

/** Each occurrence falls in its own share of the year, and its actions follow minutes to a day apart. */
function withTimestamps(occurrences: HistoryAction[][], random: Random): HistoryRecord[] {
  return occurrences.flatMap((actions, index) => {
    const day = Math.floor(((index + random()) / occurrences.length) * (365 - actions.length));
    let time = YEAR_START + (day + (7 + 14 * random()) / 24) * DAY_MS;
    return actions.map(({ type, object, website }) => {
      const timestamp = new Date(time).toISOString().slice(0, 19);
      time += 60_000 + (random() < 0.25 ? DAY_MS : DAY_MS / 96) * random();
      return { timestamp, type, object, website };
    });
  });
}

export interface Year {
  records: HistoryRecord[];
  noise: number;
  dropped: number;
  /** The preferences that some record is evidence of. No task may ask for any other. */
  shown: Habits['preferences'];
}

/** About `count` records in one area of life: frequent events, rare ones and noise. */
export async function writeYear(author: Author, area: Area, count: number, random: Random): Promise<Year> {
  const { frequent, rare } = await writeEvents(author, area);
  const shares = [
    ...frequent.map((event) => ({ event, share: (1 - NOISE_SHARE - RARE_SHARE) / frequent.length })),
    ...rare.map((event) => ({ event, share: RARE_SHARE / rare.length })),
  ];
  const events: Written[] = [];
  for (const { event, share } of shares) events.push(await writeEvent(author, area, event, Math.round(count * share)));
  const actions = events.flatMap(({ occurrences }) => occurrences.flat());
  const noiseCount = Math.round((actions.length * NOISE_SHARE) / (1 - NOISE_SHARE));
  const noise = await writeEvent(author, area, undefined, noiseCount);
  return {
    records: [...events, noise].flatMap(({ occurrences }) => withTimestamps(occurrences, random)),
    noise: noise.occurrences.flat().length,
    dropped: [...events, noise].flatMap(({ dropped }) => dropped).length,
    shown: area.preferences.filter(({ name }) => actions.some(({ shows }) => shows === name)),
  };
}
