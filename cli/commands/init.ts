import fs from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { packagePath } from '../../data/util/paths.ts';
import { SCAFFOLD, templatePath } from '../scaffold.mjs';

const IGNORED = ['.env', 'node_modules/', 'runs/', 'datasets/', 'test-results/', 'playwright-report/', 'blob-report/'];

/** A config in another language counts too: Playwright would silently prefer ours to it. */
function existingVersionOf(file: string): string | undefined {
  const isConfig = file.startsWith('playwright.config');
  const names = isConfig ? ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].map((end) => `playwright.config.${end}`) : [file];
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

function advice(): string[] {
  const config = existingVersionOf('playwright.config.ts') ?? '';
  const ignored = fs.readFileSync('.gitignore', 'utf8');
  const unignored = ['.env', 'runs', 'datasets'].filter((name) => !ignored.includes(name));
  return [
    ...(fs.readFileSync(config, 'utf8').includes('ego2webConfig')
      ? []
      : [`Add these to ${config}:\n\n${fs.readFileSync(packagePath(templatePath('playwright.config.ts')), 'utf8')}`]),
    ...(unignored.length > 0 ? [`Add to .gitignore, so that no key or run is committed: ${unignored.join(' ')}`] : []),
    'Next: `npx ego2web doctor` checks this machine, and `npx playwright test` runs the sample with no key.',
  ];
}

function init(): void {
  for (const file of SCAFFOLD) write(file, fs.readFileSync(packagePath(templatePath(file)), 'utf8'));
  write('.gitignore', `${IGNORED.join('\n')}\n`);
  console.log(`\n${advice().join('\n')}`);
}

export function define(command: Command): void {
  command.action(init);
}
