// What a run's reports show, read from their files with no regard to their markup.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { allureResults, filesUnder } from '../support/benchmark.ts';

/** All the text of report.html and of the files that it loads, with what is compressed in them unpacked. */
export function reportText(run: string): string {
  return [path.join(run, 'report.html'), ...filesUnder(path.join(run, 'report'))]
    .map((file) => readFileSync(file, 'utf8'))
    .join('\n')
    .replaceAll(/(?<=")H4sI[\w+/=]+/g, (packed) => gunzipSync(Buffer.from(packed, 'base64')).toString());
}

/** The labels, steps and attachments of a task's result in Allure. It throws unless the task has exactly one. */
export function inAllure(run: string, id: number) {
  const results = allureResults(run).filter(({ name }) => name.startsWith(`#${id} `));
  if (results.length !== 1) throw new Error(`Task ${id} has ${results.length} results in Allure.`);
  const within = (step: any): any[] => [step, ...(step.steps ?? []).flatMap(within)];
  const steps = within(results[0]);
  const attachments = steps.flatMap((step) => step.attachments ?? []);
  const read = ({ source }: any) => readFileSync(path.join(run, 'allure-results', source));
  return {
    text: JSON.stringify(results[0]),
    status: results[0].status as string,
    labels: results[0].labels.map(({ name, value }: any) => `${name}: ${value}`) as string[],
    steps: steps.map(({ name }) => name as string),
    files: attachments.map(read),
  };
}

/** Which of the things that the frozen spec added during a task's episode are gone from its result. */
export function lostAdditions(run: string, id: number): string[] {
  const { labels, steps, files } = inAllure(run, id);
  const kept = {
    label: labels.includes(`owner: Owner of task ${id} at work`),
    step: steps.includes(`Step of task ${id} at work`),
    output: files.some((file) => file.includes(`Output of task ${id} at work`)),
    attachment: files.some((file) => file.includes(`Attachment of task ${id} at work`)),
  };
  return Object.entries(kept).flatMap(([name, isKept]) => (isKept ? [] : [name]));
}
