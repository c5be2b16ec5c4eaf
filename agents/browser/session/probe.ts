import type { BrowserContext } from '@playwright/test';
import { ignore, within } from '../../../util/timeouts.ts';
import { closeTab } from './tab.ts';
import { failureOfStatus } from './visits.ts';

const PROBE_MS = 15_000;

/** Says whether any of these addresses answers now. */
export type Probe = (urls: string[]) => Promise<boolean>;

async function answers(context: BrowserContext, url: string): Promise<boolean> {
  const page = await context.newPage();
  try {
    const cdp = await context.newCDPSession(page);
    await cdp.send('Network.enable');
    await cdp.send('Network.setCacheDisabled', { cacheDisabled: true });
    await cdp.send('Network.setBypassServiceWorker', { bypass: true });
    // `goto` throws for some answers, such as an empty 404.
    let status: number | undefined;
    page.on('response', (response) => {
      if (response.request().isNavigationRequest() && !('location' in response.headers())) status ??= response.status();
    });
    // A guard's refusal shows no outage.
    let wasRefused = false;
    page.on('requestfailed', (request) => (wasRefused ||= request.failure()?.errorText === 'net::ERR_ABORTED'));
    await page.goto(url, { waitUntil: 'commit', timeout: PROBE_MS }).catch(ignore);
    return status === undefined ? wasRefused : !failureOfStatus(status);
  } finally {
    await closeTab(page);
  }
}

/** Asks in a tab of the agent's own browser, so that its proxy, resolver and guards apply. */
export function probeIn(context: BrowserContext): Probe {
  // Opening a tab and its CDP calls have no timeout of their own. A probe that hangs has had no answer.
  const ask = async (url: string): Promise<boolean> => (await within(2 * PROBE_MS, answers(context, url))) === true;
  return async (urls) => {
    const [first, ...others] = new Set(urls);
    if (!first) return false;
    if (await ask(first)) return true;
    return (await Promise.all(others.map(ask))).includes(true);
  };
}
