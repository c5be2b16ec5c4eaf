import fs from 'node:fs';
import path from 'node:path';
import { listProblems } from '../columns.ts';
import { siteTag } from '../dataset/sites.ts';
import { InputError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { packagePath } from '../../../util/paths.ts';
import { datasetFields, type Dataset, type Task } from '../task.ts';
import { historyFinder, profileFile, rootOf, taskTables } from './findFiles.ts';
import { readQueries, type Query } from './rows.ts';

export const PERSONA_SAMPLE_PATH = packagePath('data', 'sample', 'personas');

const REMEDY =
  'Set PERSONA2WEB_DATA to the folder that holds personalization_1 to _3, ' +
  'or fetch the official dataset with `npx ego2web download persona2web`.';

/** Keeps one query for each id. A ground-truth row is used as the level-0 task only if no other row gives that task. */
function distinctQueries(queries: Query[]): Query[] {
  const byId = new Map<string, Query>();
  for (const query of queries.toSorted((a, b) => Number(a.isGroundTruth) - Number(b.isGroundTruth))) {
    const earlier = byId.get(query.id);
    if (!earlier) byId.set(query.id, query);
    else if (!query.isGroundTruth && earlier.instruction !== query.instruction) {
      throw new InputError(
        `${query.place}: task ${query.id} is also in ${earlier.place}, with another wording. Remove one of them.`,
      );
    }
  }
  return [...byId.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
}

function toTask(query: Query, allExplicit: Query[]): Task {
  const explicit = allExplicit.filter(({ family }) => family === query.family);
  const { id, instruction, user, level, startUrl, goal, excluded, unverified } = query;
  const sources = [...explicit, query];
  const website = sources.find((source) => source.website)?.website;
  const preferences = sources.find((source) => source.preferences.length > 0)?.preferences;
  return {
    id,
    instruction,
    // The data names no domains, and the paper breaks its scores down by level.
    domain: `Level ${level}`,
    sites: website ? [siteTag(website)] : [],
    startUrl,
    persona: { user, level, explicitInstruction: explicit.at(-1)?.instruction, website, preferences },
    goal,
    excluded,
    unverified,
  };
}

function readDataset(source: string, historiesDir: string | undefined): Dataset {
  if (!fs.existsSync(source)) throw new InputError(`${displayPath(source)} does not exist. ${REMEDY}`);
  const dir = rootOf(source);
  const queries = taskTables(source, dir).flatMap(readQueries);
  const explicit = queries
    .filter(({ level }) => level === 0)
    .sort((a, b) => Number(b.isGroundTruth) - Number(a.isGroundTruth));
  const chosen = distinctQueries(queries.filter(({ file }) => file === source || file.startsWith(source + path.sep)));
  const tasks = chosen.map((query) => toTask(query, explicit));
  if (tasks.length === 0) {
    throw new InputError(`${displayPath(source)} holds no Persona2Web task as JSON, JSON Lines or CSV. ${REMEDY}`);
  }
  const historyFileOf = historyFinder(dir, historiesDir && path.resolve(historiesDir));
  return {
    benchmark: 'persona2web',
    ...datasetFields(source, dir, tasks),
    extras: new Map(chosen.map(({ id, extra }) => [id, extra])),
    ...(source === PERSONA_SAMPLE_PATH && { name: 'the persona sample' }),
    historyOf: ({ persona }) =>
      persona && { file: historyFileOf(persona.user), user: persona.user, profileFile: profileFile(dir, persona.user) },
  };
}

const loaded = new Map<string, Dataset>();

export const forgetPersonaDatasets = (): void => loaded.clear();

/** Reads a dataset's folder, one level's folder or one file. It needs no history. */
export function loadPersonaDataset(fileOrFolder: string): Dataset {
  const [source, historiesDir] = [path.resolve(fileOrFolder), process.env.PERSONA2WEB_HISTORIES?.trim() || undefined];
  const key = JSON.stringify([source, historiesDir]);
  const dataset = loaded.get(key) ?? readDataset(source, historiesDir);
  loaded.set(key, dataset);
  return dataset;
}

/** Refuses, before any money is spent, tasks that nothing could score. */
export function requireTwins(tasks: Task[]): void {
  const orphans = tasks.filter(({ persona, goal, excluded }) => !persona?.explicitInstruction && !goal && !excluded);
  if (orphans.length === 0) return;
  throw new InputError(
    `${listProblems(orphans.map(({ id }) => `Task ${id} has no level-0 twin, which is its ground truth.`))}\n` +
      'A twin is the same task with every detail stated. Put the twins in personalization_3, beside the folders of the other levels.',
  );
}
