import fs from 'node:fs';
import { chromium } from '@playwright/test';
import { InputError } from '../../util/errors.ts';
import { findChromium } from './chromium.ts';

/** As `findChromium`, but says how to get a browser when Playwright's own is missing too. */
export function requireChromium(): string | undefined {
  const found = findChromium();
  if (found || fs.existsSync(chromium.executablePath())) return found;
  throw new InputError(
    'No browser was found. Run `npx playwright install --with-deps chromium`, or set EGO2WEB_CHROMIUM to the path of Chromium or Chrome.',
  );
}
