import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import StreamZip from 'node-stream-zip';
import { readJson, ROOT } from './commands.ts';
import type { Call, Reply } from './provider/index.ts';

const SAMPLE = path.join(ROOT, 'data/sample/dataset');

/** Rows on the sample's first clip, with no goal and no start page. Each instruction names its row. */
export function rows(count: number) {
  const [{ vid }] = readJson(SAMPLE, 'ego2web.json');
  return Array.from({ length: count }, (_, id) => ({
    id,
    vid,
    instruction: `Do task-${id} on ${['Amazon', 'eBay', 'Wikipedia'][id % 3]}.`,
    domain: ['E-Commerce', 'Knowledge Lookup'][id % 2],
    visual_clues: '00:01-00:02',
  }));
}

/** The files of a dataset in the folder `data`, for `userProject`. */
export function datasetFiles(taskRows: { vid: string }[]) {
  const video = `ego2web_video/${taskRows[0]!.vid}.mp4`;
  return { 'data/ego2web.json': JSON.stringify(taskRows), [`data/${video}`]: readFileSync(path.join(SAMPLE, video)) };
}

/** A config with these projects, given as source text. */
export const configWith = (projects: string, preamble = '') => `
  import { defineConfig } from '@playwright/test';
  import { ego2webConfig, ego2webProject } from 'playwright-ego2web';
  ${preamble}
  export default defineConfig({ ...ego2webConfig(), projects: [${projects}] });`;

export const isAgentCall = (call: Call) => call.properties.includes('action');
export const taskOf = (call: Call) => Number(/task-(\d+)/.exec(call.text)?.[1]);

/** A reply to the built-in agent. */
export function move(action: string, fields: { text?: string; ref?: string } = {}): Reply {
  return { json: { thought: 'Scripted.', note: null, action, ref: null, text: null, ...fields } };
}

export function filesUnder(dir: string): string[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(dir, entry.name);
    return entry.isDirectory() ? filesUnder(file) : entry.isFile() ? [file] : [];
  });
}

/** The files under `dir` that hold `marker`, also inside a zip. */
export async function filesHolding(dir: string, marker: string): Promise<string[]> {
  const found = [];
  for (const file of filesUnder(dir).filter((each) => statSync(each).size > 0)) {
    const contents = [readFileSync(file)];
    if (file.endsWith('.zip')) {
      const zip = new StreamZip.async({ file });
      for (const entry of Object.values(await zip.entries())) contents.push(await zip.entryData(entry));
      await zip.close();
    }
    if (contents.some((content) => content.includes(marker))) found.push(path.relative(dir, file));
  }
  return found;
}

export const allureResults = (run: string) =>
  filesUnder(path.join(run, 'allure-results'))
    .filter((file) => file.endsWith('-result.json'))
    .map((file) => readJson(file));

/** An agent's counts and rates, without what differs from one run to the next. */
export function scoresOf(agent: any) {
  const { total, passed, failed, blocked, error, unjudged, missing, successRate, interval, domains } = agent;
  return { total, passed, failed, blocked, error, unjudged, missing, successRate, interval, domains };
}
