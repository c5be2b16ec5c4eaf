import fs from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../../util/errors.ts';
import { displayPath, listFolder } from '../../util/files.ts';
import { shellWord } from '../../util/names.ts';
import { writePersonaSample } from '../../data/sample/draw/personas.ts';
import { drawSample } from '../../data/sample/draw/sample.ts';
import { writeSample } from '../../data/sample/draw/write.ts';
import { requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { withRasteriser } from '../rasterise.ts';
import { folderToWrite } from '../options.ts';

function parseSeed(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number, such as 7.');
}

function requireEmpty(dir: string): void {
  if (fs.existsSync(dir) && (!fs.statSync(dir).isDirectory() || listFolder(dir).length > 0)) {
    throw new InputError(`${displayPath(dir)} is in use, and nothing was written. Give --out a new or empty folder.`);
  }
}

async function drawVideoSample(seed: number, out: string): Promise<void> {
  await requireFfmpeg();
  const sample = drawSample(seed);
  console.log(`Drawing ${sample.clips.length} clips…`);
  await withRasteriser((rasterise) => writeSample(sample, out, rasterise));
  console.log(`Wrote ${sample.rows.length} tasks. Run them with:`);
  console.log(`  EGO2WEB_DATA=${shellWord(displayPath(out))} npx playwright test`);
}

function drawPersonaSample(seed: number, out: string): void {
  console.log(`Wrote ${writePersonaSample(seed, out)} tasks. Run them with:`);
  console.log(`  PERSONA2WEB_DATA=${shellWord(displayPath(out))} npx playwright test --project=persona-offline`);
}

export function define(command: Command): void {
  command
    .requiredOption('--seed <n>', 'the same seed gives the same tasks; the shipped sample is seed 1', parseSeed)
    .requiredOption('--out <dir>', 'a new or empty folder', folderToWrite)
    .option('--personas', 'draw users and their histories for Persona2Web, in place of clips')
    .action(async ({ seed, out, personas }: { seed: number; out: string; personas?: true }) => {
      requireEmpty(out);
      if (personas) drawPersonaSample(seed, out);
      else await drawVideoSample(seed, out);
    });
}
