import { z } from 'zod';
import { InputError } from '../../util/errors.ts';
import type { Agent } from '../agent.ts';

const optionsSchema = z.strictObject({ instructions: z.string().trim().default('') });

/** A property, so that it survives `{ ...builtInAgent(), name, version }`. */
const INSTRUCTIONS = Symbol('instructions');
type BuiltInAgent = Agent & { [INSTRUCTIONS]?: string };

/** What was added to a built-in agent's prompt, which may be empty. Undefined for any other agent. */
export const builtInInstructions = (agent: BuiltInAgent): string | undefined => agent[INSTRUCTIONS];

/** Sees a screenshot and an accessibility snapshot each step, keeps notes, and acts on references or points. */
export function builtInAgent(
  options: {
    /** Added at the end of its system prompt, and part of the set-up. */
    instructions?: string;
  } = {},
): Agent {
  const { data, error } = optionsSchema.safeParse(options);
  if (!data) throw new InputError(`The options of builtInAgent cannot be used.\n${z.prettifyError(error)}`);
  const agent: BuiltInAgent = {
    name: 'built-in',
    [INSTRUCTIONS]: data.instructions,
    // Every config names this agent, so its code is loaded only when it runs.
    run: async (context) => (await import('./policy.ts')).run(context, data.instructions),
  };
  return agent;
}
