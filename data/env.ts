import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type * as Dotenv from 'dotenv';
import { InputError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { readText } from './tasks/table/text.ts';
import { PROXY_VARIABLE, shareProxyVariables } from '../util/proxy.ts';

/** Other tools share this file, so only lines about our own variables are checked. */
const OURS = /^\s*(?:export\s+|setx?\s+"?|\$env:)?((?:EGO2WEB|PERSONA2WEB|GEMINI|OPENAI|ANTHROPIC|HF)_\w+)/i;

/** Sets the variables in `dir/.env` that the environment leaves unset or empty. */
export function loadDotEnv(dir: string = process.cwd()): void {
  applyFile(path.join(dir, '.env'));
  shareProxyVariables();
}

/** Sets only our own settings from `.env`, for a command that may run none of our tests. */
export function loadOurSettings(): void {
  applyFile(path.resolve('.env'), /^(EGO|PERSONA)2WEB_/i);
}

function applyFile(file: string, names: RegExp = /./): void {
  // A Python virtual environment often has this name.
  if (!fs.existsSync(file) || fs.statSync(file).isDirectory()) return;
  // Comments, and the variables of other tools, may be in any encoding.
  const text = readText(file, 1, /^\s*(export\s+)?(EGO|PERSONA)2WEB_[^#]*/).text.replace(/[\u200B\u2060\uFEFF]/g, '');
  const dotenv: typeof Dotenv = createRequire(import.meta.url)('dotenv');
  const values = dotenv.parse(text);
  text.split('\n').forEach((line, index) => {
    const name = OURS.exec(line)?.[1];
    const problem = name && names.test(name) && problemWith(name, values);
    if (problem) throw new InputError(`${displayPath(file)}, line ${index + 1}: ${problem}.`);
  });
  const wanted = Object.entries(values).filter(([name, value]) => value && names.test(name) && !isSet(name));
  Object.assign(process.env, Object.fromEntries(wanted));
}

/** A proxy variable is the same one in either case. */
function isSet(name: string): boolean {
  const names = PROXY_VARIABLE.test(name) ? [name.toLowerCase(), name.toUpperCase()] : [name];
  return names.some((each) => process.env[each]);
}

/** Never shows the value, which may be a key. */
function problemWith(name: string, values: Record<string, string>): string | undefined {
  const value = values[name];
  if (value === undefined) return `this does not set a variable. Write it as NAME=value`;
  if (name !== name.toUpperCase()) return `write ${name} in capitals`;
  if (/^["'“”‘’„]|["“”]$/.test(value)) return `${name} has curly or unmatched quotes around its value. Remove them`;
  return undefined;
}
