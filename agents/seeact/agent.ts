import { z } from 'zod';
import { ask } from '../../models/ask.ts';
import { image, text, type Message } from '../../models/model.ts';
import type { Agent, AgentContext } from '../agent.ts';
import { GROUND_RULES, outcomeOf, searchHistory, taskParts } from '../briefing.ts';
import type { Observation } from '../browser/actions.ts';
import { describeMoves, toAction, type MoveName } from '../builtin/moves.ts';
import { followPolicy, type Policy } from '../loop.ts';
import { candidateGroups } from './candidates.ts';

const ON_AN_ELEMENT: MoveName[] = ['click', 'search', 'type', 'select', 'hover'];
const WITH_TEXT: MoveName[] = ['answer', 'search', 'type', 'select', 'navigate', 'press', 'search_history'];
const MOVES: MoveName[] = ['answer', ...ON_AN_ELEMENT, 'navigate', 'scroll_down', 'scroll_up', 'back', 'press', 'wait'];
const NONE = 'none';

/** The first stage's reply: the next action as a person would say it. */
interface Intent {
  analysis: string;
  action: MoveName;
  element: string | null;
  text: string | null;
}

function intentSchema(moves: MoveName[]): z.ZodType<Intent> {
  return z
    .object({
      analysis: z.string(),
      action: z.enum(moves),
      element: z.string().nullable(),
      text: z.string().nullable(),
    })
    .refine(({ action, element }) => element || !ON_AN_ELEMENT.includes(action), 'This action needs an element.')
    .refine((intent) => intent.text !== null || !WITH_TEXT.includes(intent.action), 'This action needs text.');
}

function systemPrompt(moves: MoveName[]): string {
  return `${GROUND_RULES}

You work from screenshots, as a person does, one action at a time. First you describe the action, as one JSON object:
- analysis: which page this is, what your earlier actions have achieved, what the screenshot shows to be done and still \
to do, and so what comes next. You will not see this screenshot again, so include the facts that your answer will need.
- action: one of the actions below.
- element: the element to act on, by its kind, its exact visible words and its place on the screen, or null.
- text: the action's text, or null.
If the action has an element, you are then asked to pick it out from a list.

Actions:
${describeMoves(moves)
  .replaceAll(', or the area around ref', '')
  .replace(/\bref\b/g, '(element)')}`;
}

/** The second stage: the model picks the element that it described from lettered candidates, a group at a time. */
async function ground(
  { model, signal }: AgentContext,
  { system, messages }: { system: string; messages: Message[] },
  element: string,
  { elements, snapshot }: Observation,
): Promise<string | undefined> {
  for (const group of candidateGroups(elements, element, snapshot)) {
    const choices = group.map(({ letter, description }) => `${letter}. ${description}`).join('\n');
    const question = `Which of these is the element that you described? They are in the order of the page.\n${choices}
Reply with one JSON object whose choice is its letter, or "${NONE}" if it is not among them.`;
    const { choice } = await ask(model, {
      system,
      messages: [...messages, { role: 'user', parts: [text(question)] }],
      schema: z.object({ choice: z.enum([...group.map(({ letter }) => letter), NONE]) }),
      signal,
    });
    if (choice !== NONE) return group.find(({ letter }) => letter === choice)?.ref;
  }
  return undefined;
}

function screenMessage({ screenshot, title }: Observation, stepsLeft: number): Message {
  const question = stepsLeft > 0 ? `Steps left: ${stepsLeft}. Describe the next action.` : 'No steps are left. Answer.';
  return { role: 'user', parts: [...(screenshot ? [image(screenshot)] : []), text(`Title: ${title}\n${question}`)] };
}

function seeActPolicy(context: AgentContext): Policy {
  const { model, history, signal } = context;
  const moves: MoveName[] = history ? [...MOVES, 'search_history'] : MOVES;
  const [system, schema] = [systemPrompt(moves), intentSchema(moves)];
  const transcript: Message[] = [{ role: 'user', parts: taskParts(context), cache: true }];
  let stepsLeft = context.maxSteps;
  let notFound: string | undefined;

  async function decide(observation: Observation, outcome: string): ReturnType<Policy> {
    const latest: Message = { role: 'user', parts: [text(outcome)] };
    const messages = [...transcript, { ...latest, cache: true }, screenMessage(observation, stepsLeft--)];
    const intent = await ask(model, { system, messages, schema, signal });
    const described: Message = { role: 'assistant', parts: [text(JSON.stringify(intent))] };
    transcript.push(latest, described);

    const { analysis: thought, action, element } = intent;
    if (action === 'answer') return { answer: intent.text ?? '' };
    if (action === 'search_history') {
      const search = await searchHistory(context, intent.text ?? '', thought);
      return decide(search.observation, search.outcome);
    }
    const ref =
      element && ON_AN_ELEMENT.includes(action)
        ? await ground(context, { system, messages: [...messages, described] }, element, observation)
        : null;
    // It costs a step all the same, so that the step limit bounds an agent that keeps missing.
    notFound = ref === undefined ? `Nothing was done: no element on the screen matched "${element}".` : undefined;
    if (ref === undefined) return { actions: [], thought: `${thought}\n${notFound}` };
    return { actions: [toAction(action, { ref, text: intent.text }, observation)], thought };
  }

  return (observation) => decide(observation, notFound ?? outcomeOf(observation));
}

/** SeeAct's two stages: describe the next action from the screenshot alone, then ground it among the page's elements. */
export const run: Agent['run'] = (context) => followPolicy(context, seeActPolicy(context));
