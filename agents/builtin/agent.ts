import { ask } from '../../models/ask.ts';
import { image, text, type Message, type Part } from '../../models/model.ts';
import type { Agent, AgentContext } from '../agent.ts';
import { GROUND_RULES, outcomeOf, searchHistory, taskParts } from '../briefing.ts';
import type { Observation } from '../browser/actions.ts';
import { followPolicy, type Policy } from '../loop.ts';
import { describeMoves, moveNames, moveSchema, toAction, type Move, type MoveName } from './moves.ts';

function systemPrompt(moves: MoveName[]): string {
  return `${GROUND_RULES}

Each step shows you a screenshot and the elements on screen. Reply with one JSON object:
- thought: a sentence or two on what you see and what to do next.
- note: a fact to keep, or null. You will not see this page again, so note what your answer will need.
- action: one of the actions below.
- ref: the reference of an element on the current screen, such as e12, or null.
- text: the action's text, or null.

Actions:
${describeMoves(moves)}

If an action failed or changed nothing, try a different one.`;
}

function screenParts({ title, snapshot, screenshot, result }: Observation, stepsLeft: number): Part[] {
  return [
    ...(screenshot ? [image(screenshot)] : []),
    text(`Page title: ${title}\nOn screen:\n${snapshot}`),
    ...(result ? [text(`Page text:\n${result}`)] : []),
    text(stepsLeft > 0 ? `Steps left: ${stepsLeft}. What next?` : 'No steps are left. Answer now.'),
  ];
}

function builtInPolicy(context: AgentContext): Policy {
  const { model, history, signal } = context;
  const moves = moveNames({ withHistory: history !== undefined });
  const system = systemPrompt(moves);
  // Append-only and without old screens: each request starts with the whole of the last, less its screen.
  const transcript: Message[] = [{ role: 'user', parts: taskParts(context), cache: true }];
  let stepsLeft = context.maxSteps;

  async function chooseMove(observation: Observation, outcome: string): Promise<Move> {
    const latest: Message = { role: 'user', parts: [text(outcome)] };
    const screen: Message = { role: 'user', parts: screenParts(observation, stepsLeft--) };
    const messages = [...transcript, { ...latest, cache: true }, screen];
    const move = await ask(model, { system, messages, schema: moveSchema(moves, observation), signal });
    transcript.push(latest, { role: 'assistant', parts: [text(JSON.stringify(move))] });
    return move;
  }

  return async (observation) => {
    let move = await chooseMove(observation, outcomeOf(observation));
    while (move.action === 'search_history') {
      const search = await searchHistory(context, move.text ?? '', move.thought);
      observation = search.observation;
      move = await chooseMove(observation, search.outcome);
    }
    if (move.action === 'answer') return { answer: move.text ?? '' };
    const thought = move.note ? `${move.thought}\nNote: ${move.note}` : move.thought;
    return { actions: [toAction(move.action, move, observation)], thought };
  };
}

/** Sees a screenshot and an accessibility snapshot each step, keeps notes, and acts on element references. */
export const builtInAgent: Agent = {
  name: 'built-in',
  run: (context) => followPolicy(context, builtInPolicy(context)),
};
