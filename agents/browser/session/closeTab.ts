import type { Page } from '@playwright/test';
import { ifAnswered } from '../../../util/timeouts.ts';

const CLOSE_MS = 3000;

/** Chromium sometimes never closes a tab that is in the middle of a navigation. Such a tab ends with its context. */
export async function closeTab(page: Page): Promise<void> {
  await ifAnswered(CLOSE_MS, page.close());
}
