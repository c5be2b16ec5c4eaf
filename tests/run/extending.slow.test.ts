import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { episodesOf } from '../external/support.ts';
import { scriptedProvider } from '../released/support.ts';
import { datasetFiles, isAgentCall, move, rows } from '../support/benchmark.ts';
import { installCopy, ROOT, start, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';

const doc = readFileSync(path.join(ROOT, 'docs/extending.md'), 'utf8');
const files = [...doc.matchAll(/^```ts\n\/\/ (\S+)\n([^]*?)^```/gm)].map(([, name, code]) => [name!, code!]);
// With declarations, the compiler must be able to name the type of an extended `test`.
const compilerOptions = {
  strict: true,
  module: 'nodenext',
  declaration: true,
  preserveSymlinks: true,
  noEmit: true,
  skipLibCheck: true,
  types: ['node'],
};
const projectFiles = {
  ...datasetFiles(rows(1)),
  ...Object.fromEntries(files),
  'tsconfig.json': JSON.stringify({ compilerOptions, files: files.map(([name]) => name) }),
};

test("the docs' tool and context compile from the package's exports alone", async () => {
  expect(files.map(([name]) => name)).toEqual(['tests/fixtures.ts', 'tests/ego2web.spec.ts']);
  const project = userProject(projectFiles);
  installCopy(project.dir, []);
  for (const name of ['@types', 'playwright', 'playwright-core']) {
    symlinkSync(path.join(ROOT, 'node_modules', name), path.join(project.dir, 'node_modules', name));
  }
  const compiler = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  expect(await start(process.execPath, [compiler], { cwd: project.dir })).toMatchObject({ code: 0, output: '' });
});

test('the built-in agent offers that tool, is told of a refusal, and has each call recorded', async () => {
  const project = userProject(projectFiles);
  const moves = [
    move('read_list', { text: 'books' }),
    move('read_list', { text: 'groceries' }),
    move('answer', { text: 'Rice.' }),
  ];
  const provider = await scriptedProvider({ reply: (call) => judgeReply(call) ?? moves[call.turn] });
  const env = { ...provider.envFor.openai, EGO2WEB_DATA: 'data', EGO2WEB_PERCEPTION: 'none' };
  const { code, output } = await project.test(['--project=gpt'], env);
  expect(code, output).toBe(0);
  expect(provider.calls.filter(isAgentCall).at(-1)!.text).toMatch(/no list called "books"[^]*oat milk, rice/);
  const [{ steps }] = episodesOf(project.run, 'gpt');
  expect(steps.slice(1).map(({ action }: any) => action)).toEqual([
    'read the list "books"',
    'read the list "groceries"',
  ]);
});
