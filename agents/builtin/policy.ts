import { ask } from '../../models/ask.ts';
import { image, text, type Message, type Part } from '../../models/model.ts';
import type { AgentContext } from '../agent.ts';
import { GROUND_RULES, outcomeOf, taskParts } from '../prompt.ts';
import type { Observation } from '../browser/actions.ts';
import { toolsOf } from '../context/context.ts';
import { followPolicy } from '../loop.ts';
import { decisionFor, describeMoves, MOVE_ALIASES, moveSchema, movesWithPoints, type MoveKind } from './moves.ts';
import { describePoints, inModelPoints, type View, viewFor } from './points.ts';

function systemPrompt(moves: MoveKind[], view: View, instructions: string): string {
  return `${GROUND_RULES}

Each step shows you a screenshot and the elements on screen. Reply with one JSON object:
- explanation: a sentence or two for the user, on what the page shows and what your action is for.
- note: a fact to keep, or null. You will not see this page again, so note what your answer will need.
- action: one of the actions below.
- ref: the reference of an element on the current screen, such as e12, or null.
- text: the action's text, or null.

Actions:
${describeMoves(moves)}

${describePoints(view)} Use a ref where there is one.
If an action failed or changed nothing, try a different one.${instructions && `\n\n${instructions}`}`;
}

export function screenParts({ title, snapshot, result }: Observation, view: View, stepsLeft: number): Part[] {
  return [
    ...(view.screenshot ? [image(view.screenshot)] : []),
    text(`Page title: ${title}\nOn screen:\n${inModelPoints(snapshot, view)}`),
    ...(result ? [text(`Page text:\n${result}`)] : []),
    text(stepsLeft > 0 ? `Steps left: ${stepsLeft}. What next?` : 'No steps are left. Answer now.'),
  ];
}

export function run(context: AgentContext, instructions: string): Promise<string | undefined> {
  const { model, signal } = context;
  const moves = movesWithPoints(toolsOf(context));
  // Append-only and without old screens: each request starts with the whole of the last, less its screen.
  const transcript: Message[] = [{ role: 'user', parts: taskParts(context), cache: true }];

  return followPolicy(context, async ({ observation, outcome, stepsLeft }) => {
    const view = await viewFor(model.id, observation);
    const report = outcomeOf(observation);
    const told = outcome.map((part) =>
      part.type === 'text' && part.text === report ? text(inModelPoints(report, view)) : part,
    );
    const latest: Message = { role: 'user', parts: told };
    const screen: Message = { role: 'user', parts: screenParts(observation, view, stepsLeft) };
    const messages = [...transcript, { ...latest, cache: true }, screen];
    const system = systemPrompt(moves, view, instructions);
    const schema = moveSchema(moves, observation, view);
    const move = await ask(model, { system, messages, schema, signal }, { aliases: MOVE_ALIASES });
    transcript.push(latest, { role: 'assistant', parts: [text(JSON.stringify(move))] });
    const explanation = move.note ? `${move.explanation}\nNote: ${move.note}` : move.explanation;
    return decisionFor({ ...move, explanation }, moves, observation, view);
  });
}
