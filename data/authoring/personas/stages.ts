// What the model is asked at each stage of the paper's generator.
import { z } from 'zod';
import type { Model } from '../../../models/model.ts';
import type { Remember } from '../../../util/cache.ts';
import type { HistoryRecord } from '../../tasks/history.ts';
import { askCached } from '../../video/askAboutVideo.ts';
import { mentions, namesSite } from '../words.ts';

export interface Author {
  model: Model;
  remember: Remember;
}

const SETTING = `You help to build a benchmark for web agents out of made-up users and their browsing histories. Use \
real, public websites, and no real person.`;

/** Every reply is cached by its question, so a run that is resumed does not pay for it again. */
function stage<T>({ model, remember }: Author, prompt: string, schema: z.ZodType<T>, given: object): Promise<T> {
  const system = `${SETTING}\n\n${prompt}`;
  return askCached(model, remember, { system, prompt: JSON.stringify(given, null, 1), schema });
}

const line = z.string().regex(/^[^\n*]*[^\s*][^\n*]*$/, 'one line of text, without asterisks');

const PERSON_PROMPT = `Make up a person who fits the given traits. "about" gives their age, city and US state, job, \
household and means in two or three sentences, without a name. For each given area of life, in order, "interests" \
says in one sentence what this person does there on the web.`;

const personSchema = z.object({ about: line, interests: z.array(line).min(1) });
type Person = z.infer<typeof personSchema>;

export function writePerson(
  author: Author,
  given: { user: string; traits: string[]; areas: string[] },
): Promise<Person> {
  return stage(author, PERSON_PROMPT, personSchema, given);
}

const HABITS_PROMPT = `Give this person's habits in the given area of life. "website" is the one site that they mostly \
use for it, as a bare domain. "preferences" are two or three standing preferences that a visitor to that site can \
search or filter by. Each has a "name" that reads well after "my usual" and hides the value, such as "waist and inseam", \
and a concrete "value", such as "32x32".`;

const habitsSchema = z.object({
  website: z.string().regex(/^[^,\n*]+$/, 'a bare domain'),
  preferences: z.array(z.object({ name: line, value: line })).min(1),
});
export type Habits = z.infer<typeof habitsSchema>;

/** One area of a person's life, as the later stages get it. */
export interface Area extends Habits {
  person: Person;
  area: string;
}

export async function writeArea(author: Author, person: Person, area: string): Promise<Area> {
  return { person, area, ...(await stage(author, HABITS_PROMPT, habitsSchema, { person, area })) };
}

const EVENTS_PROMPT = `List events in this person's year that take them to the web in the given area, one sentence \
each. "frequent" has two or three routines that come round every week or month. "rare" has one or two occasions that \
come once or twice a year. Between them, the events should bring every preference into play.`;

const eventsSchema = z.object({ frequent: z.array(line).min(1), rare: z.array(line).min(1) });

export function writeEvents(author: Author, area: Area): Promise<z.infer<typeof eventsSchema>> {
  return stage(author, EVENTS_PROMPT, eventsSchema, area);
}

const RECORD_RULES = `Write about "count" actions in all, grouped into occurrences of two to five in the order taken. An \
action's "object" is what a browser would log: the words searched for, a page's title, the thing bought or booked with \
its details, or a review. Make every occurrence different; "batch" numbers this request among others like it.

Never state a preference: no "I prefer", "usual" or "favourite", and never a preference's value in the words given. Let \
the choices show it. Someone who wants a rating of 4.2 or more opens things rated 4.4 and 4.7. "rejected" lists earlier \
actions that broke this rule.`;

const ACTIONS_PROMPT = `Split the given event into the actions that this person took on the web, each time that it came \
round. Most are on their website. "shows" names the preference that an action is evidence of, or is "nothing".

${RECORD_RULES}`;

const NOISE_PROMPT = `Write actions of this person in the given area that would mislead a careless reader of their \
history: cancellations, returns, wrong clicks, things for other people, and single tries of other sites. "shows" is \
always "nothing".

${RECORD_RULES}`;

/** A record before it has a time. `shows` names the preference that it is evidence of. */
export type HistoryAction = Omit<HistoryRecord, 'timestamp'> & { shows: string };

/** Without an event, the actions are noise. */
export async function writeOccurrences(
  author: Author,
  area: Area,
  request: { event?: string; count: number; batch: number; rejected: string[] },
): Promise<HistoryAction[][]> {
  const action = z.object({
    type: z.enum(['search', 'visit', 'purchase', 'booking', 'review', 'cancellation']),
    object: z.string().min(1),
    website: line,
    shows: z.enum([...area.preferences.map(({ name }) => name), 'nothing']),
  });
  const schema = z.object({ occurrences: z.array(z.object({ actions: z.array(action).min(1) })).min(1) });
  const prompt = request.event === undefined ? NOISE_PROMPT : ACTIONS_PROMPT;
  const { occurrences } = await stage(author, prompt, schema, { ...area, ...request });
  return occurrences.map(({ actions }) => actions);
}

const REQUEST_PROMPT = `Write one thing that this person would ask a web agent to do on their website, to which all the \
given preferences apply. It needs no login or payment. Write it as a short command without a full stop, such as "Find \
men's slim-fit chinos". Leave out the website and the preferences: they are added later.`;

/** Writes the part that all three levels share. It must not reveal the website or the preferences. */
export async function writeRequest(author: Author, area: Area): Promise<string> {
  const request = line
    .refine((words) => !namesSite(words, area.website), 'must not name the website')
    .refine(
      (words) => !area.preferences.some(({ value }) => mentions(words, value)),
      "must not give a preference's value",
    );
  return (await stage(author, REQUEST_PROMPT, z.object({ request }), area)).request;
}
