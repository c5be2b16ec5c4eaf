import { type Random, shuffled } from '../../../util/random.ts';
import type { Span } from '../../tasks/task.ts';
import type { Thing } from '../catalogue.ts';
import { between, cyclic } from './chance.ts';
import type { Family } from './entries.ts';

export const CLIP_SECONDS = 12;
const FIRST_REACH = 0.6;
const PICK_SECONDS = 3.7;

/** What happens in one clip: four look-alikes stand on a table, and a hand picks up three of them in turn. */
export interface Scene {
  /** From left to right. */
  things: Thing[];
  /** In order. Each span runs from reaching for the thing to letting go of it. */
  picks: (Span & { thing: Thing })[];
  /** From 0 to 1: chooses the room, the sleeve and the sway of the head. */
  look: number;
}

/** Two names in two variants, so that neither line of a label is enough. Every thing is as likely as any other. */
export function drawScene({ rows, theme }: Family, random: Random): Scene {
  const [row, column] = [between(0, rows.length - 1, random), between(0, theme.variants.length - 1, random)];
  const chosen = [row, row + 1].flatMap((r) => [column, column + 1].map((c) => cyclic(cyclic(rows, r), c)));
  const picks = shuffled(chosen, random)
    .slice(0, 3)
    .map((thing, turn) => {
      const start = FIRST_REACH + turn * PICK_SECONDS;
      return { thing, start, end: start + PICK_SECONDS };
    });
  return { things: shuffled(chosen, random), picks, look: random() };
}
