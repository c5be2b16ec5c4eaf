const REDRAW_MS = 200;
const LOG_MS = 15_000;

/** Progress on standard error: one line redrawn in a terminal, and a line now and then in a log. */
export class StatusLine {
  private shownAt = 0;

  update(status: string): void {
    const { isTTY, columns } = process.stderr;
    if (Date.now() - this.shownAt < (isTTY ? REDRAW_MS : LOG_MS)) return;
    this.shownAt = Date.now();
    process.stderr.write(isTTY ? `\r\u001B[K${status.slice(0, (columns || 80) - 1)}` : `${status}\n`);
  }

  /** Prints a line that stays. It may hold a file's name or a model's words, so control characters go. */
  print(line: string): void {
    this.clear();
    console.log(line.replace(/[^\P{Cc}\n]/gu, ' '));
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\u001B[K');
  }
}
