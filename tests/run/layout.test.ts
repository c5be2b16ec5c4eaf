import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../support/benchmark.ts';
import { ROOT } from '../support/commands.ts';

const CORE = ['agents', 'models', 'fixtures/config', 'fixtures/runner', 'fixtures/worker', 'data/run', 'judge/parts'];
const sourcesIn = (folders: string[]) =>
  folders.flatMap((folder) => filesUnder(path.join(ROOT, folder))).filter((file) => /\.(ts|py)$/.test(file));
const matching = (files: string[], pattern: RegExp) =>
  files.filter((file) => pattern.test(readFileSync(file, 'utf8'))).map((file) => path.relative(ROOT, file));

test('the core imports nothing of a benchmark or of the sample', () => {
  expect(matching(sourcesIn(CORE), /from '[^']*\/(ego2web|persona2web|sample)\//)).toEqual([]);
});

test("no agent names a context's tool", () => {
  const agents = sourcesIn(['agents']).filter((file) => !file.includes(path.join('agents', 'context')));
  // The command protocol keeps the message that it was released with.
  expect(matching(agents, /search_history/)).toEqual(['agents/command/conversation.ts', 'agents/command/protocol.ts']);
});

test("one file reads Playwright's own variables and command line", () => {
  expect(matching(sourcesIn(['fixtures']), /process\.(env\.(PW|PLAYWRIGHT)|argv)/)).toEqual([
    'fixtures/config/playwrightInternals.ts',
  ]);
});
