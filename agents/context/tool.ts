import { z } from 'zod';
import { text, type Part } from '../../models/model.ts';
import { ActionError, type AgentBrowser, type Observation } from '../browser/actions.ts';
import { passOn } from '../thrownByUs.ts';

/** Something that a context lets an agent do besides browsing. Every agent offers the tools that it is handed. */
export interface Tool<Input = unknown> {
  readonly name: string;
  /** Written for a model. */
  readonly description: string;
  /** An object whose fields are all required, as every provider accepts those. */
  readonly input: z.ZodType<Input>;
  /** The step that a call takes, in words. A tool without this takes no step, so it must have a limit of its own. */
  step?(input: Input): string;
  /** `thought` is the agent's reason for the call, for a tool that keeps its own record. */
  run(input: Input, thought?: string): Promise<Part[]>;
}

/** Thrown by a tool that will not do what it was asked. The agent is told why, and goes on. */
export class ToolRefusal extends ActionError {
  override name = 'ToolRefusal';
}

export interface ToolCall {
  name: string;
  /** As the model wrote it, and not yet checked. */
  input: unknown;
}

export interface ToolResult {
  parts: Part[];
  /** Why the tool did not run. `parts` says the same. */
  error?: string;
  /** The page after the step that the call took, if it took one. */
  observation?: Observation;
}

/** A tool's input as JSON Schema. */
export function inputSchemaOf(input: z.ZodType): { type: 'object'; properties: Record<string, { type?: string }> } {
  const { $schema: _dialect, properties = {}, ...schema } = z.toJSONSchema(input);
  return { ...schema, type: 'object', properties: properties as Record<string, object> };
}

export function parseArguments<Input>(tool: string, schema: z.ZodType<Input>, input: unknown): Input {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new ToolRefusal(`Bad arguments for ${tool}. ${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** How many calls to free tools may fail in one episode. Each later failure costs a step. */
const FREE_REFUSALS = 5;
const refusals = new WeakMap<AgentBrowser, number>();

/**
 * Counts a failed call as a step, once the free ones are used up. The step limit then stops an agent that keeps
 * failing.
 */
async function chargeForRefusal(
  browser: AgentBrowser,
  name: string,
  tool?: Tool,
  thought?: string,
): Promise<Observation | undefined> {
  if (!tool || tool.step) return browser.record(`call the tool ${JSON.stringify(name)} wrongly, to no effect`, thought);
  const count = (refusals.get(browser) ?? 0) + 1;
  refusals.set(browser, count);
  // Such a tool appears in no other step, so its name would tell a person who labels blind whose episode this is.
  return count > FREE_REFUSALS ? browser.record('make a call that has no effect', thought) : undefined;
}

/** Runs a model's call. A bad or refused one comes back as an error. */
export async function callTool(
  { tools, browser }: { tools: readonly Tool[]; browser: AgentBrowser },
  { name, input }: ToolCall,
  thought?: string,
): Promise<ToolResult> {
  const tool = tools.find((each) => each.name === name);
  let observation: Observation | undefined;
  try {
    if (!tool) throw new ToolRefusal(`This task has no tool "${name}".`);
    const given = parseArguments(name, tool.input, input);
    observation = tool.step && (await browser.record(tool.step(given), thought));
    return { parts: await tool.run(given, thought), observation };
  } catch (error) {
    if (!(error instanceof ToolRefusal)) return passOn(error);
    observation ??= await chargeForRefusal(browser, name, tool, thought);
    return { parts: [text(error.message)], error: error.message, observation };
  }
}
