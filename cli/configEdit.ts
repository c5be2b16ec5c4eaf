import { closes, opens, tokensOf } from '../util/tokens.ts';

const EXPORT = /^(export default|export =|module \. exports =|exports \. default =)$/;

/** Where the config's exported value starts and ends, and whether the file uses `import`. */
function exportedValue(source: string): { start: number; end: number; isModule: boolean } | undefined {
  const tokens = tokensOf(source);
  const textBefore = (index: number, count: number): string =>
    tokens
      .slice(Math.max(0, index - count), index)
      .map(({ text }) => text)
      .join(' ');
  const first = tokens.findIndex((_, index) => [2, 4].some((count) => EXPORT.test(textBefore(index, count))));
  const start = tokens[first]?.start;
  if (start === undefined) return undefined;
  let [depth, end] = [0, start];
  for (const token of tokens.slice(first)) {
    // Without a semicolon, the value ends where a line starts with a word after a finished one.
    const isNextStatement = /[\w)\]}]/.test(source[end - 1] ?? '') && /^[\w$]/.test(token.text);
    if (depth === 0 && (token.text === ';' || (isNextStatement && source.slice(end, token.start).includes('\n'))))
      break;
    depth += Number(opens(token.text)) - Number(closes(token.text));
    end = token.end;
  }
  return { start, end, isModule: textBefore(first, 2).startsWith('export ') };
}

/** The lines of a unified diff that wraps a config in `withEgo2Web`. Absent if the file exports it in another way. */
export function configEdit(file: string, source: string, options: string): string[] | undefined {
  const value = exportedValue(source);
  if (!value) return undefined;
  const { start, end, isModule } = value;
  const before = source.split('\n');
  const after =
    `${source.slice(0, start)}withEgo2Web(${source.slice(start, end)}, ${options})${source.slice(end)}`.split('\n');
  const importAt = before.findIndex((line, index) => /^import\b|^\w.*\brequire\(/.test(line) || line !== after[index]);
  const importLine = isModule
    ? "import { withEgo2Web } from 'playwright-ego2web';"
    : "const { withEgo2Web } = require('playwright-ego2web');";
  const hunks = before.flatMap((line, index) => {
    const isChanged = line !== after[index];
    const changed = isChanged ? [`-${line}`, `+${after[index]}`] : [` ${line}`];
    if (index === importAt) return [`@@ -${index + 1} +${index + 1},2 @@`, `+${importLine}`, ...changed];
    return isChanged ? [`@@ -${index + 1} +${index + 2} @@`, ...changed] : [];
  });
  return [`--- a/${file}`, `+++ b/${file}`, ...hunks];
}
