import { expect } from 'vitest';
import { type Env, userProject } from '../support/commands.ts';

/** Runs a whole sample through the real command, and prints its score. */
export async function passes(title: string, args: string[], env: Env = {}) {
  const project = userProject();
  const { output } = await project.test(args, env);
  const summary = project.summary();
  expect(summary.complete, output).toBe(true);
  const [{ passed, total }] = Object.values<any>(summary.agents);
  console.log(`${title}: ${passed} of ${total}`);
  return { passed, total };
}
