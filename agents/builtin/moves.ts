import { z } from 'zod';
import { jsonIn } from '../../models/ask.ts';
import { guided } from '../../models/guide.ts';
import type { Action, Observation } from '../browser/actions.ts';
import { inputSchemaOf, type Tool } from '../context/tool.ts';
import type { Decision } from '../loop.ts';
import { press } from '../computer/keys.ts';
import { describePoints, isOnGrid, pointsIn, type View } from './points.ts';

/** One of the actions that a model may choose. */
export interface MoveKind {
  name: string;
  help: string;
  needs?: ('ref' | 'text')[];
  /** The fewest and the most points that its text may hold. */
  points?: [number, number];
  /** Set where the move calls a context's tool. */
  inputFrom?: (text: string) => unknown;
}

const MOVES = {
  answer: { help: 'end the task; text is what the user asked for, or why it could not be done', needs: ['text'] },
  click: { help: 'click ref', needs: ['ref'] },
  search: { help: 'replace the contents of the field ref with text, and press Enter', needs: ['ref', 'text'] },
  type: { help: 'the same, without pressing Enter', needs: ['ref', 'text'] },
  select: { help: 'choose the option named text in the list ref', needs: ['ref', 'text'] },
  navigate: { help: 'open the URL in text', needs: ['text'] },
  scroll_down: { help: 'scroll the page, or the area around ref' },
  scroll_up: { help: 'the same, upwards' },
  read: { help: "get the page's text, also off screen; with text, from where those words appear" },
  back: { help: 'go to the previous page' },
  press: { help: 'press the key in text, such as Escape or Control+A', needs: ['text'] },
  hover: { help: 'hold the pointer over ref', needs: ['ref'] },
  switch_tab: { help: 'go to the tab whose number is in text', needs: ['text'] },
  wait: { help: 'give the page two seconds' },
} satisfies Record<string, Omit<MoveKind, 'name'>>;

export type MoveName = keyof typeof MOVES;

/** For an agent that sees the screenshot. A canvas, such as a map, has no references. */
const POINT_MOVES = {
  scroll_down: {
    help: 'scroll the page, or the area around ref or the point in text; a map zooms out',
    points: [0, 1],
  },
  scroll_up: { help: 'the same, upwards; a map zooms in', points: [0, 1] },
  click_at: { help: 'click the point in text, such as 310,240, for what has no ref', needs: ['text'], points: [1, 1] },
  drag: {
    help: 'drag from the first point in text to the last, such as 600,300 400,300, to move a map or a slider',
    needs: ['text'],
    points: [2, Infinity],
  },
} satisfies Record<string, Omit<MoveKind, 'name'>>;

type ActionName = Exclude<MoveName | keyof typeof POINT_MOVES, 'answer'>;

/** A small model can ramble until its tokens run out. `text` has no bound, as an answer must not be cut. */
const remark = guided(z.string(), { maxLength: 1000 });

/** One flat object: small models and every provider's structured output handle it better than a union. */
const anyMoveSchema = z.object({
  /** Kept as the step's thought. Anthropic may refuse a request for a field of that name. */
  explanation: remark,
  note: remark.nullable(),
  /** A move's name or a tool's. */
  action: z.string(),
  ref: z.string().nullable(),
  text: z.string().nullable(),
});
type AgentMove = z.infer<typeof anyMoveSchema>;
type ChosenMove = Omit<AgentMove, 'note'>;

/** A reply may still use the name that version 0.1.0 asked for. */
export const MOVE_ALIASES = { thought: 'explanation' };

export const ALL_MOVES = Object.keys(MOVES) as MoveName[];

/** A tool's arguments travel in the move's text: as they are if there is one piece of text, and else as JSON. */
function toolMove({ name, description, input }: Tool): MoveKind {
  const { properties } = inputSchemaOf(input);
  const [first, ...others] = Object.entries(properties);
  if (!first) return { name, help: description, inputFrom: () => ({}) };
  if (others.length === 0 && first[1].type === 'string') {
    const help = `${description}; text is the ${first[0]}`;
    return { name, help, needs: ['text'], inputFrom: (text) => ({ [first[0]]: text }) };
  }
  const help = `${description}; text is a JSON object with the fields ${JSON.stringify(properties)}`;
  return { name, help, needs: ['text'], inputFrom: jsonIn };
}

/** The named moves, and one more for each tool. */
export function movesFor(names: MoveName[], tools: readonly Tool[] = []): MoveKind[] {
  return [...names.map((name) => ({ name, ...MOVES[name] })), ...tools.map(toolMove)];
}

/** The same, for a model that can point at the screenshot. */
export function movesWithPoints(tools: readonly Tool[]): MoveKind[] {
  const moves = Object.entries<Omit<MoveKind, 'name'>>({ ...MOVES, ...POINT_MOVES });
  return [...moves.map(([name, move]) => ({ name, ...move })), ...tools.map(toolMove)];
}

export function describeMoves(moves: MoveKind[]): string {
  return moves.map(({ name, help }) => `- ${name}: ${help}`).join('\n');
}

/** Lists the references on screen and in a `read`'s result. Without the list, a small model makes one up. */
function referenceIn({ snapshot, result = '' }: Observation): z.ZodString {
  const refs = new Set((snapshot + result).match(/(?<=\[ref=)\w+(?=\])/g));
  return refs.size > 0 ? guided(z.string(), { enum: [...refs] }) : z.string();
}

/** A scroll needs no point, so other text in it is no mistake. */
function pointProblem({ name, points }: MoveKind, text: string, view: View): string | undefined {
  if (!points) return undefined;
  const [fewest, most] = points;
  const count = pointsIn(text, view).length;
  if (count > most && fewest === 0) return undefined;
  if (count >= fewest && count <= most && isOnGrid(text, view)) return undefined;
  return `"${name}" takes ${fewest > 1 ? 'two points' : 'one point'} on the screen. ${describePoints(view)}`;
}

export function moveSchema(moves: MoveKind[], observation: Observation, view?: View): z.ZodType<AgentMove> {
  return anyMoveSchema
    .extend({ action: z.enum(moves.map(({ name }) => name)), ref: referenceIn(observation).nullable() })
    .superRefine((move, context) => {
      const kind = moves.find(({ name }) => name === move.action);
      const problem = kind && view && move.text !== null && pointProblem(kind, move.text, view);
      if (problem) context.addIssue({ code: 'custom', path: ['text'], message: problem });
      for (const field of (kind?.needs ?? []).filter((name) => move[name] === null)) {
        context.addIssue({ code: 'custom', path: [field], message: `"${move.action}" needs ${field}` });
      }
    });
}

/** Keeps the last lines of one screen in sight on the next. */
const SCROLL_SHARE = 0.8;

function toAction(move: ChosenMove, { viewport }: Observation, view?: View): Action {
  const name = move.action as ActionName;
  const target = { ref: move.ref ?? '' };
  const text = move.text ?? '';
  const points = view ? pointsIn(text, view) : [];
  switch (name) {
    case 'click_at':
      return { type: 'click', target: points[0] };
    case 'drag':
      return { type: 'drag', path: points };
    case 'click':
    case 'hover':
      return { type: name, target };
    case 'search':
    case 'type':
      return { type: 'type', target, text, clear: true, submit: name === 'search' };
    case 'select':
      return { type: 'select', target, option: text };
    case 'navigate':
      return { type: 'navigate', url: text };
    case 'scroll_down':
    case 'scroll_up': {
      const dy = Math.round(viewport.height * SCROLL_SHARE) * (name === 'scroll_up' ? -1 : 1);
      const around = points.length === 1 ? points[0] : move.ref ? target : undefined;
      return { type: 'scroll', target: around, dx: 0, dy, fitsArea: true };
    }
    case 'read':
      return { type: 'read', find: text || undefined };
    case 'back':
      return { type: 'back' };
    case 'press':
      return text.trim() ? press(text) : { type: 'press', keys: text };
    case 'switch_tab':
      return { type: 'switchTab', index: Number(text) };
    case 'wait':
      return { type: 'wait', seconds: 2 };
  }
}

/** What the loop does for a move that was chosen from `moves`. */
export function decisionFor(move: ChosenMove, moves: MoveKind[], observation: Observation, view?: View): Decision {
  const { action, text, explanation: thought } = move;
  if (action === 'answer') return { answer: text ?? '' };
  const inputFrom = moves.find(({ name }) => name === action)?.inputFrom;
  if (inputFrom) return { toolCalls: [{ name: action, input: inputFrom(text ?? '') }], thought };
  return { actions: [toAction(move, observation, view)], thought };
}
