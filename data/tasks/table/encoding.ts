export interface DecodedText {
  text: string;
  /** The file is neither UTF-8 nor UTF-16. It was read as Windows-1252, which accepts any bytes. */
  isGuess: boolean;
}

export function decode(bytes: Buffer): DecodedText {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) {
    return { text: new TextDecoder('utf-16le').decode(bytes), isGuess: false };
  }
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) {
    return { text: new TextDecoder('utf-16be').decode(bytes), isGuess: false };
  }
  try {
    return { text: new TextDecoder('utf-8', { fatal: true }).decode(bytes), isGuess: false };
  } catch {
    // Without `stream`, some Node versions read this as Latin-1 and lose dashes and curly quotes.
    return { text: new TextDecoder('windows-1252').decode(bytes, { stream: true }), isGuess: true };
  }
}

const ACCENTED = '[À-ÖØ-öø-ÿŠŒŽšœžŸ]';
const LETTER = `(?:[A-Za-z]|${ACCENTED})`;
const SYMBOL = '[¢£¥§¬±²³µ¶¹¼½¾÷†‡‰‚°ªº]';

/** Patterns that are rare in Western European text, but common when another encoding is read as Windows-1252. */
const NOT_WESTERN = new RegExp(
  [
    // Unused codes, and accents without a letter.
    '[\\x80-\\x9fƒˆ˜¤¨¯¸]',
    // Words made of accented letters. Icelandic has short ones that start with a thorn.
    `${ACCENTED}{4}|(?<!${LETTER}|:)(?![þÞ])${ACCENTED}{2,3}(?!${LETTER})`,
    // A capital or a symbol in the middle of a word.
    `[a-zß-öø-ÿ][À-ÖØ-ÞŠŒŽŸ]|${ACCENTED}${SYMBOL}|${SYMBOL}${ACCENTED}|${LETTER}[³¹¾¿¡‚„‡¢£]+${LETTER}`,
    // Part of the file is UTF-8.
    'Ã[¡-¿]|Â[\\xa0-¿]|â€',
  ].join('|'),
);

export function isWesternText(text: string): boolean {
  return !NOT_WESTERN.test(text);
}
