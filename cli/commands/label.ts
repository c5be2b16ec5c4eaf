import { Option, type Command } from 'commander';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { damagedLabelFiles } from '../../data/run/labels/store.ts';
import { COLUMNS_HELP } from '../../data/run/labels/table.ts';
import { shellWord } from '../../util/names.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { damagedFileWarning } from '../../reporters/summary/labelProblems.ts';
import { labelFromTable } from '../../review/label/fromTable.ts';
import { labelBackend, type LabelOptions } from '../../review/label/backend.ts';
import { labelProgress } from '../../review/label/episodes.ts';
import { chooseProjects, wholeNumber } from '../options.ts';
import { personOf, showPage, withPageOptions, type PageOptions } from '../reviewPage.ts';

interface Options extends PageOptions, Pick<LabelOptions, 'seed' | 'first'> {
  project?: string[];
  from?: string;
  columns?: string;
}

async function label(dir: string, options: Options): Promise<void> {
  const run = RunFolder.open(dir);
  for (const file of damagedLabelFiles([run])) console.error(damagedFileWarning(file));
  if (options.from !== undefined) {
    console.log(labelFromTable(run, options.from, options).join('\n'));
  } else {
    if (options.columns) throw new InputError('--columns describes a table. Name the table with --from FILE.');
    const person = personOf(options);
    const projects = options.project && [...new Set(options.project)].flatMap((name) => chooseProjects(run, name));
    const backend = labelBackend(run, { ...options, person, projects });
    console.log(`Labelling ${displayPath(run.dir)} as ${person}.`);
    await showPage(backend, options);
  }
  const progress = labelProgress(run, { withTies: options.from !== undefined });
  console.log(`\n${progress}\nSee the agreement: npx ego2web report ${shellWord(displayPath(run.dir))}`);
}

const collect = (name: string, earlier?: string[]): string[] => [...(earlier ?? []), name];

export function define(command: Command): void {
  const from = new Option('--from <file>', 'open no page, and take labels from a CSV, JSON or JSON Lines table');
  withPageOptions(command)
    .argument('<run>', 'the run folder')
    .option('--first <count>', 'offer only this many episodes, which are a random sample', wholeNumber(1))
    .option('--project <name>', 'offer only this project; repeat for several', collect)
    .option('--seed <seed>', 'people with the same seed get the same order', '1')
    .addOption(from.conflicts(['first', 'project', 'port']))
    .option('--columns <list>', COLUMNS_HELP)
    .action(label);
}
