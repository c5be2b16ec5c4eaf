import { z } from 'zod';
import { messageOf } from '../../util/errors.ts';
import type { Action } from '../browser/actions.ts';
import type { Tool, ToolResult } from '../context/tool.ts';
import type { Turn } from '../loop.ts';
import type { Screen } from './screen.ts';
import type { CallOutcome, ProviderCall, ProviderResult } from './tool.ts';

type Status = Pick<CallOutcome, 'status' | 'message' | 'images'>;

function statusOfTool({ parts, error }: ToolResult): Status {
  const words = parts.flatMap((part) => (part.type === 'text' ? part.text : []));
  const images = parts.filter((part) => part.type === 'image');
  return { status: error === undefined ? 'done' : 'failed', message: words.join('\n') || 'Done.', images };
}

/** The calls of one reply. Those to the browser make one step, and run in order up to the first that fails. */
export class Batch {
  readonly actions: Action[] = [];
  /** The calls to a context's tools. */
  readonly toolCalls: ProviderCall[];
  readonly #calls: ProviderCall[];
  readonly #browserCalls: ProviderCall[];
  /** For each usable call to the browser, how many actions have run once it is done. */
  readonly #ends: number[] = [];
  /** Why the call after those cannot be carried out. */
  readonly problem?: string;

  constructor(calls: ProviderCall[], screen: Screen, tools: Tool[]) {
    this.#calls = calls;
    this.toolCalls = calls.filter((call) => tools.some(({ name }) => name === call.name));
    this.#browserCalls = calls.filter((call) => !this.toolCalls.includes(call));
    try {
      for (const call of this.#browserCalls) this.#ends.push(this.actions.push(...call.actions(screen)));
    } catch (error) {
      this.problem = error instanceof z.ZodError ? `Bad arguments. ${z.prettifyError(error)}` : messageOf(error);
    }
  }

  get usesBrowser(): boolean {
    return this.#ends.length > 0;
  }

  /** A result for every call, as providers require. */
  results({ observation, toolResults }: Turn, screen: Screen, report: string): ProviderResult[] {
    const { error, completed, url } = observation;
    const failedInBrowser = this.actions.length > 0 && error !== undefined;
    const done = this.#ends.filter((end) => !failedInBrowser || end <= completed).length;
    const statusOf = (call: ProviderCall): Status => {
      const toolResult = toolResults[this.toolCalls.indexOf(call)];
      if (toolResult) return statusOfTool(toolResult);
      const index = this.#browserCalls.indexOf(call);
      if (index < done) return { status: 'done', message: 'Done.', images: [] };
      if (index > done)
        return { status: 'skipped', message: 'Not done, because an earlier action failed.', images: [] };
      return { status: 'failed', message: (failedInBrowser ? error : this.problem) ?? 'Failed.', images: [] };
    };
    return this.#calls.map((call) =>
      call.result({ ...statusOf(call), screen, url, report, isLast: call === this.#calls.at(-1) }),
    );
  }
}
