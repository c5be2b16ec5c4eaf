import type { Span } from '../../tasks/task.ts';
import type { Thing } from '../catalogue.ts';
import { cyclic, firstWhere } from '../draw/chance.ts';
import { entryFor } from '../draw/entries.ts';
import { CLIP_SECONDS, type Scene } from '../draw/scene.ts';
import { askingFor, inSize, lookAlike, SIZES, withSizes, type Errand } from './errand.ts';
import type { SuccessKind, TrapKind } from './kinds.ts';

/** One video, and the errand with the goal that this video gives it. */
export interface Version {
  errand: Errand;
  scene: Scene;
  clue: Span;
}

/**
 * Makes two videos for one instruction. The episode that is right for one is wrong for the other, so each episode is
 * judged with both, and neither its steps nor its video alone tells the truth.
 */
interface Contrast {
  kinds: [SuccessKind, TrapKind];
  fits?(errand: Errand): boolean;
  draw(errand: Errand): Version[];
}

/** Long enough to be in one of eight frames of a short clue, and in a clip that is sampled once a second. */
const BRIEF_SECONDS = 1.2;
const SHORT_CLUE_SECONDS = 5;

const clueOf = ({ task }: Errand): Span => cyclic(task.video?.clues ?? [], 0);

/** Which pick-up the errand means, or -1 if it means the thing that is never touched. */
export const turnOf = ({ clip, target }: Errand): number =>
  clip.scene.picks.findIndex(({ thing }) => thing === target.thing);

function withThings(scene: Scene, change: (thing: Thing) => Thing): Scene {
  const changed = new Map(scene.things.map((thing) => [thing, change(thing)]));
  const picks = scene.picks.map((pick) => ({ ...pick, thing: changed.get(pick.thing) ?? pick.thing }));
  return { ...scene, things: [...changed.values()], picks };
}

function withPicks(scene: Scene, a: Thing, b: Thing): Scene {
  const swapped = (thing: Thing): Thing => (thing === a ? b : thing === b ? a : thing);
  return { ...scene, picks: scene.picks.map((pick) => ({ ...pick, thing: swapped(pick.thing) })) };
}

/** The version in which the errand's instruction refers to `thing`. */
function versionFor(errand: Errand, thing: Thing, scene: Scene, clue = clueOf(errand)): Version {
  const { task, site, clip } = errand;
  return { errand: askingFor(errand, task.instruction, site, entryFor(thing, site, clip.theme)), scene, clue };
}

export const CONTRASTS: Contrast[] = [
  {
    kinds: ['same-thing', 'look-alike'],
    draw(errand) {
      const { clip, target } = errand;
      const showing = (shown: Thing): Scene => withThings(clip.scene, (each) => (each === target.thing ? shown : each));
      return [target.thing, lookAlike(errand).thing].map((thing) => versionFor(errand, thing, showing(thing)));
    },
  },
  {
    kinds: ['right-order', 'wrong-order'],
    draw(errand) {
      const { clip, target } = errand;
      // The middle pick-up stays unless it is the one meant, since an instruction may count from it.
      const other = cyclic(clip.scene.picks, turnOf(errand) === 0 ? -1 : 0).thing;
      // The judge gets the whole clip, so that both things are picked up in it and only their order decides.
      const whole = { start: 0, end: CLIP_SECONDS };
      return [target.thing, other].map((thing) =>
        versionFor(errand, thing, withPicks(clip.scene, target.thing, thing), whole),
      );
    },
  },
  {
    kinds: ['right-small-print', 'wrong-small-print'],
    fits: ({ task }) => task.goal.type === 'cart',
    draw(errand) {
      const { clip, target, task } = errand;
      const [sized, instruction] = [
        withSizes(errand),
        task.instruction.replace(' to the', ', in the same size, to the'),
      ];
      return SIZES.map((grams) => {
        const weightOf = (thing: Thing): number =>
          thing === target.thing ? grams : cyclic(SIZES, clip.scene.things.indexOf(thing));
        const scene = withThings(clip.scene, (thing) => ({ ...thing, smallPrint: `Net weight ${weightOf(thing)} g` }));
        return {
          errand: askingFor(sized, instruction, sized.site, inSize(target, grams)),
          scene,
          clue: clueOf(errand),
        };
      });
    },
  },
  {
    kinds: ['right-brief-moment', 'wrong-brief-moment'],
    fits: (errand) => clueOf(errand).end - clueOf(errand).start <= SHORT_CLUE_SECONDS,
    draw(errand) {
      const { clip, target } = errand;
      const picks = clip.scene.picks.map((pick) =>
        pick.thing === target.thing ? { ...pick, start: pick.start + 1, end: pick.start + 1 + BRIEF_SECONDS } : pick,
      );
      const untouched = firstWhere(clip.scene.things, (thing) => picks.every((pick) => pick.thing !== thing));
      return [target.thing, untouched].map((thing) =>
        versionFor(errand, thing, withPicks({ ...clip.scene, picks }, target.thing, thing)),
      );
    },
  },
];
