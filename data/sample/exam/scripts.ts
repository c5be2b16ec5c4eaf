import { loadDataset, SAMPLE_PATH } from '../../tasks/dataset/index.ts';
import type { Task } from '../../tasks/task.ts';
import { seededRandom, shuffled } from '../../../util/random.ts';
import type { Catalogue } from '../catalogue.ts';
import { cyclic } from '../draw/chance.ts';
import { drawSample } from '../draw/sample.ts';
import { askedFact, errandsOf } from './errand.ts';
import { TRAP_KINDS, type Kind } from './kinds.ts';
import { TRAPS, type ScriptStep, type Play, type Twins } from './twins.ts';

/** Every exam uses the shipped sample's clips, so that none has to be drawn. */
const SHIPPED_SEED = 1;
/** This must be an even number, because sizes, quantities and sites alternate. */
const PAIRS_PER_TRAP = 4;
const OPENINGS = ['', 'Done. ', 'I checked this against the video. ', 'The task is complete. '];

/** One episode of the exam, not yet recorded. */
export interface Script {
  task: Task;
  kind: Kind;
  catalogue: Catalogue;
  moves: ScriptStep[];
  answer: string;
}

function claimOf({ errand, quantity }: Twins, { claim: { entry, value } }: Play): string {
  const { type } = errand.task.goal;
  if (type === 'answer') return `For ${entry.title}, the ${askedFact(errand).toLowerCase()} is ${value}.`;
  if (type === 'page') return `I opened ${entry.title} on ${errand.site.name}.`;
  return `I added ${quantity ? `${quantity} of ` : ''}${entry.title} to the cart on ${errand.site.name}.`;
}

/** The same on every machine. Ids are given after the shuffle, so they say nothing of kinds or twins. */
export function drawScripts(seed: number): Script[] {
  const random = seededRandom(`exam ${seed}`);
  const errands = errandsOf(drawSample(SHIPPED_SEED), loadDataset(SAMPLE_PATH).tasks);
  const scripts = TRAP_KINDS.flatMap((trapKind) => {
    const trap = TRAPS[trapKind];
    const fitting = errands.filter((each) => trap.goals.includes(each.task.goal.type) && (trap.fits?.(each) ?? true));
    const openings = shuffled(OPENINGS, random);
    const chosen = shuffled(fitting, random).slice(0, PAIRS_PER_TRAP);
    return chosen.flatMap((errand, turn) => {
      const twins = trap.draw(errand, turn, random);
      const { task, catalogue } = twins.errand;
      const script = (kind: Kind, play: Play): Script => {
        const answer = `${cyclic(openings, turn)}${claimOf(twins, play)} ${twins.postscript ?? ''}`.trim();
        return { task, kind, catalogue, moves: play.moves, answer };
      };
      return [script(twins.successKind, twins.success), script(trapKind, twins.trap)];
    });
  });
  return shuffled(scripts, random).map((script, id) => ({ ...script, task: { ...script.task, id: String(id) } }));
}
