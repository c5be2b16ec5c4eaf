import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { InputError } from '../util/errors.ts';
import { tryOrUndefined } from '../util/tryOrUndefined.ts';
import { ALL_PERCEPTIONS } from './run/records.ts';

const word = z.string().optional();
const amount = (example: string): z.ZodCoercedNumber => z.coerce.number(`a number, such as ${example}`);
const money = amount('25').positive('an amount of dollars above 0').optional();
const REASONS = 'task ids, each with its reason, such as { "17": "The site has closed." }';
const flag = z.stringbool('1 or 0').optional();

/** Each key is read from `EGO2WEB_` plus its name in capitals: `maxSteps` from `EGO2WEB_MAX_STEPS`. */
const settingsSchema = z.object({
  data: word,
  run: word,
  limit: amount('30').int('a whole number').positive('at least 1').optional(),
  seed: amount('1').int('a whole number').optional(),
  model: word,
  judge: word,
  captionModel: word,
  perception: z.enum(ALL_PERCEPTIONS, `one of ${ALL_PERCEPTIONS.join(', ')}`).optional(),
  effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max'], 'low, medium, high, xhigh or max').optional(),
  videoResolution: z.enum(['low', 'medium', 'high'], 'low, medium or high').optional(),
  tier: z
    .enum(['flex', 'standard'], 'flex or standard')
    .transform((tier) => (tier === 'flex' ? tier : undefined))
    .optional(),
  startUrl: z
    .url({ protocol: /^https?$/, error: 'an http(s) address, such as https://duckduckgo.com' })
    .refine((url) => !url.includes('[redacted]'), 'the whole address, with its key put back')
    .optional(),
  maxSteps: amount('40').int('a whole number').positive('at least 1').optional(),
  maxSeconds: amount('900').positive('a number of seconds above 0').optional(),
  maxUsd: money,
  maxTaskUsd: money,
  minSuccess: amount('0.4').min(0, 'from 0 to 1').max(1, 'from 0 to 1, so 0.4 for 40%').optional(),
  allowedHosts: z
    .string()
    .transform((list) => list.split(/[\s,]+/).filter(Boolean))
    .optional(),
  allowPurchases: flag,
  allowCookieConsent: flag,
  agentErrors: z.enum(['error', 'fail'], 'error or fail').optional(),
  unverified: flag,
  exclude: z
    .string()
    .transform((json) => tryOrUndefined((): unknown => JSON.parse(json)) ?? json)
    .pipe(z.record(z.string(), z.string(REASONS).trim().min(1, REASONS), REASONS))
    .optional(),
});
export type Settings = z.infer<typeof settingsSchema>;

export function variableFor(setting: keyof Settings): string {
  return `EGO2WEB_${setting.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

/** A project's option, which a config in JavaScript can set to anything. */
export function checkedOption<Name extends 'effort' | 'videoResolution'>(
  name: Name,
  value: Settings[Name],
): Settings[Name] {
  const [issue] = settingsSchema.shape[name].safeParse(value).error?.issues ?? [];
  if (issue) throw new InputError(`The option ${name} is ${JSON.stringify(value)}, but must be ${issue.message}.`);
  return value;
}

/** Variables that are read where they are used, or that we set for our own child processes. */
const OTHER_VARIABLES = `
  EGO2WEB_CACHE EGO2WEB_CHROMIUM EGO2WEB_FFMPEG EGO2WEB_PYTHON EGO2WEB_PRICES
  EGO2WEB_LOCAL_URL EGO2WEB_LOCAL_KEY EGO2WEB_LOCAL_VIDEO EGO2WEB_MODEL_RETRIES EGO2WEB_MODEL_TIMEOUT
  PERSONA2WEB_DATA PERSONA2WEB_EMBEDDINGS PERSONA2WEB_HISTORIES
  EGO2WEB_AGENT_VIDEO EGO2WEB_MCP_URL
  EGO2WEB_INTERACTIVE_RUN EGO2WEB_UNNAMED_RUN
  EGO2WEB_COMMAND_ID EGO2WEB_INVOCATION EGO2WEB_PLANNED_PROJECTS EGO2WEB_SAMPLE_DIRS EGO2WEB_SAMPLE_ORIGIN`;

/** Every variable of ours. A test checks it against the source. */
export const VARIABLES: readonly string[] = [
  ...settingsSchema.keyof().options.map(variableFor),
  ...OTHER_VARIABLES.trim().split(/\s+/),
];

/** Case, underscores and the choice between our two prefixes make no difference. */
const lettersOf = (name: string): string =>
  name
    .toUpperCase()
    .replace(/[_-]/g, '')
    .replace(/^PERS[A-Z]*(?=2?WEB)/, 'EGO');
const sorted = (text: string): string => Array.from(text).sort().join('');

/** The variable that `name` was probably meant to be. A name that is close to none may be the user's own. */
function intendedVariable(name: string): string | undefined {
  if (VARIABLES.includes(name) || !/ego|persona|web/i.test(name)) return undefined;
  const typed = lettersOf(name);
  const near = VARIABLES.flatMap((variable) => {
    const known = lettersOf(variable);
    // Letters or words in the wrong order count as one mistake, and a long name may have two.
    const typos = Math.min(distance(typed, known), sorted(typed) === sorted(known) ? 1 : Infinity);
    return typos <= (known.length > 'EGO2WEB'.length + 6 ? 2 : 1) ? { variable, typos } : [];
  });
  return near.sort((a, b) => a.typos - b.typos || distance(name, a.variable) - distance(name, b.variable))[0]?.variable;
}

/**
 * A misspelt spending limit would set no limit, so misspelt names are errors. Values are not shown: they may be keys.
 */
export function refuseMisspeltVariables(env: NodeJS.ProcessEnv = process.env): void {
  const problems = Object.keys(env).flatMap((name) => {
    const intended = intendedVariable(name);
    // Windows ignores the case of variable names.
    const isMisspelt =
      intended && env[name]?.trim() && !(process.platform === 'win32' && name.toUpperCase() === intended);
    return isMisspelt ? `${name} is not a setting. Did you mean ${intended}?` : [];
  });
  if (problems.length > 0) throw new InputError(`${problems.join('\n')}\nRename it in your command, shell or .env.`);
}

/** An empty variable counts as unset, which is how CI passes an input that was left blank. */
export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  refuseMisspeltVariables(env);
  const names = settingsSchema.keyof().options;
  const given = Object.fromEntries(names.map((name) => [name, env[variableFor(name)]?.trim() || undefined]));
  const parsed = settingsSchema.safeParse(given);
  if (parsed.success) return parsed.data;
  const problems = names.flatMap((name) => {
    const issue = parsed.error.issues.find(({ path }) => path[0] === name);
    return issue ? [`${variableFor(name)} is "${given[name]}", but must be ${issue.message}.`] : [];
  });
  throw new InputError(problems.join('\n'));
}
