import { distance } from 'fastest-levenshtein';

const PREFIXES = ['EGO2WEB', 'PERSONA2WEB'];

const sorted = (text: string): string => Array.from(text).sort().join('');

/** How many typing mistakes turn one word into the other. Letters or words in the wrong order count as one. */
function typosBetween(typed: string, known: string): number {
  return typed !== known && sorted(typed) === sorted(known) ? 1 : distance(typed, known);
}

/** The part after the prefix, in capitals and without underscores. Gives nothing if the prefix is not close to ours. */
function afterPrefix(name: string): string | undefined {
  const upper = name.toUpperCase();
  const [first = ''] = upper.split('_');
  const prefix =
    PREFIXES.find((each) => upper.startsWith(each)) ??
    (PREFIXES.some((each) => typosBetween(first, each) <= 1) && first);
  return prefix ? upper.slice(prefix.length).replace(/[_-]/g, '') : undefined;
}

/** The known variable that `name` was probably meant to be. A name that is close to none may be the user's own. */
export function intendedVariable(name: string, known: readonly string[]): string | undefined {
  const typed = known.includes(name) ? undefined : afterPrefix(name);
  if (!typed) return undefined;
  const [nearest] = known
    .map((variable) => {
      const rest = afterPrefix(variable) ?? '';
      return { variable, typos: typosBetween(typed, rest), allowed: rest.length > 6 ? 2 : 1 };
    })
    .filter(({ typos, allowed }) => typos <= allowed)
    .sort((a, b) => a.typos - b.typos || distance(name, a.variable) - distance(name, b.variable));
  return nearest?.variable;
}
