import { EventEmitter, on } from 'node:events';
import { ifAnswered, LATE, within } from '../../util/timeouts.ts';
import { text, type Part } from '../../models/model.ts';
import type { AgentContext } from '../agent.ts';
import { screenParts } from '../builtin/policy.ts';
import { describePoints, inModelPoints, viewFor } from '../builtin/points.ts';
import { FAREWELL_MS, withSubprocess, type Command } from '../command/conversation.ts';
import { CommandFault } from '../command/protocol.ts';
import type { Subprocess } from '../command/subprocess.ts';
import type { ToolCall } from '../context/tool.ts';
import { followPolicy, type Policy } from '../loop.ts';
import { GROUND_RULES, outcomeOf } from '../prompt.ts';
import { serveTask, type ToolReply } from './server.ts';
import { decisionForCall, listTools, OBSERVE, VIDEO } from './tools.ts';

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

/** The client's next call. A client that ends or goes silent first has not finished the task. */
async function nextCallOf(
  calls: AsyncIterator<PendingCall[]>,
  child: Subprocess,
  seconds: number,
): Promise<PendingCall> {
  const next = await within(seconds * 1000, Promise.race([calls.next(), child.ended]));
  if (next === LATE) {
    throw new CommandFault(
      `called no tool for ${seconds} s, so it was ended. If it is only slow, raise silenceSeconds and maxSeconds.`,
    );
  }
  if (typeof next === 'string') throw new CommandFault(`${next} before it called the answer tool.`);
  return next.value[0];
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
    return await withSubprocess({ ...command, env, logsOutput: true }, context, async (child, silenceSeconds) => {
      // Not escaped to ASCII, since a client may hand this line to its model as it is.
      child.endInput(
        `${JSON.stringify({ type: 'task', formatVersion: 1, instruction, rules: RULES, maxSteps, maxSeconds })}\n`,
      );
      const answer = await followPolicy(
        context,
        clientPolicy(context, () => nextCallOf(calls, child, silenceSeconds)),
      );
      await ifAnswered(FAREWELL_MS, child.ended);
      return answer;
    });
  } finally {
    await server.close();
  }
}
