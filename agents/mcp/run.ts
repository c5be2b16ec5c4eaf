import { EventEmitter, on } from 'node:events';
import { ifAnswered } from '../../util/timeouts.ts';
import { text, type Part } from '../../models/model.ts';
import type { AgentContext } from '../agent.ts';
import { screenParts } from '../builtin/policy.ts';
import { describePoints, inModelPoints, viewFor, type View } from '../builtin/points.ts';
import { EXIT_GRACE_MS, withSubprocess, type Command } from '../command/conversation.ts';
import { CommandFault } from '../command/protocol.ts';
import { type ToolCall, inputSchemaOf } from '../context/tool.ts';
import { followPolicy, type Policy, type Decision } from '../loop.ts';
import { GROUND_RULES, outcomeOf } from '../prompt.ts';
import { serveTask, type ToolReply } from './server.ts';
import type { Tool as McpTool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Observation } from '../browser/actions.ts';
import { decisionFor, moveSchema, movesWithPoints, type MoveKind } from '../builtin/moves.ts';
import { toolsOf } from '../context/context.ts';

/** These two only show something, so they take no step. */
const OBSERVE = 'observe';
const VIDEO = 'video';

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

function listTools(context: AgentContext): McpTool[] {
  const tool = (name: string, description: string, input: z.ZodType = z.object({})): McpTool => ({
    name,
    description,
    inputSchema: inputSchemaOf(input),
  });
  return [
    tool(OBSERVE, 'get a screenshot and the elements on screen, with their references; it takes no step'),
    ...(context.video ? [tool(VIDEO, "see the user's video; it takes no step")] : []),
    ...MOVES.map((move) => tool(move.name, helpOf(move), inputOf(move))),
    ...toolsOf(context).map(({ name, description, input }) => tool(name, description, input)),
  ];
}

/** What the loop does for a client's call, or what is wrong with it. The loop checks calls to other tools itself. */
function decisionForCall(call: ToolCall, observation: Observation, view: View): Decision | { problem: string } {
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

const RULES = `${GROUND_RULES}
- Use only the tools of the ego2web MCP server. Start with ${VIDEO}, if it is offered, and ${OBSERVE}.
- End by calling answer, also if you could not finish. Nothing else that you write is read.`;

interface PendingCall extends ToolCall {
  reply(reply: ToolReply): void;
}

/** Decides by the client's calls, one at a time, and replies to each once the loop has carried it out. */
function clientPolicy(context: AgentContext, nextCall: () => Promise<PendingCall>): Policy {
  let pending: PendingCall | undefined;
  return async ({ observation: latest, toolResults: [toolResult], stepsLeft }) => {
    let observation = latest;
    let view = await viewFor(context.model.id, observation);
    const screen = (): Part[] => [...screenParts(observation, view, stepsLeft), text(describePoints(view))];
    const parts = toolResult
      ? [...toolResult.parts, text(`Steps left: ${stepsLeft}.`)]
      : [text(inModelPoints(outcomeOf(observation), view)), ...screen()];
    pending?.reply({ parts, isError: (toolResult ?? observation).error !== undefined });

    for (;;) {
      const call = (pending = await nextCall());
      if (call.name === OBSERVE) {
        observation = await context.browser.observe();
        view = await viewFor(context.model.id, observation);
        call.reply({ parts: [text([...observation.notices, `Now at ${observation.url}`].join('\n')), ...screen()] });
      } else if (call.name === VIDEO && context.video) {
        call.reply({ parts: context.video.parts });
      } else {
        const decision = decisionForCall(call, observation, view);
        if ('problem' in decision) call.reply({ parts: [text(decision.problem)], isError: true });
        else if (!('answer' in decision)) return { ...decision, thought: undefined };
        else {
          call.reply({ parts: [text('The answer is recorded, and the task is over.')] });
          return decision;
        }
      }
    }
  };
}

/** Serves one task to an MCP client. Neither the server nor the client outlives it. */
export async function runClient(command: Command, context: AgentContext): Promise<string | undefined> {
  const { instruction, maxSteps, maxSeconds } = context;
  const arrivals = new EventEmitter();
  const calls = on(arrivals, 'call') as AsyncIterator<PendingCall[]>;
  const server = await serveTask({
    instructions: `${RULES}\n\nThe task: ${instruction}`,
    tools: listTools(context),
    call: (call) => new Promise((reply) => arrivals.emit('call', { ...call, reply })),
  });
  const env = { EGO2WEB_MCP_URL: server.url };
  try {
    return await withSubprocess({ ...command, env, logsOutput: true }, context, async (child, unlessSilent) => {
      // Not escaped to ASCII, since a client may hand this line to its model as it is.
      child.endInput(
        `${JSON.stringify({ type: 'task', formatVersion: 1, instruction, rules: RULES, maxSteps, maxSeconds })}\n`,
      );
      const nextCall = async (): Promise<PendingCall> => {
        const next = await unlessSilent(Promise.race([calls.next(), child.ended]), 'called no tool');
        if (typeof next === 'string') throw new CommandFault(`${next} before it called the answer tool.`);
        return next.value[0];
      };
      const answer = await followPolicy(context, clientPolicy(context, nextCall));
      await ifAnswered(EXIT_GRACE_MS, child.ended);
      return answer;
    });
  } finally {
    await server.close();
  }
}
