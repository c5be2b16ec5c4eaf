import fs from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import type { Command } from 'commander';
import { InputError } from '../../util/errors.ts';
import { displayPath, listFolder, writeRecord } from '../../util/files.ts';
import { shellWord } from '../../util/names.ts';
import { CATALOGUE_FILE } from '../../data/sample/catalogue.ts';
import { CLIP_SECONDS, frameSvg, type Scene } from '../../data/sample/draw/scene.ts';
import { writePersonaSample } from '../../data/sample/draw/personas.ts';
import { drawSample } from '../../data/sample/draw/sample.ts';
import { TASK_FILE, videoFile } from '../../data/tasks/dataset/fileNames.ts';
import { ffmpeg, requireFfmpeg } from '../../data/video/ffmpeg.ts';
import { withChromium } from '../machine.ts';
import { folderToWrite, wholeNumber } from '../options.ts';

const FRAME_RATE = 12;
const parseSeed = wholeNumber(0, 10 ** 15);

/** Runs in the page. */
async function toJpegUrls(svgs: string[]): Promise<string[]> {
  const canvas = document.createElement('canvas');
  const urls: string[] = [];
  for (const svg of svgs) {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode();
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext('2d', { willReadFrequently: true })?.drawImage(image, 0, 0);
    urls.push(canvas.toDataURL('image/jpeg', 0.92));
  }
  return urls;
}

async function writeClip(page: Page, scene: Scene, file: string): Promise<void> {
  const svgs = Array.from({ length: CLIP_SECONDS * FRAME_RATE }, (_, index) => frameSvg(scene, index / FRAME_RATE));
  const urls = await page.evaluate(toJpegUrls, svgs);
  const stills = Buffer.concat(urls.map((url) => Buffer.from(url.slice(url.indexOf(',') + 1), 'base64')));
  const input = ['-f', 'mjpeg', '-framerate', String(FRAME_RATE), '-i', '-'];
  // The rate is capped so that all of a sample's clips stay within 3 MB.
  const quality = ['-preset', 'veryfast', '-crf', '27', '-maxrate', '140k', '-bufsize', '280k'];
  const output = ['-c:v', 'libx264', ...quality, '-pix_fmt', 'yuv420p', '-movflags', '+faststart', file];
  fs.mkdirSync(path.dirname(file), { recursive: true });
  await ffmpeg([...input, ...output], undefined, stills);
}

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
