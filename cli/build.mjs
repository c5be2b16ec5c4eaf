// Playwright starts a new worker after every failed test, and its loader handles each file of ours one by one. So the
// package is shipped as a few bundles. The compiler adds only the types.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { SCAFFOLD, templatePath } from './scaffold.mjs';

/** They share their chunks, so a class is the same class in all of them. */
const ENTRIES = ['index', 'fixtures/runner/reporter', 'fixtures/runner/guestReporter', 'cli/main'];
/** These run alone, and must not load the rest. */
const PROGRAMS = ['cli/machine', 'cli/serveSample', 'agents/command/watchdog'];
const PAGE_SCRIPTS = [
  'review/page/label',
  'review/page/verify',
  'reporters/html/client',
  'reporters/html/transcript/client',
];

/** Every worker needs these packages. The others stay where npm put them, and are loaded when they are used. */
const BUNDLED = ['zod', 'p-limit', 'yocto-queue', 'fastest-levenshtein', 'image-size'];

/** Files that are loaded together make one chunk: first what a config needs, and then what any task needs. */
const STAGES = {
  config: ['index', 'fixtures/runner/reporter'],
  task: [
    'fixtures/worker/agent',
    'fixtures/worker/contexts/video',
    'fixtures/worker/contexts/history',
    'agents/browser/open',
  ],
};

/** @type {Map<string, Set<string>>} */
const imports = new Map();

/** @type {(file: string, graph: import('rolldown').ChunkingContext) => Set<string>} Itself and all that it imports. */
function importsOf(file, graph) {
  const files = imports.get(file) ?? new Set([file]);
  if (imports.has(file)) return files;
  for (const each of files) for (const next of graph.getModuleInfo(each)?.importedIds ?? []) files.add(next);
  imports.set(file, files);
  return files;
}

/** @type {(file: string, graph: import('rolldown').ChunkingContext) => string | undefined} */
function chunkOf(file, graph) {
  const [stage] =
    Object.entries(STAGES).find(([, roots]) =>
      roots.some((root) => importsOf(path.resolve(`${root}.ts`), graph).has(file)),
    ) ?? [];
  // The `ego2web` command shares the files that need nothing of Playwright's, which is slow to load.
  return stage && (importsOf(file, graph).has('@playwright/test') ? `${stage}-playwright` : stage);
}

/** @type {import('rolldown').InputOptions} */
const forNode = {
  platform: 'node',
  external: (id) => !id.startsWith('.') && !path.isAbsolute(id) && !BUNDLED.some((name) => id.split('/')[0] === name),
};

fs.rmSync('dist', { recursive: true, force: true });
await build({
  ...forNode,
  input: Object.fromEntries(ENTRIES.map((name) => [name, `./${name}.ts`])),
  preserveEntrySignatures: 'allow-extension',
  output: {
    dir: 'dist',
    chunkFileNames: 'chunks/[name]-[hash].js',
    sourcemap: true,
    comments: false,
    codeSplitting: { groups: [{ name: chunkOf, debugName: 'stages', includeDependenciesRecursively: false }] },
  },
});
for (const name of PROGRAMS) {
  await build({ ...forNode, input: `./${name}.ts`, output: { file: `dist/${name}.js`, codeSplitting: false } });
}
for (const name of PAGE_SCRIPTS) await build({ input: `./${name}.ts`, output: { file: `dist/${name}.js` } });
// This one is put in every frame that an agent opens, so it is kept small.
await build({
  input: './agents/browser/page/main.ts',
  output: { file: 'dist/agents/browser/page/main.js', format: 'iife', name: 'pageScript', minify: true },
});
for (const name of BUNDLED) {
  const licence = fs.readdirSync(`node_modules/${name}`).find((file) => /^licen[cs]e/i.test(file));
  fs.cpSync(`node_modules/${name}/${licence}`, `dist/licences/${name}.txt`);
}
fs.chmodSync('dist/cli/main.js', 0o755);
for (const file of SCAFFOLD) fs.cpSync(file, templatePath(file));
