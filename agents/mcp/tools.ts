import type { Tool as McpTool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { AgentContext } from '../agent.ts';
import type { Observation } from '../browser/actions.ts';
import { decisionFor, moveSchema, movesWithPoints, type MoveKind } from '../builtin/moves.ts';
import type { View } from '../builtin/points.ts';
import { toolsOf } from '../context/context.ts';
import { inputSchemaOf, type ToolCall } from '../context/tool.ts';
import type { Decision } from '../loop.ts';

/** These two only show something, so they take no step. */
export const OBSERVE = 'observe';
export const VIDEO = 'video';

const MOVES = movesWithPoints([]);

/** A move's text is `url` for `navigate`, which is the name that clients expect. */
const textField = ({ name }: MoveKind): string => (name === 'navigate' ? 'url' : 'text');

/** The arguments of one of the built-in agent's moves: those that it needs, and those that its help mentions. */
function inputOf(move: MoveKind): z.ZodType<Record<string, string | undefined>> {
  const fields = (['ref', 'text'] as const).flatMap((field): [string, z.ZodType<string | undefined>][] => {
    const name = field === 'text' ? textField(move) : field;
    // A tab's number or a quantity may well come as a number.
    const value = z.preprocess((given) => (typeof given === 'number' ? String(given) : given), z.string());
    if (move.needs?.includes(field)) return [[name, value] as const];
    return new RegExp(`\\b${field}\\b`).test(helpOf(move)) && !move.needs ? [[name, value.optional()] as const] : [];
  });
  return z.strictObject(Object.fromEntries(fields));
}

/** In the built-in agent's list a move may be "the same" as the one before it. A client may show each tool alone. */
function helpOf(move: MoveKind): string {
  const before = MOVES[MOVES.indexOf(move) - 1];
  const help = move.help.replace(/^the same/, `the same as ${before?.name} (${before?.help})`);
  return textField(move) === 'text' ? help : help.replace(/\btext\b/, textField(move));
}

export function listTools(context: AgentContext): McpTool[] {
  const tool = (name: string, description: string, input: z.ZodType = z.object({})): McpTool => ({
    name,
    description,
    inputSchema: inputSchemaOf({ input }),
  });
  return [
    tool(OBSERVE, 'get a screenshot and the elements on screen, with their references; it takes no step'),
    ...(context.video ? [tool(VIDEO, "see the user's video; it takes no step")] : []),
    ...MOVES.map((move) => tool(move.name, helpOf(move), inputOf(move))),
    ...toolsOf(context).map(({ name, description, input }) => tool(name, description, input)),
  ];
}

/** What the loop does for a client's call, or what is wrong with it. The loop checks calls to other tools itself. */
export function decisionForCall(call: ToolCall, observation: Observation, view: View): Decision | { problem: string } {
  const kind = MOVES.find(({ name }) => name === call.name);
  if (!kind) return { toolCalls: [call] };
  const { data: move, error } = inputOf(kind)
    .transform((input): unknown => ({
      action: kind.name,
      explanation: '',
      note: null,
      ref: input.ref ?? null,
      text: input[textField(kind)] ?? null,
    }))
    .pipe(moveSchema(MOVES, observation, view))
    .safeParse(call.input);
  return move
    ? decisionFor(move, MOVES, observation, view)
    : { problem: `Bad arguments for ${kind.name}. ${z.prettifyError(error)}` };
}
