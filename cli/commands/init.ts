import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Command } from 'commander';
import { z } from 'zod';
import { packagePath } from '../../util/paths.ts';
import { tokensOf } from '../../util/tokens.ts';
import { configEdit } from '../configEdit.ts';
import { SCAFFOLD, templatePath } from '../scaffold.mjs';

const IGNORED = ['.env', 'node_modules/', 'runs/', 'datasets/', 'test-results/', 'playwright-report/', 'blob-report/'];
const CONFIG = 'playwright.config.ts';
const SPECS = 'tests';

/** A config in another language counts too: Playwright would silently prefer ours to it. */
function existingVersionOf(file: string): string | undefined {
  const names =
    file === CONFIG ? ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].map((end) => file.replace(/ts$/, end)) : [file];
  return names.find((name) => fs.existsSync(name));
}

function write(file: string, content: string): void {
  const existing = existingVersionOf(file);
  if (!existing) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { flag: 'wx' });
  }
  console.log(existing ? `  kept     ${existing}` : `  created  ${file}`);
}

/** Those that a first run is likely to want. Any other shipped project can be added to the list by its name. */
const FIRST_PROJECTS = ['offline', 'gemini', 'gpt', 'claude', 'persona-offline'];

const listingSchema = z.object({
  config: z.object({ rootDir: z.string(), projects: z.array(z.object({ name: z.string() })) }),
});

/** The config as Playwright resolves it, since it may compute its settings. Absent if Playwright cannot load it. */
function resolvedConfig(): z.infer<typeof listingSchema>['config'] | undefined {
  const dir = fs.mkdtempSync(path.join(tmpdir(), 'ego2web-init-'));
  const listing = path.join(dir, 'listing.json');
  const playwright = createRequire(import.meta.url).resolve('@playwright/test/cli');
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: listing };
  spawnSync(process.execPath, [playwright, 'test', '--list', '--reporter=json', 'no-such-spec'], {
    env,
    stdio: 'ignore',
  });
  const text = fs.existsSync(listing) ? fs.readFileSync(listing, 'utf8') : undefined;
  fs.rmSync(dir, { recursive: true });
  return text === undefined ? undefined : listingSchema.parse(JSON.parse(text)).config;
}

const usesUs = (config: string): boolean =>
  tokensOf(fs.readFileSync(config, 'utf8')).some(({ text }) => /^(ego2webConfig|withEgo2Web)$/.test(text));

function configAdvice(config: string, projects: string[]): string[] {
  const options = `{ projects: [${projects.map((name) => `'${name}'`).join(', ')}] }`;
  const edit = configEdit(config, fs.readFileSync(config, 'utf8'), options);
  const meaning = 'Only the projects that it names run tasks. You can add your own, or other shipped ones.';
  if (!edit) {
    return [
      `In ${config}, import withEgo2Web from 'playwright-ego2web' and export withEgo2Web(yourConfig, ${options}).`,
      meaning,
    ];
  }
  return [
    `Make this edit to ${config}. Your settings stay, and \`npx playwright test\` runs what it did.`,
    meaning,
    '',
    ...edit,
    '',
  ];
}

function ignoreAdvice(): string[] {
  const ignored = fs.readFileSync('.gitignore', 'utf8');
  const unignored = ['.env', 'runs', 'datasets'].filter((name) => !ignored.includes(name));
  return unignored.length > 0 ? [`Add to .gitignore, so that no key or run is committed: ${unignored.join(' ')}`] : [];
}

/** `npm ci` on a runner finds a package that was installed from a file only if that file is in the repository. */
function commitAdvice(): string[] {
  const manifest = fs.existsSync('package.json') ? fs.readFileSync('package.json', 'utf8') : '';
  const file = /"playwright-ego2web":\s*"file:([^"]+)"/.exec(manifest)?.[1];
  const advice = 'To run in GitHub Actions, commit these files with package.json and package-lock.json.';
  if (!file) return [advice];
  const isInside = !path.relative('.', file).startsWith('..');
  return [
    advice,
    isInside
      ? `Commit ${file} too, or \`npm ci\` cannot find the package.`
      : `The package was installed from ${file}, which \`npm ci\` cannot find there. Copy its tarball into this project, install that, and commit it.`,
  ];
}

function init(): void {
  const config = existingVersionOf(CONFIG);
  const resolved = config ? resolvedConfig() : undefined;
  const testDir = (resolved && path.relative('.', resolved.rootDir)) || SPECS;
  const needsEdit = config !== undefined && !usesUs(config);
  // A shipped project gives way to a user's own of the same name.
  const taken = needsEdit ? resolved?.projects.map(({ name }) => name.toLowerCase()) : undefined;
  const projects = FIRST_PROJECTS.map((name) => (taken?.includes(name) ? `ego2web-${name}` : name));
  for (const file of SCAFFOLD) {
    const target = path.dirname(file) === SPECS ? path.join(testDir, path.basename(file)) : file;
    write(target, fs.readFileSync(packagePath(templatePath(file)), 'utf8'));
  }
  write('.gitignore', `${IGNORED.join('\n')}\n`);
  const runSample = `npx playwright test${config ? ` --project=${projects[0]}` : ''}`;
  const advice = [
    ...(!config || resolved
      ? []
      : [`Playwright could not load ${config}. If its testDir is not ${SPECS}, move the two specs there.`]),
    ...(needsEdit ? configAdvice(config, projects) : []),
    ...ignoreAdvice(),
    ...commitAdvice(),
    `Next: \`npx ego2web doctor\` checks this machine, and \`${runSample}\` runs the sample with no key.`,
  ];
  console.log(`\n${advice.join('\n')}`);
}

export function define(command: Command): void {
  command.action(init);
}
