import { spawnSync } from 'node:child_process';
import { chromium, type Browser } from '@playwright/test';
import { requireChromium } from '../agents/browser/requireChromium.ts';
import { messageOf } from '../util/errors.ts';
import { requireFfmpeg } from '../data/video/ffmpeg.ts';

const succeeds = (command: string, args: string[]): boolean =>
  spawnSync(command, args, {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    shell: process.platform === 'win32',
  }).status === 0;

async function works(check: () => unknown): Promise<boolean> {
  try {
    await check();
    return true;
  } catch {
    return false;
  }
}

function installAsRoot(name: string, packages: string[]): void {
  if (process.getuid?.() !== 0 || !succeeds('apt-get', ['--version'])) return;
  console.log(`Installing ${name} from the system's packages…`);
  succeeds('apt-get', ['update', '-qq']);
  succeeds('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages]);
}

/** Runs `work` with the browser that tests would use, and then closes it. */
export async function withChromium<T>(work: (browser: Browser) => Promise<T>): Promise<T> {
  const browser = await chromium.launch({ executablePath: requireChromium() }).catch((error: unknown) => {
    const reason = messageOf(error).split('\n')[0];
    throw new Error(`The browser does not start (${reason}). Run \`npx playwright install --with-deps chromium\`.`);
  });
  return work(browser).finally(() => browser.close());
}

export const browserVersion = (): Promise<string> => withChromium(async (browser) => browser.version());

/** Installs a browser and ffmpeg where they are missing and it can. Otherwise it throws the command to run. */
export async function installMissingPrograms(): Promise<void> {
  if (!process.env.EGO2WEB_CHROMIUM) {
    if (!(await works(requireChromium))) installAsRoot('Chromium', ['chromium', 'fonts-liberation']);
    if (!(await works(requireChromium))) {
      console.log("Downloading Playwright's Chromium…");
      succeeds('npx', ['playwright', 'install', 'chromium']);
    }
  }
  // Playwright's own ffmpeg cannot decode H.264, so it cannot be used instead.
  if (!process.env.EGO2WEB_FFMPEG && !(await works(requireFfmpeg))) installAsRoot('ffmpeg', ['ffmpeg']);
  await browserVersion();
  await requireFfmpeg();
}
