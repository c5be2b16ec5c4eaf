import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';

/** Finds the first syntax error. The messages of `JSON.parse` differ between Node versions, and some name no place. */
export function findSyntaxError(text: string): { offset: number; cause: string } {
  // Loaded on demand but synchronously, because Playwright collects tests synchronously.
  const jsonc: typeof Jsonc = createRequire(import.meta.url)('jsonc-parser');
  let [code, offset, length] = ['', 0, 0];
  const onError: Jsonc.JSONVisitor['onError'] = (error, at, size) => {
    [code, offset, length] = [jsonc.printParseErrorCode(error), at, size];
    // Throwing is the only way to stop the parser, which would go on through the rest of a huge file.
    throw new SyntaxError(code);
  };
  try {
    jsonc.visit(text, { onError }, { disallowComments: true });
  } catch (error) {
    if (!code) throw error;
  }
  const end = text.trimEnd().length;
  const char = text.charAt(offset);
  const before = text.slice(0, offset).trimEnd();
  if (/[/#]/.test(char)) return { offset, cause: 'a comment' };
  if (/['“”‘’]/.test(char)) return { offset, cause: `${char} in place of a straight double quote` };
  if (/[\]}]/.test(char) && before.endsWith(',')) return { offset, cause: `a comma before ${char}` };
  const rest = text.slice(offset, end);
  const isUnfinished = code.startsWith('UnexpectedEnd') || code === 'InvalidUnicode';
  if (
    ['true', 'false', 'null', '-'].some((word) => word.startsWith(rest)) ||
    (isUnfinished && offset + length >= end)
  ) {
    return { offset: end, cause: 'it ends too early, as if cut off' };
  }
  // `CommaExpected` becomes `comma expected`. The text is not quoted, because the wrong file may hold a key.
  const words = code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  return { offset, cause: `${words} at column ${offset - text.slice(0, offset).lastIndexOf('\n')}` };
}
