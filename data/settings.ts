import { z } from 'zod';
import { InputError } from './errors.ts';
import { PERCEPTIONS } from './run/records.ts';

const word = z.string().optional();
const amount = (example: string): z.ZodCoercedNumber => z.coerce.number(`a number, such as ${example}`);
const money = amount('25').positive('an amount of dollars above 0').optional();
const flag = z.stringbool('1 or 0').optional();

/** Each key is read from `EGO2WEB_` plus its name in capitals: `maxSteps` from `EGO2WEB_MAX_STEPS`. */
const settingsSchema = z.object({
  data: word,
  run: word,
  model: word,
  judge: word,
  captionModel: word,
  perception: z.enum(PERCEPTIONS, `one of ${PERCEPTIONS.join(', ')}`).optional(),
  startUrl: z.url({ protocol: /^https?$/, error: 'an http(s) address, such as https://duckduckgo.com' }).optional(),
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
  unverified: flag,
});
export type Settings = z.infer<typeof settingsSchema>;

export function variableFor(setting: keyof Settings): string {
  return `EGO2WEB_${setting.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

/** An empty variable counts as unset, which is how CI passes an input that was left blank. */
export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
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
