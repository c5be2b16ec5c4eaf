import type { AgentContext } from './agent.ts';
import type { Action, Observation } from './browser/actions.ts';

export type Decision = { actions: Action[]; thought?: string } | { answer: string | undefined };

/** Chooses what to do next. Whatever it must remember between steps lives in its closure. */
export type Policy = (observation: Observation) => Promise<Decision>;

/** The one loop behind the shipped agents. The browser ends it at the step limit; an answer costs no step. */
export async function followPolicy({ browser, signal }: AgentContext, policy: Policy): Promise<string | undefined> {
  let observation = await browser.observe();
  for (;;) {
    signal.throwIfAborted();
    const decision = await policy(observation);
    if ('answer' in decision) return decision.answer;
    observation = await browser.act(decision.actions, decision.thought);
  }
}
