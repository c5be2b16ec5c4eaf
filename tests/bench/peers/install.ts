import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findPython, requireBrowserUse } from '../../../agents/browser-use/agent.ts';
import { readJson, ROOT } from '../../support/commands.ts';

const HOME = path.join(tmpdir(), 'ego2web-peers');
const REQUIREMENTS = path.join(ROOT, 'agents/browser-use/requirements.txt');

/** Runs the commands in a folder outside the project, unless they have already finished there for these versions. */
function installOnce(name: string, versions: string, commands: string[][]) {
  const [dir, stamp] = [path.join(HOME, name), path.join(HOME, name, 'installed.txt')];
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === versions) return dir;
  mkdirSync(dir, { recursive: true });
  for (const [program, ...args] of commands) execFileSync(program!, args, { cwd: dir, stdio: 'inherit' });
  writeFileSync(stamp, versions);
  return dir;
}

/** The command that runs one of the scripts here among the peers' packages. */
export function nodePeer(script: string) {
  const { version } = readJson(ROOT, 'node_modules/@playwright/test/package.json');
  // Stagehand 4 needs Node 22.
  const peers = ['@midscene/web@1.13.1', '@browserbasehq/stagehand@3.7.3'];
  const packages = [...peers, `playwright@${version}`, `@playwright/test@${version}`];
  const flags = ['--prefix=.', '--ignore-scripts', '--legacy-peer-deps', '--no-audit', '--no-fund'];
  const dir = installOnce('npm', packages.join(' '), [['npm', 'install', ...flags, ...packages]]);
  cpSync(path.join(import.meta.dirname, script), path.join(dir, script));
  return [process.execPath, path.join(dir, script)];
}

/** The same for Browser-Use, with the project's Python if that has it. */
export async function pythonPeer(script: string) {
  const install = () =>
    installOnce('python', readFileSync(REQUIREMENTS, 'utf8'), [
      ['python3', '-m', 'venv', '.'],
      ['bin/python', '-m', 'pip', 'install', '--quiet', '-r', REQUIREMENTS],
    ]);
  const python = await requireBrowserUse().then(findPython, () => path.join(install(), 'bin/python'));
  return [python, path.join(import.meta.dirname, script)];
}
