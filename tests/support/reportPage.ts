import { existsSync } from 'node:fs';
import path from 'node:path';
import { chromium, type Page } from '@playwright/test';
import { findChromium } from '../../agents/browser/chromium.ts';

/** Opens a static report as if it were served. Gives the addresses outside it that it asked for, none of which is fetched. */
export async function withReport(
  dir: string,
  look: (page: Page) => Promise<void>,
  name = 'index.html',
): Promise<string[]> {
  const browser = await chromium.launch({ executablePath: findChromium() });
  const outside: string[] = [];
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.context().route('**', (route) => {
      const url = new URL(route.request().url());
      const file = path.join(dir, decodeURIComponent(url.pathname));
      if (url.host === 'localhost')
        return existsSync(file) ? route.fulfill({ path: file }) : route.fulfill({ status: 404 });
      outside.push(url.href);
      return route.abort();
    });
    await page.goto(`http://localhost/${name}`);
    await look(page);
    return outside;
  } finally {
    await browser.close();
  }
}
