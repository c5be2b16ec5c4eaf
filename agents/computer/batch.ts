import { z } from 'zod';
import { messageOf } from '../../data/errors.ts';
import type { Action, Observation } from '../browser/actions.ts';
import type { Screen } from './screen.ts';
import type { CallOutcome, ToolCall, ToolResult } from './tool.ts';

/** The tool calls of one reply, which make one step. They run in order, up to the first that fails. */
export class Batch {
  readonly actions: Action[] = [];
  readonly #calls: ToolCall[];
  /** For each usable call, how many actions have run once it is done. */
  readonly #ends: number[] = [];
  /** Why the call after those cannot be carried out. */
  readonly problem?: string;

  constructor(calls: ToolCall[], screen: Screen) {
    this.#calls = calls;
    try {
      for (const call of calls) this.#ends.push(this.actions.push(...call.actions(screen)));
    } catch (error) {
      this.problem = error instanceof z.ZodError ? `Bad arguments. ${z.prettifyError(error)}` : messageOf(error);
    }
  }

  get isUsable(): boolean {
    return this.#ends.length > 0;
  }

  /** A result for every call, as providers require. */
  results({ error, completed, url }: Observation, screen: Screen, report: string): ToolResult[] {
    const failedInBrowser = this.actions.length > 0 && error !== undefined;
    const done = this.#ends.filter((end) => !failedInBrowser || end <= completed).length;
    const statusOf = (index: number): Pick<CallOutcome, 'status' | 'message'> => {
      if (index < done) return { status: 'done', message: 'Done.' };
      if (index > done) return { status: 'skipped', message: 'Not done, because an earlier action failed.' };
      return { status: 'failed', message: (failedInBrowser ? error : this.problem) ?? 'Failed.' };
    };
    return this.#calls.map((call, index) =>
      call.result({ ...statusOf(index), screen, url, report, isLast: index === this.#calls.length - 1 }),
    );
  }
}
