import { readFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from './commands.ts';

/** The code samples of a page that begin with a file's name in a comment, by that name. */
export function filesInPage(page: string): Record<string, string> {
  const samples = readFileSync(path.join(ROOT, page), 'utf8').matchAll(/^```\w+\n(?:\/\/|#) (\S+\.\w+)\n([^]*?)^```/gm);
  return Object.fromEntries([...samples].map(([, name, code]) => [name, code]));
}
