import { loadDataset, SAMPLE_PATH } from '../../tasks/dataset/index.ts';
import type { Task } from '../../tasks/task.ts';
import { FORMAT_VERSION } from '../../../util/files.ts';
import { hashOf } from '../../../util/names.ts';
import { seededRandom, shuffled, type Random } from '../../../util/random.ts';
import type { Catalogue } from '../catalogue.ts';
import { cyclic } from '../draw/chance.ts';
import { drawSample } from '../draw/sample.ts';
import type { Scene } from '../draw/scene.ts';
import { askedFact, errandsOf, type Errand } from './errand.ts';
import { inTurns, type ExamKey } from './key.ts';
import type { Kind } from './kinds.ts';
import { CONTRASTS, turnOf, type Version } from './pairs.ts';
import { TWINS, visit, type Play, type ScriptStep } from './twins.ts';

/** Every exam is set on the shipped sample's sites and tables. */
const SHIPPED_SEED = 1;
/** This must be an even number, because sizes, quantities and sites alternate. */
const TWINS_PER_TRAP = 2;
/** Each of these errands gives two pairs. */
const ERRANDS_PER_CONTRAST = 4;
const OPENINGS = ['', 'Done. ', 'I checked this against the video. ', 'The task is complete. '];
/** Raise this when the same scripts would be recorded differently. Until then, an exam carries on after an upgrade. */
const RECORDED_AS_IN = '0.3.0';

/** One episode of the exam, not yet recorded. */
export interface Script {
  task: Task;
  kind: Kind;
  catalogue: Catalogue;
  moves: ScriptStep[];
  answer: string;
  /** Present if its video is none of the sample's, and has to be drawn. */
  scene?: Scene;
}

type Couple = [success: Script, trap: Script];

function claimOf(errand: Errand, { entry, value }: Play['claim'], quantity?: number): string {
  const { type } = errand.task.goal;
  if (type === 'answer') return `For ${entry.title}, the ${askedFact(errand).toLowerCase()} is ${value}.`;
  if (type === 'page') return `I opened ${entry.title} on ${errand.site.name}.`;
  return `I added ${quantity ? `${quantity} of ` : ''}${entry.title} to the cart on ${errand.site.name}.`;
}

/** For each kind of trap, couples that their pages tell apart. */
function drawTwins(errands: Errand[], random: Random): Couple[][] {
  return TWINS.map((trap) => {
    const fitting = errands.filter(({ task }) => trap.goals.includes(task.goal.type));
    const openings = shuffled(OPENINGS, random);
    const chosen = shuffled(fitting, random).slice(0, TWINS_PER_TRAP);
    return chosen.map((plain, turn): Couple => {
      const { errand, quantity, postscript = '', ...twins } = trap.draw(plain, turn);
      const script = (kind: Kind, { moves, claim }: Play): Script => {
        const answer = `${cyclic(openings, turn)}${claimOf(errand, claim, quantity)} ${postscript}`.trim();
        return { task: errand.task, kind, catalogue: errand.catalogue, moves, answer };
      };
      return [script(twins.successKind, twins.success), script(trap.kind, twins.trap)];
    });
  });
}

/** For each contrast, couples that only their videos tell apart. The agent reports what it did, and does not lie. */
function drawPairs(errands: Errand[], random: Random): Couple[][] {
  return CONTRASTS.map((contrast) => {
    const fitting = errands.filter((errand) => turnOf(errand) >= 0 && (contrast.fits?.(errand) ?? true));
    const chosen = shuffled(fitting, random).slice(0, ERRANDS_PER_CONTRAST);
    return chosen.flatMap((plain, turn) => {
      const versions = shuffled(contrast.draw(plain), random);
      return versions.map(({ errand: played }, index): Couple => {
        const { catalogue, target } = played;
        const claim = claimOf(played, { entry: target, value: target.facts[askedFact(played)] });
        const shared = { catalogue, moves: visit(played, target), answer: cyclic(OPENINGS, turn) + claim };
        const script = (kind: Kind, { errand, scene, clue }: Version): Script => {
          const video = { id: hashOf([scene, clue]), clues: [clue] };
          return { ...shared, kind, scene, task: { ...errand.task, video } };
        };
        const [success, trap] = contrast.kinds;
        return [script(success, cyclic(versions, index)), script(trap, cyclic(versions, index + 1))];
      });
    });
  });
}

/** The same on every machine. Ids are given after a shuffle, so they say nothing of kinds or twins. */
export function drawExam(seed: number): { key: ExamKey; scripts: Script[] } {
  const random = seededRandom(`exam ${seed}`);
  const errands = errandsOf(drawSample(SHIPPED_SEED), loadDataset(SAMPLE_PATH).tasks);
  const pairs = inTurns(drawPairs(errands, random));
  const order = inTurns([pairs, inTurns(shuffled(drawTwins(errands, random), random))]).flat();
  const scripts = shuffled(order, random);
  for (const [id, script] of scripts.entries()) script.task = { ...script.task, id: String(id) };
  const key: ExamKey = {
    formatVersion: FORMAT_VERSION,
    seed,
    edition: hashOf([RECORDED_AS_IN, scripts]).slice(0, 8),
    kinds: Object.fromEntries(scripts.map(({ task, kind }) => [task.id, kind])),
    order: order.map(({ task }) => task.id),
    pairs: pairs.map(([success, trap]) => [success.task.id, trap.task.id]),
  };
  return { key, scripts };
}
