import type { Command } from 'commander';
import { COLUMNS_HELP, readLabelTable } from '../../data/run/labels/table.ts';
import { agreementOfTables } from '../../reporters/compare/compareLabelFiles.ts';
import type { LabelAgreement } from '../../reporters/stats/agreement.ts';
import { labelFileTables } from '../../reporters/tables/agreementTables.ts';
import { textTables, wrapped } from '../../reporters/tables/terminal.ts';

interface Options {
  labels: string;
  verdicts: string;
  columns?: string;
  verdictColumns?: string;
  json?: boolean;
}

/** On standard error, so that standard output stays one JSON value. */
function warn(notes: string[]): void {
  for (const note of notes) console.error(wrapped(note));
}

/** The first judge's figures stand at the top. A table of several judges also gets each one's under `judges`. */
function agreementJson({ judges, amongPeople, graded }: LabelAgreement): string {
  const [first, ...others] = Object.entries(judges);
  const several = others.length > 0 && { judge: first?.[0], judges };
  return JSON.stringify({ ...first?.[1], amongPeople, graded, ...several }, null, 2);
}

function agreement(options: Options): void {
  const labels = readLabelTable(options.labels, { kind: 'label', columns: options.columns });
  const verdicts = readLabelTable(options.verdicts, { kind: 'verdict', columns: options.verdictColumns });
  warn([...labels.notes, ...verdicts.notes]);
  const result = agreementOfTables(labels.rows, verdicts.rows);
  warn(result.notes);
  console.log(options.json ? agreementJson(result) : textTables(labelFileTables(result)));
}

export function define(command: Command): void {
  command
    .requiredOption('--labels <file>', 'human labels: agent, task_id, label and optionally annotator')
    .requiredOption('--verdicts <file>', "a judge's verdicts: agent, task_id and verdict, as in a run's results.csv")
    .option('--columns <names>', `for the labels, ${COLUMNS_HELP}`)
    .option('--verdict-columns <names>', 'the same, for the verdicts')
    .option('--json', 'print the figures as JSON')
    .action(agreement);
}
