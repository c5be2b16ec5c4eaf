import type { Task } from '../../data/tasks/task.ts';
import { DEFAULT_EMBEDDERS } from '../../models/defaults.ts';
import type { Call, Provider } from '../support/provider/index.ts';

const INTENTS = {
  3: 'Query: At kestrel.example, find trail shoes in **size 44** that cost **under $90**',
  2: 'Query: Find trail shoes in **size 44** that cost **under $90**',
  1: 'Query: Find trail shoes in my usual size and price range',
};

export const RECORDS = [
  { timestamp: '2025-02-01', type: 'purchase', object: 'Trail shoes, EU 44, $79', website: 'kestrel.example' },
  { timestamp: '2025-03-09', type: 'search', object: 'lentil soup recipe', website: 'ladle.example' },
];

/** One user's one task at three levels, in the published layout. */
export function publishedFiles(user = 'User_One', fields: object = {}): Record<string, string> {
  const tasks = Object.entries(INTENTS).map(([folder, intent]) => [
    `personalization_${folder}/${user}_A${folder}.json`,
    JSON.stringify({ sites: ['bing'], task_id: `${user}_A${folder}`, geolocation: null, intent, ...fields }, null, 2),
  ]);
  return { ...Object.fromEntries(tasks), [`histories/${user}.json`]: JSON.stringify({ memory_bank: RECORDS }) };
}

export function personaTask(level: 0 | 1 | 2): Partial<Task> {
  const explicitInstruction = 'At kestrel.example, find trail shoes in size 44 that cost under $90';
  const truth = { explicitInstruction, website: 'kestrel.example', preferences: ['size 44', 'under $90'] };
  return { domain: `Level ${level}`, video: undefined, persona: { user: 'User_One', level, ...truth } };
}

export const isJudging = (call: Call) => call.properties.includes('intent');

/** Fills any of the three judges' schemas. `grades` lowers some, by path: `{ 'website.retrieval': 'none' }`. */
export function gradesFor(call: Call, grades: Record<string, string> = {}) {
  const fill = (schema: any, path: string[]): unknown => {
    if (schema.$ref) return fill((call.schema as any).$defs[schema.$ref.split('/').at(-1)], path);
    if (schema.properties.grade) return { reason: `About ${path.join('.')}.`, grade: grades[path.join('.')] ?? 'full' };
    return Object.fromEntries(
      Object.entries(schema.properties).map(([key, inner]) => [key, fill(inner, [...path, key])]),
    );
  };
  return { json: fill(call.schema, []) };
}

/** Plays every model of a persona run: the agents search the history once if they may, and then answer. */
export function personaReply(call: Call) {
  if (isJudging(call)) return gradesFor(call);
  if (call.properties.includes('queries')) return { json: { queries: ['board game'] } };
  if (call.properties.includes('rewritten')) return { json: { findings: '', rewritten: 'The rewritten task.' } };
  if (call.properties.includes('profile')) return { json: { profile: ['Wears EU 44.'] } };
  const searches = call.system.includes('search_history') && !call.text.includes("From the user's history");
  const [action, text] = searches ? ['search_history', 'board game'] : ['answer', 'Done.'];
  const move = { thought: 'Thinking.', note: null, action, ref: null, text };
  return { json: call.properties.includes('move') ? { plan: null, keep: [], move } : move };
}

export const PREFERENCES = [
  { name: 'waist and inseam', value: '32x32' },
  { name: 'colour', value: 'olive green' },
];

/** An author who never shows the colour, spells a preference out in each reply, and first names the site. */
export function authorReply(call: Call) {
  if (!call.system.includes('made-up users')) return undefined;
  const given = JSON.parse(call.texts[0]!);
  const action = (object: string) => ({ type: 'visit', object, website: 'kestrel.example', shows: 'waist and inseam' });
  const visits = Array.from({ length: given.count ?? 0 }, (_, index) =>
    action(`${given.event ?? 'Noise'} ${index}, W32`),
  );
  const replies: Record<string, object> = {
    about: { about: `${given.user} lives in Ohio.`, interests: ['Shops.'] },
    website: { website: 'kestrel.example', preferences: PREFERENCES },
    frequent: { frequent: ['Weekly browse'], rare: ['Wedding'] },
    occurrences: { occurrences: [action('Chinos in 32x32'), ...visits].map((each) => ({ actions: [each] })) },
    request: { request: call.texts.length === 1 ? 'Find chinos at kestrel.example' : 'Find chinos' },
  };
  return { json: replies[call.properties[0]!] };
}

/** Names the embedding model, since a machine with the local one installed would otherwise download and use that. */
export const personaEnv = (provider: Provider) => ({
  ...provider.envFor.openai,
  PERSONA2WEB_EMBEDDINGS: DEFAULT_EMBEDDERS.openai,
});
