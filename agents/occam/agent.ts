import { z } from 'zod';
import { ask } from '../../models/ask.ts';
import { text, type Message } from '../../models/model.ts';
import type { Agent, AgentContext } from '../agent.ts';
import { GROUND_RULES, taskParts } from '../prompt.ts';
import type { Observation } from '../browser/actions.ts';
import { ALL_MOVES, decisionFor, describeMoves, MOVE_ALIASES, moveSchema, movesFor } from '../builtin/moves.ts';
import type { AgentMove, MoveKind, MoveName } from '../builtin/moves.ts';
import { toolsOf } from '../context/context.ts';
import { followPolicy, type Policy } from '../loop.ts';
import { linesWith, prunedView } from './pageView.ts';
import { PlanTree } from './planTree.ts';

/** The method drops what a language model uses badly. It has no scrolling either, but our snapshot ends at the screen. */
const LEFT_OUT: MoveName[] = ['hover', 'press', 'switch_tab', 'wait'];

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

interface OccamReply {
  plan: { change: 'branch' | 'prune'; id: number; text: string } | null;
  keep: string[];
  move: AgentMove;
}

function replySchema(moves: MoveKind[], plans: PlanTree, observation: Observation): z.ZodType<OccamReply> {
  const open = plans.openIds();
  const id = z.number().refine((given) => open.includes(given), `must be an open plan: ${open.join(', ')}`);
  return z.object({
    plan: z.object({ change: z.enum(['branch', 'prune']), id, text: z.string() }).nullable(),
    keep: z.array(z.string()),
    move: moveSchema(moves, observation),
  });
}

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [`${title}:\n${lines.join('\n')}`] : [];

/** The reasoning that the episode keeps, for the judge to read. */
function thoughtOf({ plan, move }: OccamReply): string {
  const change = plan && `${plan.change === 'branch' ? 'New plan' : `Back to plan ${plan.id}`}: ${plan.text}`;
  return [change, move.explanation, move.note && `Note: ${move.note}`].filter(Boolean).join('\n');
}

function occamPolicy(context: AgentContext): Policy {
  const { model, signal } = context;
  const moves = movesFor(
    ALL_MOVES.filter((name) => !LEFT_OUT.includes(name)),
    toolsOf(context),
  );
  const task: Message = { role: 'user', parts: taskParts(context), cache: true };
  const [plans, notes] = [new PlanTree(), new Set<string>()];

  async function decide(observation: Observation, stepsLeft: number): Promise<OccamReply> {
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
    const request = { system: systemPrompt(moves), messages, schema: replySchema(moves, plans, observation), signal };
    const reply = await ask(model, request, { aliases: MOVE_ALIASES });
    if (reply.plan) plans[reply.plan.change](reply.plan.id, reply.plan.text);
    if (reply.move.note) notes.add(reply.move.note);
    plans.record(
      [...section('You kept', linesWith(view, reply.keep)), `You said: ${reply.move.explanation}`].join('\n'),
    );
    return reply;
  }

  return async ({ observation, outcome, stepsLeft }) => {
    plans.record(
      outcome.map((part) => (part.type === 'text' ? part.text : '(A picture, which you cannot see.)')).join('\n'),
    );
    const reply = await decide(observation, stepsLeft);
    return decisionFor({ ...reply.move, explanation: thoughtOf(reply) }, moves, observation);
  };
}

/** AgentOccam's method: a pruned text view of the page, few actions, notes, and a tree of plans. It sees no image. */
export const run: Agent['run'] = (context) => followPolicy(context, occamPolicy(context));
