import { image, text, type Message, type Part } from '../../models/model.ts';
import type { Screen } from './screen.ts';
import type { ProviderResult } from './tool.ts';

/** Well inside what every provider takes in one request: 100 images, and 20 MB once encoded. */
const MOST_SCREENSHOTS = 50;
const MOST_BYTES = 10_000_000;
/** A fresh start would drop the pictures that a tool has just given, so these higher limits apply right after them. */
const WITH_PICTURES = { screenshots: 95, bytes: 14_000_000 };

/**
 * Messages are only added, because providers refuse a conversation whose earlier messages were edited.
 * When it holds too many screenshots it starts afresh, from a written account of the steps so far.
 */
export class Conversation {
  messages: Message[] = [];
  readonly #task: Message;
  readonly #account: string[] = [];
  #screenshots = 0;
  #bytes = 0;
  #hasNewPictures = false;

  constructor(task: Part[]) {
    this.#task = { role: 'user', parts: task, cache: true };
  }

  /** Adds what the model sees next: the results of its calls, if it made any, and a report in words. */
  show(screen: Screen, report: string, results: ProviderResult[] = []): void {
    this.#account.push(report);
    const copies = Math.max(1, results.filter(({ showsScreen }) => showsScreen).length);
    this.#screenshots += copies;
    this.#bytes += copies * screen.jpeg.length;
    const most = this.#hasNewPictures ? WITH_PICTURES : { screenshots: MOST_SCREENSHOTS, bytes: MOST_BYTES };
    const taskImages = this.#hasNewPictures ? this.#task.parts.filter(({ type }) => type === 'image').length : 0;
    if (this.messages.length > 0 && this.#screenshots + taskImages <= most.screenshots && this.#bytes <= most.bytes) {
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

  /** Keeps the words that a context's tools gave for a fresh start, and counts their pictures towards it. */
  noteToolResults(parts: Part[]): void {
    this.#hasNewPictures = parts.some(({ type }) => type === 'image');
    for (const part of parts) {
      if (part.type === 'text') this.#account.push(part.text);
      if (part.type === 'image')
        [this.#screenshots, this.#bytes] = [this.#screenshots + 1, this.#bytes + part.data.length];
    }
  }

  /** Adds a reply exactly as it came, reasoning included. */
  echo(native: unknown[], words: string): void {
    if (words) this.#account.push(`You said: ${words}`);
    this.messages.push({ role: 'assistant', native, parts: [] });
  }
}
