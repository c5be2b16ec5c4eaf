import { z } from 'zod';
import type { Action } from '../browser/actions.ts';
import type { Screen } from './screen.ts';
import type { Part } from '../../models/model.ts';
import type { ToolCall } from '../context/tool.ts';
import type { AgentContext } from '../agent.ts';

/** One tool call of the model's. */
export interface ProviderCall extends ToolCall {
  /** None for a screenshot, which ends every step anyway. Throws for an unknown action or bad arguments. */
  actions(screen: Screen): Action[];
  /** What the model means to achieve by it. */
  intent?: string;
  /** Why the provider wants a person's consent before this call runs. */
  confirmation?: string;
  result(outcome: CallOutcome): ProviderResult;
}

export interface ProviderResult {
  /** In the provider's own format. */
  item: unknown;
  /** If no result of a batch holds the screenshot, it follows them as an ordinary image. */
  showsScreen: boolean;
  /** If no result of a batch holds the report, it follows them as ordinary text. */
  tellsReport?: boolean;
}

export interface CallOutcome {
  /** A call is skipped after an earlier one of its batch has failed. */
  status: 'done' | 'failed' | 'skipped';
  /** The status in words. */
  message: string;
  /** The page after the whole batch. */
  screen: Screen;
  url: string;
  /** What the batch did, with the browser's notices. */
  report: string;
  isLast: boolean;
  /** The pictures that a context's tool gave. Its words are in `message`. */
  images: Extract<Part, { type: 'image' }>[];
}

interface FunctionDefinition {
  name: string;
  description: string;
  /** JSON Schema. */
  schema: { type: 'object' } & Record<string, unknown>;
}

/** What sets one provider's computer tool apart from the others. Each provider's file exports these. */
export interface ComputerTool {
  provider: 'anthropic' | 'openai' | 'gemini';
  /** The computer tool and these other functions, in the provider's own format. */
  definitions(functions: FunctionDefinition[], context: AgentContext): unknown[];
  /** Whether the provider refuses images other than screenshots beside this tool. */
  refusesFrames?: boolean;
  /** The calls in a reply's native items, in order. */
  callsIn(native: unknown[]): ProviderCall[];
}

/** For the tools that were made for a desktop, where the model would use the address bar. */
export const NAVIGATE: FunctionDefinition = {
  name: 'navigate',
  description: 'Opens a web address in the current tab. The words "back" and "forward" move through its history.',
  schema: {
    type: 'object',
    properties: { url: { type: 'string' } },
    required: ['url'],
    additionalProperties: false,
  },
};

export function navigation(input: unknown): Action[] {
  const { url } = z.object({ url: z.string() }).parse(input);
  return [url === 'back' || url === 'forward' ? { type: url } : { type: 'navigate', url }];
}

export const direction = z.enum(['up', 'down', 'left', 'right']);

export function scrolling(way: z.infer<typeof direction>, pixels: number): { dx: number; dy: number } {
  const distance = way === 'up' || way === 'left' ? -pixels : pixels;
  return way === 'up' || way === 'down' ? { dx: 0, dy: distance } : { dx: distance, dy: 0 };
}
