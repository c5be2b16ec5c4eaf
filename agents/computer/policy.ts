import { nextOutputLimit, unreadableKind, whyIncomplete } from '../../models/ask.ts';
import { FatalModelError, UnreadableReplyError } from '../../models/errors.ts';
import type { ModelReply } from '../../models/model.ts';
import type { AgentContext } from '../agent.ts';
import { GROUND_RULES, outcomeOf, taskParts } from '../prompt.ts';
import { toolsOf } from '../context/context.ts';
import { inputSchemaOf, type Tool, type ToolResult } from '../context/tool.ts';
import { followPolicy, type Decision, type Turn } from '../loop.ts';
import { Conversation } from './conversation.ts';
import { screenOf, type Screen } from './screen.ts';
import type { ComputerTool, CallOutcome, ProviderCall, ProviderResult } from './tool.ts';
import { ConfirmationNeededError } from '../episode.ts';
import { z } from 'zod';
import { messageOf } from '../../util/errors.ts';
import type { Action } from '../browser/actions.ts';

const SYSTEM = `${GROUND_RULES}

The screen shows only the page: there is no desktop, address bar or tab strip. Open an address with the navigate tool.
Each of your turns is one step and is answered with a new screenshot, so you need not ask for one.
When you are done, call no tool, and reply with your final answer to the user.`;

/** How many replies in a row may hold no usable action before the attempt ends. */
const TRIES = 3;

type Status = Pick<CallOutcome, 'status' | 'message' | 'images'>;

function statusOfTool({ parts, error }: ToolResult): Status {
  const words = parts.flatMap((part) => (part.type === 'text' ? part.text : []));
  const images = parts.filter((part) => part.type === 'image');
  return { status: error === undefined ? 'done' : 'failed', message: words.join('\n') || 'Done.', images };
}

/** The calls of one reply. Those to the browser make one step, and run in order up to the first that fails. */
class Batch {
  readonly actions: Action[] = [];
  /** The calls to a context's tools. */
  readonly toolCalls: ProviderCall[];
  readonly #calls: ProviderCall[];
  readonly #browserCalls: ProviderCall[];
  /** For each usable call to the browser, how many actions have run once it is done. */
  readonly #ends: number[] = [];
  /** Why the call after those cannot be carried out. */
  readonly problem?: string;

  constructor(calls: ProviderCall[], screen: Screen, tools: Tool[]) {
    this.#calls = calls;
    this.toolCalls = calls.filter((call) => tools.some(({ name }) => name === call.name));
    this.#browserCalls = calls.filter((call) => !this.toolCalls.includes(call));
    try {
      for (const call of this.#browserCalls) this.#ends.push(this.actions.push(...call.actions(screen)));
    } catch (error) {
      this.problem = error instanceof z.ZodError ? `Bad arguments. ${z.prettifyError(error)}` : messageOf(error);
    }
  }

  get usesBrowser(): boolean {
    return this.#ends.length > 0;
  }

  /** A result for every call, as providers require. */
  results({ observation, toolResults }: Turn, screen: Screen, report: string): ProviderResult[] {
    const { error, completed, url } = observation;
    const failedInBrowser = this.actions.length > 0 && error !== undefined;
    const done = this.#ends.filter((end) => !failedInBrowser || end <= completed).length;
    const statusOf = (call: ProviderCall): Status => {
      const toolResult = toolResults[this.toolCalls.indexOf(call)];
      if (toolResult) return statusOfTool(toolResult);
      const index = this.#browserCalls.indexOf(call);
      if (index < done) return { status: 'done', message: 'Done.', images: [] };
      if (index > done)
        return { status: 'skipped', message: 'Not done, because an earlier action failed.', images: [] };
      return { status: 'failed', message: (failedInBrowser ? error : this.problem) ?? 'Failed.', images: [] };
    };
    return this.#calls.map((call) =>
      call.result({ ...statusOf(call), screen, url, report, isLast: call === this.#calls.at(-1) }),
    );
  }
}

function requireFit({ model, video }: AgentContext, { provider, refusesFrames }: ComputerTool): void {
  if (refusesFrames && (video?.perception === 'keyframes' || video?.frames)) {
    throw new FatalModelError(`${model.id} takes no keyframes beside its computer tool. Use captions.`);
  }
  if (!model.id.startsWith(`${provider}/`)) {
    throw new FatalModelError(
      `This agent uses a tool that only ${provider}/ models have, but its model is ${model.id}.`,
    );
  }
}

/** Lets a model drive the browser through its provider's own computer tool. */
export function run(context: AgentContext, tool: ComputerTool): Promise<string | undefined> {
  requireFit(context, tool);
  const { model, browser, signal } = context;
  const conversation = new Conversation(taskParts(context));
  const tools = toolsOf(context);
  const definitions = tool.definitions(
    tools.map((each) => ({ name: each.name, description: each.description, schema: inputSchemaOf(each.input) })),
    context,
  );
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
      throw new ConfirmationNeededError(`The provider wants a person to confirm the next action: ${confirmation}`);
    }
    conversation.echo(native, words);
    batch = new Batch(calls, screen, tools);
    const thought = words || calls.flatMap(({ intent }) => intent ?? []).join(' ');
    const { toolCalls, usesBrowser, actions } = batch;
    if (!usesBrowser && toolCalls.length === 0) return undefined;
    return { toolCalls, actions: usesBrowser ? actions : undefined, thought: thought || undefined };
  }

  return followPolicy(context, async (turn) => {
    const { observation, toolResults } = turn;
    const screen = await screenOf(observation);
    const show = (report: string): void => conversation.show(screen, report, batch?.results(turn, screen, report));
    conversation.noteToolResults(toolResults.flatMap(({ parts }) => parts));
    show(batch?.usesBrowser === false ? 'The page was not touched.' : outcomeOf(observation));
    let maxOutputTokens: number | undefined;
    for (let tries = 1; ; tries++) {
      const messages = [...conversation.messages];
      const reply = await model.generate({ system: SYSTEM, messages, tools: definitions, maxOutputTokens, signal });
      const decision = await decide(reply, screen);
      if (decision) return decision;
      const problem =
        batch?.problem ??
        (reply.stop === 'complete' ? 'The reply was empty.' : `The reply was not whole. ${whyIncomplete(reply)}`);
      if (tries === TRIES) {
        const message = `${model.id} gave no usable action in ${TRIES} tries. ${problem}`;
        throw new UnreadableReplyError(message, reply.text, unreadableKind(reply));
      }
      maxOutputTokens = nextOutputLimit(model, reply, maxOutputTokens);
      show(`Nothing was done. ${problem}`);
    }
  });
}
