import { chromium, expect as playwrightExpect, type Browser } from '@playwright/test';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { ego2web } from './commands.ts';

/** Playwright's assertions, which wait for the page, with slack for a busy machine. */
export const expectPage = playwrightExpect.configure({ timeout: 60_000 });

/** Launches one browser for the test file. The function that it gives runs `ego2web ...args` and opens its page. */
export function useReviewPages() {
  let browser: Browser;
  beforeAll(async () => void (browser = await chromium.launch({ executablePath: findChromium() })));
  afterAll(() => browser?.close());

  return async (args: string[]) => {
    const command = ego2web(args);
    let ended = false;
    void command.then(() => (ended = true));
    const stop = () => (ended || command.kill('SIGINT'), command);
    onTestFinished(() => stop().then(() => {}));
    await expectPage.poll(() => ended || command.outputSoFar().includes('Ctrl-C')).toBe(true);
    const url = /http:\S+/.exec(command.outputSoFar())?.[0];
    if (!url) throw new Error(command.outputSoFar());

    const page = await browser.newPage({ viewport: { width: 1366, height: 650 } });
    onTestFinished(() => page.close());
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await page.goto(url);
    const heading = page.locator('header h1');
    await expectPage(heading).not.toBeEmpty();

    /** Presses the keys in turn, then waits until the page is headed `next` and takes decisions again. */
    async function press(keys: string, next?: string) {
      for (const key of keys.split(' ')) await page.keyboard.press(key);
      if (next) await expectPage(heading).toHaveText(next);
      if (next) await ready();
    }
    const ready = () => page.waitForFunction(() => !document.querySelector('[aria-disabled=true]'));
    /** Opens a field with `key`, replaces its text and leaves it. */
    async function write(key: string, text: string) {
      await press(`${key} ControlOrMeta+a`);
      await page.keyboard.insertText(text);
      await press('Enter');
    }
    return { page, url, heading, alert: page.getByRole('alert'), errors, ready, press, write, stop };
  };
}
