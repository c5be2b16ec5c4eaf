import { z } from 'zod';
import { ask } from '../../models/ask.ts';
import { image, text, type Message } from '../../models/model.ts';
import type { AgentContext } from '../agent.ts';
import { GROUND_RULES, taskParts } from '../prompt.ts';
import type { Observation, PageElement } from '../browser/actions.ts';
import { decisionFor, describeMoves, movesFor, type MoveKind, type MoveName } from '../builtin/moves.ts';
import { toolsOf } from '../context/context.ts';
import { followPolicy } from '../loop.ts';
import { nameOf } from '../browser/record/words.ts';

const ON_AN_ELEMENT: MoveName[] = ['click', 'search', 'type', 'select', 'hover'];
const MOVES: MoveName[] = ['answer', ...ON_AN_ELEMENT, 'navigate', 'scroll_down', 'scroll_up', 'back', 'press', 'wait'];
const NONE = 'none';

const needs = (field: 'ref' | 'text', action: string, moves: MoveKind[]): boolean =>
  moves.some((move) => move.name === action && move.needs?.includes(field));

function systemPrompt(moves: MoveKind[]): string {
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

/** A model chooses better among few, so the likeliest elements are offered a group at a time. */
const MOST_CANDIDATES = 50;
const GROUP_SIZE = 17;

interface Candidate {
  letter: string;
  ref: string;
  description: string;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Ranks by shared words, a rare one counting for more. SeeAct itself uses a trained ranker here. */
function ranked(elements: PageElement[], wanted: string): PageElement[] {
  const sought = new Set(wordsOf(wanted));
  const shared = elements.map(
    ({ role, name }) => new Set(wordsOf(`${role} ${name}`).filter((word) => sought.has(word))),
  );
  const rarity = (word: string): number => 1 / shared.filter((words) => words.has(word)).length;
  const scores = shared.map((words) => [...words].reduce((sum, word) => sum + rarity(word), 0));
  return elements
    .map((element, index) => ({ element, score: scores[index]! }))
    .sort((a, b) => b.score - a.score)
    .map(({ element }) => element);
}

/** The multiple-choice questions to ask in turn, the likeliest first. Each keeps the order of the page. */
export function candidateGroups(elements: PageElement[], wanted: string, snapshot: string): Candidate[][] {
  const lines = snapshot.split('\n');
  // The snapshot's line adds a field's value, a list's options and a link's address.
  const describe = (element: PageElement): string => {
    const mark = ` [ref=${element.ref}]`;
    const line = lines.find((each) => each.includes(mark));
    return line?.replace(mark, '').replace(/^\s*- /, '') ?? nameOf(element);
  };
  const likeliest = ranked(elements, wanted).slice(0, MOST_CANDIDATES);
  return Array.from({ length: Math.ceil(likeliest.length / GROUP_SIZE) }, (_, group) => {
    const members = new Set(likeliest.slice(group * GROUP_SIZE, (group + 1) * GROUP_SIZE));
    return elements
      .filter((element) => members.has(element))
      .map((element, index) => ({
        letter: String.fromCharCode(65 + index),
        ref: element.ref,
        description: describe(element),
      }));
  });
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

/** SeeAct's two stages: describe the next action from the screenshot alone, then ground it among the page's elements. */
export function run(context: AgentContext): Promise<string | undefined> {
  const { model, signal } = context;
  const moves = movesFor(MOVES, toolsOf(context));
  const system = systemPrompt(moves);
  // The first stage's reply is the next action as a person would say it.
  const schema = z
    .object({
      analysis: z.string(),
      action: z.enum(moves.map(({ name }) => name)),
      element: z.string().nullable(),
      text: z.string().nullable(),
    })
    .refine(({ action, element }) => element || !needs('ref', action, moves), 'This action needs an element.')
    .refine((intent) => intent.text !== null || !needs('text', intent.action, moves), 'This action needs text.');
  const transcript: Message[] = [{ role: 'user', parts: taskParts(context), cache: true }];
  let notFound: string | undefined;

  return followPolicy(context, async ({ observation, outcome, stepsLeft }) => {
    const latest: Message = { role: 'user', parts: notFound ? [text(notFound)] : outcome };
    const messages = [...transcript, { ...latest, cache: true }, screenMessage(observation, stepsLeft)];
    const intent = await ask(model, { system, messages, schema, signal });
    const described: Message = { role: 'assistant', parts: [text(JSON.stringify(intent))] };
    transcript.push(latest, described);

    const { analysis: thought, action, element } = intent;
    const ref =
      element && needs('ref', action, moves)
        ? await ground(context, { system, messages: [...messages, described] }, element, observation)
        : null;
    // It costs a step all the same, so that the step limit bounds an agent that keeps missing.
    notFound = ref === undefined ? `Nothing was done: no element on the screen matched "${element}".` : undefined;
    if (ref === undefined) return { actions: [], thought: `${thought}\n${notFound}` };
    return decisionFor({ action, ref, text: intent.text, explanation: thought }, moves, observation);
  });
}
