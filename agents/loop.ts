import { text, type Part } from '../models/model.ts';
import type { AgentContext } from './agent.ts';
import type { Action, Observation } from './browser/actions.ts';
import { toolsOf } from './context/context.ts';
import { callTool, type ToolCall, type ToolResult } from './context/tool.ts';
import { outcomeOf } from './prompt.ts';

/** The tools are called first. The actions then make one step. */
export type Decision =
  | { toolCalls?: ToolCall[]; actions?: Action[]; thought?: string }
  | { answer: string | undefined };

/** What a policy knows when it decides. */
export interface Turn {
  observation: Observation;
  /** One for each tool call of the last decision. */
  toolResults: ToolResult[];
  /** What came of the last decision, ready to show to a model. */
  outcome: Part[];
  stepsLeft: number;
}

/** Chooses what to do next. Whatever it must remember between steps lives in its closure. */
export type Policy = (turn: Turn) => Promise<Decision>;

/** The one loop behind the shipped agents. The browser ends it at the step limit; an answer costs no step. */
export async function followPolicy(context: AgentContext, policy: Policy): Promise<string | undefined> {
  const { browser, signal } = context;
  const tools = toolsOf(context);
  let observation = await browser.observe();
  let toolResults: ToolResult[] = [];
  let outcome = [text(outcomeOf(observation))];
  let stepsLeft = context.maxSteps;
  for (;;) {
    signal.throwIfAborted();
    const decision = await policy({ observation, toolResults, outcome, stepsLeft });
    if ('answer' in decision) return decision.answer;
    const { toolCalls = [], actions, thought } = decision;
    toolResults = [];
    for (const call of toolCalls) toolResults.push(await callTool({ tools, browser }, call, thought));
    const steps = toolResults.flatMap((result) => result.observation ?? []);
    if (actions) steps.push(await browser.act(actions, thought));
    observation = steps.at(-1) ?? observation;
    stepsLeft -= steps.length;
    outcome = [...toolResults.flatMap(({ parts }) => parts), ...(actions ? [text(outcomeOf(observation))] : [])];
  }
}
