import { image, text, type Message, type Part } from '../../models/model.ts';
import type { Screen } from './screen.ts';
import type { ToolResult } from './tool.ts';

/** Well inside what every provider takes in one request: 100 images, and 20 MB once encoded. */
const MOST_SCREENSHOTS = 50;
const MOST_BYTES = 10_000_000;

/**
 * Only ever grows, because providers bind a model's reasoning to all that came before it and refuse an edited past.
 * When it holds too many screenshots it starts afresh, from a written account of the steps so far.
 */
export class Conversation {
  messages: Message[] = [];
  readonly #task: Message;
  readonly #account: string[] = [];
  #screenshots = 0;
  #bytes = 0;

  constructor(task: Part[]) {
    this.#task = { role: 'user', parts: task, cache: true };
  }

  /** Adds what the model sees next: the results of its calls, if it made any, and a report in words. */
  show(screen: Screen, report: string, results: ToolResult[] = []): void {
    this.#account.push(report);
    const copies = Math.max(1, results.filter(({ showsScreen }) => showsScreen).length);
    this.#screenshots += copies;
    this.#bytes += copies * screen.jpeg.length;
    if (this.messages.length > 0 && this.#screenshots <= MOST_SCREENSHOTS && this.#bytes <= MOST_BYTES) {
      const parts: Part[] = results.some(({ tellsReport }) => tellsReport) ? [] : [text(report)];
      // Without a call the screen has not changed, and the model already has it.
      if (results.length > 0 && !results.some(({ showsScreen }) => showsScreen)) parts.push(image(screen.jpeg));
      this.messages.push({ role: 'user', native: results.map(({ item }) => item), parts, cache: true });
      return;
    }
    [this.#screenshots, this.#bytes] = [1, screen.jpeg.length];
    this.messages = [
      this.#task,
      { role: 'user', parts: [text(this.#account.join('\n\n')), image(screen.jpeg)], cache: true },
    ];
  }

  /** Adds a reply exactly as it came, reasoning included. */
  echo(native: unknown[], words: string): void {
    if (words) this.#account.push(`You said: ${words}`);
    this.messages.push({ role: 'assistant', native, parts: [] });
  }
}
