import { stripVTControlCharacters } from 'node:util';

// A command leaves only its standard error behind, so this is the one place where an error is known by its words.
// tests/faults checks them against Playwright for Node, and against recorded output of Playwright for Python.

/** `locator.click: …` in Node, and `playwright._impl._errors.TimeoutError: Locator.click: …` in Python. */
const CALL = /^(?:[\w.]*Error: )?((?:locator|page|frame|elementHandle|keyboard|mouse)\.(\w+): (.*))/i;
const ACTION =
  /^(goto|go_?back|go_?forward|reload|(dbl)?click|tap|hover|fill|type|press\w*|(un)?check|select_?option)$/i;
const FOUND_NOTHING = /^Timeout \d+ms exceeded|strict mode violation/;
/** What Node and Python print under an error's first line. */
const TAIL = /^(\s|$|Call log:|[\]}]$|Node\.js v\d)/;

/** If a text ends with the error of a Playwright action or locator, gives that error on one line with its locator. */
export function failedCallIn(text: string): string | undefined {
  const lines = stripVTControlCharacters(text).split(/\r?\n/);
  const at = lines.findLastIndex((line) => !TAIL.test(line));
  const [, headline, method = '', reason = ''] = CALL.exec(lines[at] ?? '') ?? [];
  if (!headline || !(ACTION.test(method) || FOUND_NOTHING.test(reason))) return undefined;
  const target = /^\s*- (waiting for .*)/m.exec(lines.slice(at).join('\n'))?.[1];
  return target ? `${headline} It was ${target}.` : headline;
}
