import { spellingsOf } from '../../../util/secrets.ts';

export const MASK = '••••••';
/** A shorter password is masked only as a whole word, so that `test` leaves `latest` alone. */
const DISTINCTIVE_LENGTH = 8;
const URL_PASSWORD = /(\bhttps?:\/\/[^\s/:@]*:)[^\s/]+@/gi;

/** Told whenever there is more to mask, so that what is already stored can be masked too. */
export type OnPasswords = (scrub: (text: string) => string) => void;

/** Every password seen in an episode, so that it can be kept out of text. */
export class Passwords {
  readonly #kept = new Set<string>();
  readonly #byField = new Map<string, string>();
  readonly #onChange?: OnPasswords;
  #pattern: RegExp | undefined;

  constructor(onChange?: OnPasswords) {
    this.#onChange = onChange;
  }

  add(password: string): void {
    if (!password.trim() || this.#kept.has(password)) return;
    this.#kept.add(password);
    this.#changed();
  }

  /** Follows a field key by key, without keeping each of `h`, `hu` and `hun` as a password of its own. */
  update(field: string, value: string): void {
    const before = this.#byField.get(field) ?? '';
    if (value === before) return;
    if (!value.startsWith(before) && ![...this.#kept].some((kept) => kept.startsWith(before))) this.add(before);
    this.#byField.set(field, value);
    this.#changed();
  }

  readonly scrub = (text: string): string => {
    this.#pattern ??= patternFor([...this.#kept, ...this.#byField.values()]);
    return text.replace(this.#pattern, MASK).replace(URL_PASSWORD, `$1${MASK}@`);
  };

  #changed(): void {
    this.#pattern = undefined;
    this.#onChange?.(this.scrub);
  }
}

function patternFor(passwords: string[]): RegExp {
  const alternatives = passwords
    .flatMap((password) => [password, password.trim().replace(/\s+/g, ' ')])
    .filter((password) => password.trim())
    .sort((a, b) => b.length - a.length)
    .map((password) => {
      const body = Array.from(password, spellingsOf).join('');
      return password.length < DISTINCTIVE_LENGTH
        ? `(?<=^|[^a-zA-Z\\d]|%[\\dA-F]{2}|\\\\[nt])${body}(?![a-zA-Z\\d])`
        : body;
    });
  return new RegExp([...new Set(alternatives)].join('|') || '(?!)', 'g');
}
