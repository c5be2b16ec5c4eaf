// Playwright starts a new worker after every failed test, and its loader handles each file of ours one by one. So the
// package is shipped as a few bundles. The compiler adds only the types.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { SCAFFOLD, templatePath } from './scaffold.mjs';

/** What Node starts or imports by name. They share their chunks, so a class is the same class in all of them. */
const PROGRAMS = ['index', 'fixtures/runner/reporter', 'fixtures/runner/guestReporter', 'cli/main'];
/** These run alone, and must not load the rest. */
const SMALL_PROGRAMS = ['cli/machine', 'cli/serveSample', 'agents/command/watchdog'];
const PAGE_SCRIPTS = [
  'review/page/label',
  'review/page/verify',
  'reporters/html/client',
  'reporters/html/transcript/client',
];

/** @type {(id: string) => boolean} Every worker needs zod, which is a hundred files. Other packages stay where npm put them. */
const isExternal = (id) => !id.startsWith('.') && !path.isAbsolute(id) && !/^zod\b/.test(id);

/**
 * The chunk of a file that every worker loads. The `ego2web` command shares those that need nothing of Playwright's.
 * @param {string} id
 * @param {import('rolldown').ChunkingContext} graph
 * @returns {string | undefined}
 */
function chunkOf(id, graph) {
  /** @type {(file: string) => Set<string>} */
  const importsOf = (file) => {
    const files = new Set([file]);
    for (const each of files) for (const next of graph.getModuleInfo(each)?.importedIds ?? []) files.add(next);
    return files;
  };
  loadedFirst ??= importsOf(path.resolve('index.ts'));
  if (!loadedFirst.has(id)) return undefined;
  return importsOf(id).has('@playwright/test') ? 'fixtures' : 'core';
}
/** @type {Set<string> | undefined} */
let loadedFirst;

fs.rmSync('dist', { recursive: true, force: true });
await build({
  input: Object.fromEntries(PROGRAMS.map((name) => [name, `./${name}.ts`])),
  platform: 'node',
  external: isExternal,
  preserveEntrySignatures: 'allow-extension',
  output: {
    dir: 'dist',
    chunkFileNames: 'chunks/[name]-[hash].js',
    sourcemap: true,
    minify: false,
    codeSplitting: { groups: [{ name: chunkOf, debugName: 'start-up', includeDependenciesRecursively: false }] },
  },
});
for (const name of SMALL_PROGRAMS) {
  await build({
    input: `./${name}.ts`,
    platform: 'node',
    external: isExternal,
    output: { file: `dist/${name}.js`, codeSplitting: false },
  });
}
for (const name of PAGE_SCRIPTS) await build({ input: `./${name}.ts`, output: { file: `dist/${name}.js` } });
fs.copyFileSync('node_modules/zod/LICENSE', 'dist/chunks/zod.LICENSE');
fs.chmodSync('dist/cli/main.js', 0o755);
for (const file of SCAFFOLD) fs.cpSync(file, templatePath(file));
