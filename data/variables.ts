import { distance } from 'fastest-levenshtein';

const PREFIXES = ['EGO2WEB', 'PERSONA2WEB'];

const sorted = (text: string): string => Array.from(text).sort().join('');

/** How many slips turn one word into the other. Letters or words in the wrong order are one slip. */
function slipsBetween(typed: string, known: string): number {
  return typed !== known && sorted(typed) === sorted(known) ? 1 : distance(typed, known);
}

/** The name in capitals without underscores, after its prefix. Nothing, if the prefix is not nearly one of ours. */
function afterPrefix(name: string): string | undefined {
  const upper = name.toUpperCase();
  const [first = ''] = upper.split('_');
  const prefix =
    PREFIXES.find((each) => upper.startsWith(each)) ??
    (PREFIXES.some((each) => slipsBetween(first, each) <= 1) && first);
  return prefix ? upper.slice(prefix.length).replace(/[_-]/g, '') : undefined;
}

/** The known variable that `name` was probably meant to be. A name that is close to none may be the user's own. */
export function intendedVariable(name: string, known: readonly string[]): string | undefined {
  const typed = known.includes(name) ? undefined : afterPrefix(name);
  if (!typed) return undefined;
  const [nearest] = known
    .map((variable) => {
      const rest = afterPrefix(variable) ?? '';
      return { variable, slips: slipsBetween(typed, rest), allowed: rest.length > 6 ? 2 : 1 };
    })
    .filter(({ slips, allowed }) => slips <= allowed)
    .sort((a, b) => a.slips - b.slips || distance(name, a.variable) - distance(name, b.variable));
  return nearest?.variable;
}
