import path from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../util/errors.ts';
import { displayPath, listFolder, writeRecord } from '../../util/files.ts';
import { shellWord } from '../../util/names.ts';
import { CATALOGUE_FILE } from '../../data/sample/catalogue.ts';
import { writeClip } from '../../data/sample/draw/clip.ts';
import { writePersonaSample } from '../../data/sample/draw/personas.ts';
import { drawSample } from '../../data/sample/draw/sample.ts';
import { TASK_FILE, videoFile } from '../../data/tasks/dataset/fileNames.ts';
import { requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { withChromium } from '../machine.ts';
import { folderToWrite, wholeNumber } from '../options.ts';

const parseSeed = wholeNumber(0, 10 ** 15);

/** Gives the number of tasks. The task file comes last, so a folder that has it is complete. */
async function writeVideoSample(seed: number, dir: string): Promise<number> {
  await requireFfmpeg();
  const { catalogue, clips, rows } = drawSample(seed);
  console.log(`Drawing ${clips.length} clips…`);
  await withChromium(async (browser) => {
    const page = await browser.newPage();
    for (const { scene, vid } of clips) await writeClip(page, scene, videoFile(dir, vid));
  });
  writeRecord(path.join(dir, CATALOGUE_FILE), catalogue);
  writeRecord(path.join(dir, TASK_FILE), rows);
  return rows.length;
}

async function sample({ seed, out, personas }: { seed: number; out: string; personas?: true }): Promise<void> {
  if (listFolder(out).length > 0) {
    throw new InputError(`${displayPath(out)} is in use, and nothing was written. Give --out a new or empty folder.`);
  }
  const tasks = personas ? writePersonaSample(seed, out) : await writeVideoSample(seed, out);
  const [variable, flags] = personas ? ['PERSONA2WEB_DATA', ' --project=persona-offline'] : ['EGO2WEB_DATA', ''];
  console.log(`Wrote ${tasks} tasks. Run them with:`);
  console.log(`  ${variable}=${shellWord(displayPath(out))} npx playwright test${flags}`);
}

export function define(command: Command): void {
  command
    .requiredOption('--seed <n>', 'the same seed gives the same tasks; the shipped sample is seed 1', parseSeed)
    .requiredOption('--out <dir>', 'a new or empty folder', folderToWrite)
    .option('--personas', 'draw users and their histories for Persona2Web, in place of clips')
    .action(sample);
}
