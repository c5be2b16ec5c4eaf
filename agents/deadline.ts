/** A time limit whose clock does not run while a provider makes us wait. */
export class Deadline {
  private readonly controller = new AbortController();
  private endsAt: number;
  private timer: NodeJS.Timeout | undefined;

  constructor(seconds: number) {
    this.endsAt = Date.now();
    this.extend(seconds * 1000);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  extend(milliseconds: number): void {
    this.endsAt += milliseconds;
    this.cancel();
    this.timer = setTimeout(() => this.controller.abort(), this.endsAt - Date.now()).unref();
  }

  cancel(): void {
    clearTimeout(this.timer);
  }
}
