import { awakeNow } from '../util/awakeClock.ts';

/** A time limit whose clock does not run while a provider makes us wait, or while this process is suspended. */
export class Deadline {
  stopReason?: unknown;
  private readonly controller = new AbortController();
  private endsAt: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private callsInFlight = 0;

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  start(seconds: number): void {
    this.endsAt = awakeNow() + seconds * 1000;
    this.check();
  }

  extend(milliseconds: number): void {
    if (this.endsAt !== undefined) this.endsAt += milliseconds;
  }

  /** Lets a model call end before the limit does: only then is it known how much of its time was the provider's fault. */
  async during<T>(call: () => Promise<T>): Promise<T> {
    this.callsInFlight++;
    try {
      return await call();
    } finally {
      this.callsInFlight--;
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
    if (this.endsAt === undefined || this.callsInFlight > 0) return;
    clearTimeout(this.timer);
    const left = this.endsAt - awakeNow();
    if (left <= 0) this.controller.abort();
    else this.timer = setTimeout(() => this.check(), left).unref();
  }
}
