import { z } from 'zod';
import { ask } from '../../models/ask.ts';
import { text, type Message } from '../../models/model.ts';
import type { AgentContext } from '../agent.ts';
import { GROUND_RULES, taskParts } from '../prompt.ts';
import {
  ALL_MOVES,
  decisionFor,
  describeMoves,
  MOVE_ALIASES,
  moveSchema,
  movesFor,
  type MoveKind,
  type MoveName,
} from '../builtin/moves.ts';
import { toolsOf } from '../context/context.ts';
import { followPolicy } from '../loop.ts';
import { linesWith, prunedView } from './pageView.ts';
import { PlanTree } from './planTree.ts';

/** The method drops what a language model uses badly. It has no scrolling either, but our snapshot ends at the screen. */
const LEFT_OUT: MoveName[] = ['hover', 'press', 'switch_tab', 'wait'];
const MOVES = ALL_MOVES.filter((name) => !LEFT_OUT.includes(name));

function systemPrompt(moves: MoveKind[]): string {
  return `${GROUND_RULES}

Each step shows you your plans, your notes, what happened under the active plan, and the page as text. Reply with one \
JSON object:
- plan: null to carry on. {"change": "branch", "id", "text"} starts the sub-plan described in text under plan id. \
{"change": "prune", "id", "text"} gives up the active plan for the reason in text, and returns to plan id. After \
either, the steps of other plans are hidden from you.
- keep: the references of the few elements on this page that you may want to see again. The rest is forgotten.
- move.explanation: a sentence or two for the user, on what the page shows and what your action is for.
- move.note: a fact to keep under every plan, or null. Note what your answer will need.
- move.action: one of the actions below, with move.ref (an element on this page, such as e12) and move.text, or null.

Actions:
${describeMoves(moves)}`;
}

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [`${title}:\n${lines.join('\n')}`] : [];

/** AgentOccam's method: a pruned text view of the page, few actions, notes, and a tree of plans. It sees no image. */
export function run(context: AgentContext): Promise<string | undefined> {
  const { model, signal } = context;
  const moves = movesFor(MOVES, toolsOf(context));
  const task: Message = { role: 'user', parts: taskParts(context), cache: true };
  const [plans, notes] = [new PlanTree(), new Set<string>()];

  return followPolicy(context, async ({ observation, outcome, stepsLeft }) => {
    plans.record(
      outcome.map((part) => (part.type === 'text' ? part.text : '(A picture, which you cannot see.)')).join('\n'),
    );
    const { title, snapshot, result } = observation;
    const view = prunedView(snapshot);
    const state = [
      ...section('Plans', plans.describe()),
      ...section('Notes', [...notes]),
      ...section('Under the active plan', plans.activeSteps()),
      ...section(`The page, titled ${JSON.stringify(title)}`, view),
      ...section('Page text', result ? [result] : []),
      stepsLeft > 0 ? `Steps left: ${stepsLeft}. What next?` : 'No steps are left. Answer now.',
    ];
    const messages: Message[] = [task, { role: 'user', parts: [text(state.join('\n\n'))] }];
    const open = plans.openIds();
    const id = z.number().refine((given) => open.includes(given), `must be an open plan: ${open.join(', ')}`);
    const schema = z.object({
      plan: z.object({ change: z.enum(['branch', 'prune']), id, text: z.string() }).nullable(),
      keep: z.array(z.string()),
      move: moveSchema(moves, observation),
    });
    const request = { system: systemPrompt(moves), messages, schema, signal };
    const { plan, keep, move } = await ask(model, request, { aliases: MOVE_ALIASES });
    if (plan) plans[plan.change](plan.id, plan.text);
    if (move.note) notes.add(move.note);
    plans.record([...section('You kept', linesWith(view, keep)), `You said: ${move.explanation}`].join('\n'));

    // The episode keeps this reasoning, for the judge to read.
    const change = plan && `${plan.change === 'branch' ? 'New plan' : `Back to plan ${plan.id}`}: ${plan.text}`;
    const explanation = [change, move.explanation, move.note && `Note: ${move.note}`].filter(Boolean).join('\n');
    return decisionFor({ ...move, explanation }, moves, observation);
  });
}
