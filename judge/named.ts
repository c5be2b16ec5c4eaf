import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { codeOf, InputError, messageOf } from '../util/errors.ts';
import { ego2webJudge } from './ego2web.ts';
import { goalJudge } from './goal.ts';
import type { Judge } from './judge.ts';
import { actionWiseJudge, outcomeOnlyJudge } from './persona2web/baselines.ts';
import { persona2webJudge } from './persona2web/rubric.ts';
import { webJudge } from './webJudge.ts';
import { webVoyagerJudge } from './webVoyager.ts';
import { rubricJudge } from './rubric/index.ts';

const BUILT_IN: Judge[] = [
  ego2webJudge,
  webJudge,
  webVoyagerJudge,
  rubricJudge,
  goalJudge,
  persona2webJudge,
  actionWiseJudge,
  outcomeOnlyJudge,
];

export const JUDGE_NAMES = BUILT_IN.map(({ name }) => name);

const judgeShape = z.object({ name: z.string().min(1), judge: z.instanceof(Function) });
const isJudge = (value: unknown): value is Judge => judgeShape.safeParse(value).success;

export function builtInJudge(name: string): Judge | undefined {
  return BUILT_IN.find((judge) => judge.name === name.toLowerCase());
}

async function importJudge(file: string): Promise<Judge> {
  const exported: Record<string, unknown> = await import(pathToFileURL(path.resolve(file)).href).catch(
    (error: unknown) => {
      const needsLoader = codeOf(error) === 'ERR_UNKNOWN_FILE_EXTENSION';
      const reason = needsLoader
        ? 'This Node cannot load TypeScript. Use Node 22.18 or later, or a .js file.'
        : messageOf(error);
      throw new InputError(`${file} could not be loaded. ${reason}`);
    },
  );
  const [judge, another] = isJudge(exported.default) ? [exported.default] : Object.values(exported).filter(isJudge);
  if (judge && !another) return judge;
  throw new InputError(`${file} must export one judge: export default { name, async judge(input) { … } }.`);
}

/** A built-in judge by its name, or the one that a module of the user's exports. */
export async function findJudge(nameOrFile: string): Promise<Judge> {
  const builtIn = builtInJudge(nameOrFile);
  if (builtIn) return builtIn;
  if (fs.existsSync(nameOrFile)) return importJudge(nameOrFile);
  throw new InputError(`There is no judge or file "${nameOrFile}". Use ${JUDGE_NAMES.join(', ')} or a module's path.`);
}
