import { execSync } from 'node:child_process';

/** Tests that run a command use `dist`, exactly as an installed package does. */
export default function build() {
  if (!process.env.SKIP_BUILD) execSync('npm run --silent build', { stdio: 'inherit' });
}
