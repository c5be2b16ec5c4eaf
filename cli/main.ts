#!/usr/bin/env node
import { Command } from 'commander';
import { z } from 'zod';
import { loadDotEnv } from '../data/env.ts';
import { refuseMisspeltVariables } from '../data/settings.ts';
import { messageOf } from '../util/errors.ts';
import { redactTerminal } from '../util/secrets.ts';

/** Each has a file in `commands/`, loaded only when it is run. */
const VERBS: Record<string, string> = {
  init: 'add the config, spec and workflow to this project',
  doctor: 'check the browser, ffmpeg, data, keys and models',
  download: 'fetch a dataset from the Hugging Face hub',
  sample: 'draw another sample dataset',
  report: 'merge runs or shards and write the reports',
  judge: 'judge a saved run again, or with another judge',
  calibrate: 'test a judge on episodes whose truth is known',
  label: 'label a run yourself, in the browser',
  agreement: "measure a judge's agreement with human labels",
  compare: 'compare two or more agents or runs task by task',
  import: "turn another tool's trajectories into a run folder",
  export: 'write a run in the Online-Mind2Web layout, or as ATIF trajectories',
  generate: 'draft tasks from your own videos',
  verify: 'review drafted tasks in the browser',
  personas: 'generate Persona2Web users, histories and tasks',
};

const verbModule = z.object({ define: z.custom<(command: Command) => void>((value) => typeof value === 'function') });

async function main(): Promise<void> {
  const program = new Command('ego2web').description('Tools around Ego2Web and Persona2Web runs.').showHelpAfterError();
  redactTerminal();
  loadDotEnv();
  refuseMisspeltVariables();
  const [first, second] = process.argv.slice(2);
  for (const [verb, summary] of Object.entries(VERBS)) {
    const command = program.command(verb).description(summary);
    if (verb === (first === 'help' ? second : first)) {
      verbModule.parse(await import(`./commands/${verb}.js`)).define(command);
    }
  }
  await program.parseAsync();
}

try {
  await main();
} catch (error) {
  const isOurBug = error instanceof TypeError || error instanceof ReferenceError || error instanceof RangeError;
  console.error(isOurBug ? error.stack : messageOf(error));
  process.exitCode = 1;
}
