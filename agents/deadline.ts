/** A time limit whose clock does not run while a provider makes us wait. */
export class Deadline {
  private readonly controller = new AbortController();
  private endsAt: number | undefined;
  private timer: NodeJS.Timeout | undefined;

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  start(seconds: number): void {
    this.endsAt = Date.now();
    this.extend(seconds * 1000);
  }

  extend(milliseconds: number): void {
    if (this.endsAt === undefined) return;
    this.endsAt += milliseconds;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.controller.abort(), this.endsAt - Date.now()).unref();
  }

  cancel(): void {
    this.endsAt = undefined;
    clearTimeout(this.timer);
  }
}
