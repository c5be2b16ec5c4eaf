import path from 'node:path';
import type { Command } from 'commander';
import { z } from 'zod';
import { AREAS, generateUser, type UserPlan } from '../../data/authoring/personas/generate.ts';
import { rememberIn } from '../../util/cache.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { displayPath, FORMAT_VERSION, formatVersion, listFolder, readRecord, writeRecord } from '../../util/files.ts';
import { shellWord } from '../../util/names.ts';
import { openLedger } from '../../data/run/ledger.ts';
import { readSettings } from '../../data/settings.ts';
import { Meter } from '../../models/meter.ts';
import { createModel, requireModelId } from '../../models/providers.ts';
import { dollars, integer, plural } from '../../reporters/format.ts';
import { folderToWrite, wholeNumber } from '../options.ts';
import { requireModels, usdSpent } from '../spending.ts';

interface Options extends UserPlan {
  out: string;
  users: number;
  model?: string;
}

/** Holds the stored replies and the ledger. The dataset's reader skips hidden folders. */
const WORK_FOLDER = '.generator';

const recipeSchema = z.object({ formatVersion, flags: z.string() });

/** Refuses a folder that was made with other settings. They would overwrite users that existing runs may refer to. */
function claimFolder(out: string, flags: string): void {
  const file = path.join(out, WORK_FOLDER, 'recipe.json');
  const earlier = readRecord(file, recipeSchema)?.flags;
  if (earlier !== flags && listFolder(out).length > 0) {
    const remedy = earlier ? `It was made with ${earlier}. Give those, or` : 'Give --out';
    throw new InputError(`${displayPath(out)} is in use, and nothing was written. ${remedy} a new folder.`);
  }
  writeRecord(file, { formatVersion: FORMAT_VERSION, flags });
}

async function personas({ out, users, model: chosen, ...plan }: Options): Promise<void> {
  const { model: configured, maxUsd } = readSettings();
  const id = requireModelId(chosen ?? configured, 'Writing users');
  await requireModels([id]);
  claimFolder(out, `--model ${id} --seed ${plan.seed} --records ${plan.records} --areas ${plan.areas}`);

  const work = path.join(out, WORK_FOLDER);
  const model = new Meter({ ledger: openLedger(work), maxUsd }).wrap(createModel(id), 'authoring');
  const author = { model, remember: rememberIn(path.join(work, 'replies')) };
  console.log(`Writing ${plural(users, 'user')} with ${id}, at about ${integer(plan.records)} records each.`);
  for (let number = 1; number <= users; number++) {
    const user = `User_${String(number).padStart(3, '0')}`;
    const { records, noise, dropped, tasks } = await generateUser(author, out, user, plan).catch((error: unknown) => {
      throw new InputError(`${messageOf(error)}\nStopped at ${user}. The same command carries on from there.`);
    });
    console.log(
      `${user}: ${plural(tasks, 'task')} at 3 levels, ${plural(records, 'record')} (${integer(noise)} noise); ` +
        `${integer(dropped)} dropped for spelling out a preference. Cost so far: ${dollars(usdSpent(work))}`,
    );
  }
  console.log('A model wrote these tasks, and nobody has tried them on their sites. Run them with:');
  console.log(`  PERSONA2WEB_DATA=${shellWord(displayPath(out))} npx playwright test --project=persona-on-demand`);
}

export function define(command: Command): void {
  command
    .requiredOption('--out <dir>', 'the dataset folder; naming it again resumes it or adds users', folderToWrite)
    .option('--users <n>', 'how many users the folder should hold', wholeNumber(1, 999), 3)
    .option('--records <n>', "the length of each user's history", wholeNumber(20, 20_000), 2000)
    .option('--areas <n>', 'areas of life for each user; the first three get a task', wholeNumber(1, AREAS.length), 8)
    .option('--seed <text>', "draws the users' traits, their areas and the times", '1')
    .option('--model <id>', 'default: EGO2WEB_MODEL, else the first provider with a key')
    .addHelpText('after', '\nEGO2WEB_MAX_USD caps what the folder may cost in all.')
    .action(personas);
}
