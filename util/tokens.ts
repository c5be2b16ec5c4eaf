const COMMENT = String.raw`\/\/.*|\/\*[^]*?\*\/`;
const STRING = String.raw`(["'\`])(?:\\[^]|(?!\1)[^\\])*\1`;
const REGEXP = String.raw`\/(?<=[(,:=[!&|?]\s*\/)(?:\\.|\[(?:\\.|[^\]\n\\])*\]|[^/\n\\[])+\/`;
const TOKEN = new RegExp([COMMENT, STRING, REGEXP, String.raw`\.\.\.|[\w$]+|\S`].join('|'), 'g');

interface Token {
  text: string;
  start: number;
  end: number;
}

/** The words, strings and signs of a config's source, without its comments. It is enough to match brackets. */
export function tokensOf(source: string): Token[] {
  return [...source.matchAll(TOKEN)]
    .filter(([text]) => !/^\/[/*]/.test(text))
    .map(({ 0: text, index }) => ({ text, start: index, end: index + text.length }));
}

export const opens = (text: string): boolean => /^[([{]$/.test(text);
export const closes = (text: string): boolean => /^[)\]}]$/.test(text);
