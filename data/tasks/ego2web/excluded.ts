import { z } from 'zod';

/** How people, data frames and spreadsheets in several languages write "no" or "nothing". */
const NO = new RegExp(
  '^(0*|no?|f|false|off|none|nil|null|nan?|undefined|nope|not?(excluded|applicable)|included?|keep|ok|' +
    'falsch|faux|falso|onwaar|fałsz|ложь|nein|non|não|nee|nej|nie|нет|否|无|いいえ|なし|아니오)$',
);
const YES = /^(true|yes|1(\.0+)?)$/i;
const TICK = /^[✓✔✅☑]/u;

/** An `excluded` cell: the reason to leave a task out, or undefined to run it. */
export const excludedSchema = z
  .union([z.string(), z.number(), z.boolean()], 'must be a reason, or empty')
  .transform(String)
  .refine(
    (cell) => /\p{L}|^([-–—]*|0+([.,]0+)?)$/u.test(cell) || YES.test(cell) || TICK.test(cell),
    'could mean yes or no. Write the reason, or leave it empty',
  )
  .transform((cell) => {
    if (YES.test(cell)) return 'no reason given';
    return !TICK.test(cell) && NO.test(cell.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')) ? undefined : cell;
  });
