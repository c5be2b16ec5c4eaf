/** The start tells how a program was set up, and the end how it failed. */
const [HEAD, TAIL] = [10_000, 50_000];

/** The start and the end of a text that may grow without limit. */
export class BoundedLog {
  #head = '';
  #tail = '';
  #length = 0;

  add(text: string): void {
    const room = HEAD - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-TAIL);
    this.#length += text.length;
  }

  get text(): string {
    if (this.#length <= HEAD + TAIL) return this.#head + this.#tail;
    // A secret that was cut in two would not be recognised, so the cuts move to the ends of lines, or else of words.
    const head = this.#head.slice(
      0,
      Math.max(
        0,
        cutIn((gap) => this.#head.lastIndexOf(gap)),
      ),
    );
    const tail = this.#tail.slice(cutIn((gap) => this.#tail.trimEnd().indexOf(gap)) + 1);
    return `${head}\n[${this.#length - head.length - tail.length} characters left out]\n${tail}`;
  }
}

const cutIn = (find: (gap: string) => number): number => (find('\n') < 0 ? find(' ') : find('\n'));
