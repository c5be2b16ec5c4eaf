import { execSync } from 'node:child_process';

/**
 * Tests that run a command use `dist`, exactly as an installed package does. A test that runs one file of ours in a
 * process of its own finds it in `.compiled`.
 */
export default function build() {
  if (process.env.SKIP_BUILD) return;
  execSync('npm run --silent build && npx tsc --noCheck --declaration false --outDir .compiled', { stdio: 'inherit' });
}
