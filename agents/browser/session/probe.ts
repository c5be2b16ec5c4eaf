import type { Browser, BrowserContext } from '@playwright/test';
import { ifAnswered, ignore, LATE, within } from '../../../util/timeouts.ts';
import { CAPTCHA_FRAME, CAPTCHA_SELECTOR } from '../guards/captchas.ts';
import { addressRule, guardRequests, type AddressRule } from '../guards/network.ts';
import { findWall } from '../observe/walls.ts';
import { readFacts } from '../page/facts.ts';
import { Notices } from './notices.ts';
import { isRedirect, isTabsPage } from './requests.ts';
import { ANSWER_MS, failureOfStatus, NO_ANSWER } from './visits.ts';

const CLOSE_MS = 3000;

/** Asks for these addresses now. Gives nothing if any of them answers, and otherwise why the first one did not. */
export type Probe = (urls: string[]) => Promise<string | undefined>;

async function failureAt(context: BrowserContext, rule: AddressRule, url: string): Promise<string | undefined> {
  const page = await context.newPage();
  const guard = { rule, allowPurchases: false, notices: new Notices(), isOurs: () => true };
  await guardRequests(await context.newCDPSession(page), guard);
  // `goto` throws for some answers, such as an empty 404.
  let [status, reason] = [0, NO_ANSWER];
  page.on('response', (response) => {
    if (!isRedirect(response)) status = response.status();
  });
  page.on('requestfailed', (request) => {
    if (isTabsPage(request)) reason = request.failure()!.errorText;
  });
  await page.goto(url, { waitUntil: 'domcontentloaded', timeout: ANSWER_MS }).catch(ignore);
  // The guard's refusal shows no outage.
  if (!status) return reason === 'net::ERR_ABORTED' ? undefined : reason;
  if (!failureOfStatus(status)) return undefined;
  // Some sites show their CAPTCHA with status 503, and that is an answer.
  const facts = await page.evaluate(readFacts, [CAPTCHA_FRAME, CAPTCHA_SELECTOR] as const).catch(ignore);
  return facts && findWall({ ...facts, url, status }) ? undefined : failureOfStatus(status);
}

/**
 * Asks in a new context of this browser. It has the project's proxy and resolver, and nothing that an agent has set:
 * no cookie, route, header or offline mode. A probe that cannot be made is no evidence of an outage.
 */
export function probeWith(browser: Browser, allowedHosts: readonly string[]): Probe {
  return async (urls) => {
    const [first, ...others] = new Set(urls);
    const context = first && (await ifAnswered(ANSWER_MS, browser.newContext()));
    if (!context) return undefined;
    const rule = addressRule(allowedHosts);
    const ask = async (url: string): Promise<string | undefined> => {
      const failure = await within(2 * ANSWER_MS, failureAt(context, rule, url)).catch(ignore);
      return failure === LATE ? NO_ANSWER : failure;
    };
    try {
      await context.route('**', (route) => (isTabsPage(route.request()) ? route.continue() : route.abort()));
      const failure = await ask(first);
      return failure && (await Promise.all(others.map(ask))).every(Boolean) ? failure : undefined;
    } finally {
      await ifAnswered(CLOSE_MS, context.close());
    }
  };
}
