import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Worker } from 'tesseract.js';
import { z } from 'zod';
import { rememberIn } from '../../util/cache.ts';
import { hashOf } from '../../util/names.ts';
import { cachePath } from '../../util/paths.ts';

/** Change this with anything below that changes what a frame reads as. */
const OCR_VERSION = 1;
const MIN_CONFIDENCE = 60;

/** `size` is the height of the word's tallest letter, in pixels. */
const wordsSchema = z.array(z.object({ text: z.string(), size: z.number() }));
export type Word = z.infer<typeof wordsSchema>[number];

async function startEngine(): Promise<Worker> {
  const { createWorker, OEM, PSM } = await import('tesseract.js');
  const data = path.dirname(createRequire(import.meta.url).resolve('@tesseract.js-data/eng'));
  const engine = await createWorker('eng', OEM.LSTM_ONLY, {
    // Left to itself, Tesseract downloads the language and saves it in the current folder.
    langPath: path.join(data, '4.0.0_best_int'),
    cacheMethod: 'none',
    // Without a handler, a failure is also thrown where nothing can catch it.
    errorHandler: () => {},
  });
  await engine.setParameters({
    tessedit_pageseg_mode: PSM.SPARSE_TEXT,
    user_defined_dpi: '150',
    debug_file: '/dev/null',
  });
  return engine;
}

async function recognise(engine: Worker, image: Buffer): Promise<Word[]> {
  const { data } = await engine.recognize(image, {}, { text: false, blocks: true });
  return (data.blocks ?? [])
    .flatMap((block) => block.paragraphs.flatMap((paragraph) => paragraph.lines.flatMap((line) => line.words)))
    .filter(({ text, confidence }) => confidence >= MIN_CONFIDENCE && /\p{L}{3}/u.test(text))
    .map(({ text, symbols }) => ({ text, size: Math.max(...symbols.map(({ bbox }) => bbox.y1 - bbox.y0)) }));
}

/** The words in each image, in reading order. An image is read once: the engine starts only for a new one. */
export async function readImages(files: string[], signal: AbortSignal): Promise<Word[][]> {
  const remember = rememberIn(cachePath('ocr'));
  let engine: Worker | undefined;
  const read = async (image: Buffer): Promise<Word[]> => recognise((engine ??= await startEngine()), image);
  try {
    const pages: Word[][] = [];
    for (const file of files) {
      signal.throwIfAborted();
      const image = fs.readFileSync(file);
      pages.push(await remember([OCR_VERSION, hashOf(image)], wordsSchema, () => read(image)));
    }
    return pages;
  } finally {
    await engine?.terminate();
  }
}
