// `npm start` and `npm test` on a fresh clone. It is JavaScript because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

/**
 * Runs a command in this terminal, and ends this process if it fails.
 * @param {string} command
 * @param {string[]} args
 * @returns {void}
 */
function run(command, args) {
  const { status } = spawnSync(command, args, { stdio: 'inherit', shell: process.platform === 'win32' });
  if (status !== 0) process.exit(status ?? 1);
}

/** @returns {Promise<void>} */
async function setUp() {
  /** @type {{ dependencies: object, devDependencies: object }} */
  const { dependencies, devDependencies } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
  if (!Object.keys({ ...dependencies, ...devDependencies }).every((name) => fs.existsSync(`node_modules/${name}`))) {
    console.log('Installing npm packages…');
    // Two SDKs declare Node 22 and work on 20. Their warnings would fill a newcomer's first screen.
    run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
  }
  run('npm', ['run', '--silent', 'build']);
  /** @type {typeof import('./machine.ts')} */
  const { installMissingPrograms } = await import(new URL('../dist/cli/machine.js', import.meta.url).href);
  await installMissingPrograms().catch((/** @type {Error} */ error) => {
    console.error(error.message);
    process.exit(1);
  });
}

const [script, ...args] = process.argv.slice(2);
await setUp();
if (script === 'start') {
  // The baseline is meant to fail some tasks, and a first run must spend nothing, whatever keys are about.
  process.env.EGO2WEB_MIN_SUCCESS ||= '0';
  process.env.EGO2WEB_JUDGE ||= 'none';
  process.env.EGO2WEB_DATA ||= 'data/sample/dataset';
  run('npx', ['playwright', 'test', ...args]);
} else if (script === 'test') {
  run('npx', ['vitest', 'run', '--project', 'main', ...args]);
}
