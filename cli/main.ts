#!/usr/bin/env node
import { Command } from 'commander';
import { loadDotEnv } from '../data/env.ts';
import { refuseMisspeltVariables } from '../data/settings.ts';
import { messageOf } from '../util/errors.ts';
import { redactTerminal } from '../util/secrets.ts';

/** Each has a file in `commands/`, loaded only when it is run. */
const VERBS: Record<string, [summary: string, load: () => Promise<{ define(command: Command): void }>]> = {
  init: ['add the config, spec and workflow to this project', () => import('./commands/init.ts')],
  doctor: ['check the browser, ffmpeg, data, keys and models', () => import('./commands/doctor.ts')],
  download: ['fetch a dataset from the Hugging Face hub', () => import('./commands/download.ts')],
  sample: ['draw another sample dataset', () => import('./commands/sample.ts')],
  report: ['merge runs or shards and write the reports', () => import('./commands/report.ts')],
  judge: ['judge a saved run again, or with another judge', () => import('./commands/judge.ts')],
  calibrate: ['test a judge on episodes whose truth is known', () => import('./commands/calibrate.ts')],
  label: ['label a run yourself, in the browser', () => import('./commands/label.ts')],
  agreement: ["measure a judge's agreement with human labels", () => import('./commands/agreement.ts')],
  compare: ['compare two or more agents or runs task by task', () => import('./commands/compare.ts')],
  import: ["turn another tool's trajectories into a run folder", () => import('./commands/import.ts')],
  export: ['write a run in the Online-Mind2Web layout, or as ATIF trajectories', () => import('./commands/export.ts')],
  generate: ['draft tasks from your own videos', () => import('./commands/generate.ts')],
  verify: ['review drafted tasks in the browser', () => import('./commands/verify.ts')],
  personas: ['generate Persona2Web users, histories and tasks', () => import('./commands/personas.ts')],
};

async function main(): Promise<void> {
  const program = new Command('ego2web').description('Tools around Ego2Web and Persona2Web runs.').showHelpAfterError();
  redactTerminal();
  loadDotEnv();
  refuseMisspeltVariables();
  const [first, second] = process.argv.slice(2);
  for (const [verb, [summary, load]] of Object.entries(VERBS)) {
    const command = program.command(verb).description(summary);
    if (verb === (first === 'help' ? second : first)) (await load()).define(command);
  }
  await program.parseAsync();
}

try {
  await main();
} catch (error) {
  const isOurBug = error instanceof TypeError || error instanceof ReferenceError || error instanceof RangeError;
  console.error(isOurBug ? error.stack : messageOf(error));
  process.exitCode ||= 1;
}
