import { COLOURS } from '../../data/sample/draw/themes.ts';
import type { Script } from '../../data/sample/exam/scripts.ts';

/** How far from a half the chance is that a success has a larger value than a trap: 0 if it predicts nothing. */
export function separation(rows: { value: number; truth: boolean }[]) {
  const [successes, traps] = [rows.filter(({ truth }) => truth), rows.filter(({ truth }) => !truth)];
  let lead = 0;
  for (const success of successes) for (const trap of traps) lead += Math.sign(success.value - trap.value);
  return Math.abs(lead / (2 * successes.length * traps.length));
}

/** What someone who watches a drawn scene would say that the instruction means. */
export function meantIn({ task: { instruction }, scene }: Script) {
  const picked = scene!.picks.map(({ thing }) => thing);
  const [, word, colour] = /pick up (first|second|last|right after the (\w+) one)/.exec(instruction)!;
  const after = picked.findIndex((thing) => thing.colour === COLOURS[colour as keyof typeof COLOURS]) + 1;
  const { name, variant, smallPrint } = picked[{ first: 0, second: 1, last: 2 }[word!] ?? after]!;
  return `${name} ${variant}${smallPrint ? `, ${smallPrint.replace('Net weight ', '')}` : ''}`;
}
