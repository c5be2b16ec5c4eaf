/** Longer than the gap in a double press, and shorter than anyone needs to read an item. */
const PAUSE_MS = 500;
/** Some remote desktops send a held key as separate presses, so the pause lasts until the presses stop. */
const REPEAT_GAP_MS = 300;

/** Blocks decisions for a moment after one has brought up a new item, so that a double press decides only one. */
export class DecisionPause {
  private readonly onChange: (isPaused: boolean) => void;
  private timer?: ReturnType<typeof setTimeout>;
  private endsAt = 0;

  constructor(onChange: (isPaused: boolean) => void) {
    this.onChange = onChange;
  }

  start(milliseconds = PAUSE_MS): void {
    clearTimeout(this.timer);
    this.endsAt = performance.now() + milliseconds;
    this.timer = setTimeout(() => this.end(), milliseconds);
    this.onChange(true);
  }

  end(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.onChange(false);
  }

  /** Says whether a press must be ignored. */
  blocksPress(): boolean {
    if (this.timer === undefined) return false;
    this.start(Math.max(this.endsAt - performance.now(), REPEAT_GAP_MS));
    return true;
  }
}
