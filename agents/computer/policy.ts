import { FatalModelError, UnreadableReplyError } from '../../models/errors.ts';
import type { ModelReply } from '../../models/model.ts';
import type { AgentContext } from '../agent.ts';
import { GROUND_RULES, outcomeOf, taskParts } from '../briefing.ts';
import type { Decision, Policy } from '../loop.ts';
import { Batch } from './batch.ts';
import { Conversation } from './conversation.ts';
import { screenOf, type Screen } from './screen.ts';
import type { ComputerTool } from './tool.ts';

const SYSTEM = `${GROUND_RULES}

The screen shows only the page: there is no desktop, address bar or tab strip. Open an address with the navigate tool.
Each of your turns is one step and is answered with a new screenshot, so you need not ask for one.
When you are done, call no tool, and reply with your final answer to the user.`;

/** Replies in a row that may come to nothing before the attempt ends. */
const TRIES = 3;

function requireFit({ model, video }: AgentContext, { provider, refusesFrames }: ComputerTool): void {
  if (refusesFrames && video?.perception === 'keyframes') {
    throw new FatalModelError(`${model.id} takes no keyframes beside its computer tool. Use captions.`);
  }
  if (!model.id.startsWith(`${provider}/`)) {
    throw new FatalModelError(
      `This agent uses a tool that only ${provider}/ models have, but its model is ${model.id}.`,
    );
  }
}

/** Lets a model drive the browser through its provider's own computer tool. */
export function computerPolicy(context: AgentContext, tool: ComputerTool): Policy {
  requireFit(context, tool);
  const { model, browser, signal } = context;
  const conversation = new Conversation(taskParts(context));
  /** The calls that still await their results. */
  let batch: Batch | undefined;

  /** Gives nothing for a reply that neither acts nor answers. */
  async function decide({ stop, text, native = [] }: ModelReply, screen: Screen): Promise<Decision | undefined> {
    batch = undefined;
    // A reply that was cut off can hold half a call, so it stays out of the conversation.
    if (stop !== 'complete') return undefined;
    const [calls, words] = [tool.callsIn(native), text.trim()];
    if (calls.length === 0) return words ? { answer: words } : undefined;
    const confirmation = calls.find((call) => call.confirmation !== undefined)?.confirmation;
    if (confirmation !== undefined) {
      await browser.record('Stopped, because the provider wants a person to confirm the next action', confirmation);
      return { answer: undefined };
    }
    conversation.echo(native, words);
    batch = new Batch(calls, screen);
    const thought = words || calls.flatMap(({ intent }) => intent ?? []).join(' ');
    return batch.isUsable ? { actions: batch.actions, thought: thought || undefined } : undefined;
  }

  return async (observation) => {
    const screen = await screenOf(observation);
    const show = (report: string): void =>
      conversation.show(screen, report, batch?.results(observation, screen, report));
    show(outcomeOf(observation));
    for (let tries = 1; ; tries++) {
      const messages = [...conversation.messages];
      const reply = await model.generate({ system: SYSTEM, messages, tools: tool.definitions, signal });
      const decision = await decide(reply, screen);
      if (decision) return decision;
      const problem = batch?.problem ?? `The reply was ${reply.stop === 'complete' ? 'empty' : reply.stop}.`;
      if (tries === TRIES) {
        throw new UnreadableReplyError(`${model.id} gave no usable action in ${TRIES} tries. ${problem}`, reply.text);
      }
      show(`Nothing was done. ${problem}`);
    }
  };
}
