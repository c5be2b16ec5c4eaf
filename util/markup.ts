/** HTML that is safe to put in a page. `String(markup)` gives its text. */
export class Markup {
  readonly #source: string;

  /** For our own styles and scripts only. Everything else goes through `html`. */
  constructor(trusted: string) {
    this.#source = trusted;
  }

  toString(): string {
    return this.#source;
  }
}

/** `false`, `null` and `undefined` give nothing, so that `${shown && html`…`}` works. */
export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content === false || content === null || content === undefined) return '';
  if (content instanceof Markup) return content.toString();
  if (typeof content === 'object') return content.map(render).join('');
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes every value, for text and for quoted attributes. It needs nothing of Node's, so pages can use it too. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(strings.reduce((page, text, index) => page + render(values[index - 1]) + text));
}
