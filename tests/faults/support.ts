import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { datasetFiles, rows } from '../support/benchmark.ts';
import { userProject } from '../support/commands.ts';
import type { Row } from './table.ts';

export type Scripted = Pick<Row, 'start' | 'site' | 'steps'> & { id: string };

function datasetRow({ id, start, site, steps = [] }: Scripted) {
  const own = (text: string) => text.replaceAll('SITE', id);
  const script = Buffer.from(own(JSON.stringify(steps))).toString('hex');
  const where = site
    ? `on ${site.includes('.') ? 'http://' : ''}${own(site)}`
    : start || /goto/.test(steps.join())
      ? 'anywhere'
      : 'on no page';
  const instruction = `Do ${id} ${where} now. Steps: ${script}`;
  return { ...rows(1)[0]!, id, instruction, start_url: start && `http://${own(start)}/` };
}

/** A project whose agents follow their tasks' steps. `projects` is source text, which may call `project(name, use)`. */
export function scriptedProject(tasks: Scripted[], use: object, projects: string, runOptions = '') {
  return userProject({
    ...datasetFiles(tasks.map(datasetRow)),
    'agents.mjs': readFileSync(new URL('agents.mjs', import.meta.url)),
    'playwright.config.ts': `
      import * as ego2web from 'playwright-ego2web';
      import { browser, page, judge } from './agents.mjs';
      const command = ego2web.commandAgent({ name: 'command', command: [process.execPath, 'agents.mjs', 'as-command'] });
      const project = (name, use) => ego2web.ego2webProject(name, { ...${JSON.stringify(use)}, judge, perception: 'none', ...use });
      export default { ...ego2web.ego2webConfig({ data: 'data', ${runOptions} }), projects: ${projects} };`,
  });
}

/** The outcome of each try at a task, as the terminal told it. */
export const triesIn = (output: string, id: string) =>
  [...output.matchAll(new RegExp(`^ *\\d+/\\d+ +(\\w+) +(?:\\S+ )?#${id} `, 'gm'))].map(([, outcome]) => outcome);

/** The ids that the scripted agent was started on, or that the scripted judge was asked about, in order. */
export function idsIn({ dir }: { dir: string }, log: 'starts' | 'judged') {
  const file = path.join(dir, log);
  return existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
}
