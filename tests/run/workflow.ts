// Runs the shipped workflow's own steps, with its expressions filled in as GitHub would.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { runInNewContext } from 'node:vm';
import { parse } from 'yaml';
import { ROOT, start, type Env } from '../support/commands.ts';

export const WORKFLOW = readFileSync(path.join(ROOT, '.github/workflows/ego2web.yml'), 'utf8');

/** The expressions that the workflow uses mean the same in JavaScript, once a missing value is an empty text. */
export function evaluate(expression: string, context: object): unknown {
  const lookUp = (names: string) => names.split('.').reduce((value: any, name) => value?.[name], context) ?? '';
  const code = expression.replace(/'[^']*'|\b[a-z]+(\.[\w-]+)+/g, (name) =>
    name[0] === "'" ? name : `lookUp('${name}')`,
  );
  return runInNewContext(code, {
    lookUp,
    always: () => true,
    cancelled: () => false,
    hashFiles: () => 'hash',
    fromJSON: JSON.parse,
  });
}

export const filled = (text: unknown, context: object) =>
  String(text).replace(/\$\{\{ (.+?) \}\}/g, (_, expression) => String(evaluate(expression, context)));

export const holds = (condition: string | undefined, context: object) =>
  condition === undefined || Boolean(evaluate(condition.replace(/^\$\{\{ | \}\}$/g, ''), context));

/** The variables that a step gets. */
export function envOf(workflow: any, job: string, step: any, context: object): Record<string, string> {
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries({ ...workflow.env, ...workflow.jobs[job].env, ...step.env }))
    env[name] = filled(value, { ...context, env });
  return env;
}

/** Runs one step in `cwd`, and gives its outputs beside its result. */
export async function runStep(
  cwd: string,
  [job, id]: [string, string],
  context: object,
  more: Env = {},
  text = WORKFLOW,
) {
  const workflow = parse(text);
  const step = workflow.jobs[job].steps.find((each: any) => each.id === id);
  const files = { GITHUB_OUTPUT: path.join(cwd, 'output'), GITHUB_STEP_SUMMARY: path.join(cwd, 'job-summary.md') };
  rmSync(files.GITHUB_OUTPUT, { force: true });
  const env = { CI: 'true', ...files, ...envOf(workflow, job, step, context), ...more };
  const result = await start('bash', ['-e', '-c', step.run], { cwd, env });
  const lines = existsSync(files.GITHUB_OUTPUT) ? readFileSync(files.GITHUB_OUTPUT, 'utf8').trim().split('\n') : [];
  return { ...result, outputs: Object.fromEntries(lines.map((line) => line.split('='))) };
}
