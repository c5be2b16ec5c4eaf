import { awakeNow } from '../util/awakeClock.ts';

type Stretch = { from: number; to: number };

const lengthOf = (stretches: Stretch[]): number => stretches.reduce((sum, { from, to }) => sum + to - from, 0);

/** A time limit whose clock does not run while a provider makes us wait, or while this process is suspended. */
export class Deadline {
  stopReason?: unknown;
  private readonly controller = new AbortController();
  private endsAt: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly calls = new Set<symbol>();
  /** The calls that were under way when the time ran out. Later ones do not delay the end. */
  private lastCalls?: symbol[];
  /** The stretches of time that have been given back. None overlaps another. */
  private waits: Stretch[] = [];

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  start(seconds: number): void {
    this.endsAt = awakeNow() + seconds * 1000;
    this.check();
  }

  /** Gives back a wait that begins now, or that is `past`. Time in which several calls wait is given back once. */
  noteWait(milliseconds: number, past = false): void {
    const from = awakeNow() - (past ? milliseconds : 0);
    const wait = { from, to: from + milliseconds };
    const joined = this.waits.filter((each) => each.from <= wait.to && each.to >= wait.from);
    const all = [wait, ...joined];
    const whole = { from: Math.min(...all.map((each) => each.from)), to: Math.max(...all.map((each) => each.to)) };
    this.waits = [...this.waits.filter((each) => !joined.includes(each)), whole];
    if (this.endsAt !== undefined) this.endsAt += lengthOf([whole]) - lengthOf(joined);
  }

  /** Lets a model call end before the limit does: only then is it known how much of its time was the provider's fault. */
  async during<T>(call: () => Promise<T>): Promise<T> {
    const id = Symbol('call');
    this.calls.add(id);
    try {
      return await call();
    } finally {
      this.calls.delete(id);
      this.check();
    }
  }

  /** Ends the agent's time now, for another reason than the clock. */
  stop(reason: unknown): void {
    if (!this.signal.aborted) this.stopReason = reason;
    this.controller.abort(reason);
  }

  cancel(): void {
    this.endsAt = undefined;
    clearTimeout(this.timer);
  }

  private check(): void {
    if (this.endsAt === undefined) return;
    clearTimeout(this.timer);
    const left = this.endsAt - awakeNow();
    this.lastCalls = left > 0 ? undefined : (this.lastCalls ?? [...this.calls]);
    if (!this.lastCalls) this.timer = setTimeout(() => this.check(), left).unref();
    else if (!this.lastCalls.some((id) => this.calls.has(id))) this.controller.abort();
  }
}
