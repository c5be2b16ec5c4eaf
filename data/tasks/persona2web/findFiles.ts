import fs from 'node:fs';
import path from 'node:path';
import { isFolder, listFolder } from '../../../util/files.ts';
import { columnKey } from '../table/index.ts';
import type { Task } from '../task.ts';

export type Level = NonNullable<Task['persona']>['level'];
export const LEVELS: readonly Level[] = [0, 1, 2];

const TABLE = /\.(json|jsonl|csv)$/i;
const LEVEL_FOLDER = /^personalization_([123])$/i;
const HISTORY_NAME = /memory|histor/i;
const PROFILE_NAME = /profile/i;
const MAX_DEPTH = 3;

/** The published folders and ids count the other way round: 3 is the paper's level 0. */
export const publishedNumber = (level: Level): number => 3 - level;

export function levelOfPublished(digit: string | undefined): Level | undefined {
  return LEVELS.find((level) => String(publishedNumber(level)) === digit);
}

export function levelOfFolder(dir: string): Level | undefined {
  return levelOfPublished(LEVEL_FOLDER.exec(path.basename(dir))?.[1]);
}

export function taskFile(dir: string, id: string, level: Level): string {
  return path.join(dir, `personalization_${publishedNumber(level)}`, `${id}.json`);
}

export const historyFile = (dir: string, user: string): string => path.join(dir, 'histories', `${user}.json`);

export const profileFile = (dir: string, user: string): string => path.join(dir, 'profiles', `${user}.json`);

/** The dataset's folder, given that folder, one level's folder or one file. Twins and histories lie under it. */
export function rootOf(source: string): string {
  const dir = fs.statSync(source).isDirectory() ? source : path.dirname(source);
  return levelOfFolder(dir) === undefined ? dir : path.dirname(dir);
}

function tablesUnder(dir: string, depth = MAX_DEPTH): string[] {
  return listFolder(dir).flatMap((entry) => {
    if (TABLE.test(entry)) return [entry];
    return isFolder(entry) && depth > 0 && path.basename(entry) !== 'node_modules' ? tablesUnder(entry, depth - 1) : [];
  });
}

/**
 * The files that may hold tasks or their ground truth. Histories are left out, because they are large. If the user
 * named one file, the files beside it count only if their name or folder shows that they belong to the dataset.
 */
export function taskTables(source: string, root: string): string[] {
  const others = tablesUnder(root).filter((file) => {
    if (levelOfFolder(path.dirname(file)) !== undefined) return true;
    const name = path.relative(root, file);
    if (source !== root) return /truth/i.test(name);
    return name !== 'sites.json' && !HISTORY_NAME.test(name) && !PROFILE_NAME.test(name);
  });
  return [...new Set([...others, ...(fs.statSync(source).isFile() ? [source] : [])])];
}

/**
 * Finds a user's history: a file named after them, or else one table for all users, or else the path it should have.
 */
export function historyFinder(root: string, historiesDir?: string): (user: string) => string {
  const base = historiesDir ?? root;
  const files = tablesUnder(base).filter((file) => !PROFILE_NAME.test(path.relative(base, file)));
  const ownerOf = (file: string): string =>
    columnKey(path.parse(file).name).replace(/(^|_)(user_)?(memory_bank|histor(y|ies))(_|$)/, '');
  const byOwner = new Map(files.map((file) => [ownerOf(file), file]));
  return (user) =>
    byOwner.get(columnKey(user)) ??
    byOwner.get('') ??
    (historiesDir ? path.join(historiesDir, `${user}.json`) : historyFile(root, user));
}
