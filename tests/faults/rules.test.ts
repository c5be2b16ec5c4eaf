import { expect, test } from 'vitest';
import { findOutage } from '../../agents/browser/session/outage.ts';
import type { Visit } from '../../agents/browser/session/visits.ts';
import { failedCallIn } from '../../agents/failedCall.ts';
import { neededSites } from '../../data/tasks/dataset/neededSites.ts';
import { detectSites } from '../../data/tasks/dataset/sites.ts';

const [NO_NAME, REFUSED] = ['net::ERR_NAME_NOT_RESOLVED', 'net::ERR_CONNECTION_REFUSED'];
const visit = (url: string, failure?: string, more: Partial<Visit> = {}): Visit => {
  const asked = new URL(`https://${url}`);
  return { asked, reached: asked, failure, kind: 'page', wasSent: true, ...more };
};
const SEARCH = visit('search.test/');

// The last but one column holds the hosts that answer when they are asked again.
// oxfmt-ignore
test.for<[string, string, Visit[], string[], string | undefined]>([
  ['a look-alike domain', 'on Amazon', [SEARCH, visit('amazon.shop/', NO_NAME)], ['search.test'], undefined],
  ["a site's name in another's subdomain", 'on the Apple website', [SEARCH, visit('apple.forum.com/', NO_NAME)], ['search.test'], undefined],
  ['an invented port', 'on Amazon', [visit('www.amazon.com:8443/', REFUSED)], ['www.amazon.com'], undefined],
  ['an invented page that gives a 500', 'on Amazon', [visit('www.amazon.com/x', 'HTTP 500')], ['www.amazon.com'], undefined],
  ['one broken page, loaded thrice', 'on eBay', [visit('ebay.com/'), ...Array(3).fill(visit('ebay.com/x', 'HTTP 500'))], ['ebay.com'], undefined],
  ['a site that came back', 'on eBay', [visit('ebay.com/', NO_NAME), visit('ebay.com/')], ['ebay.com'], undefined],
  ['a result that leads to a dead site', 'anywhere', [SEARCH, visit('search.test/go', NO_NAME, { reached: new URL('https://old.test') })], ['search.test'], undefined],
  ['only an invented address, on a working network', 'anywhere', [visit('invented.test/', NO_NAME)], ['www.wikipedia.org'], undefined],
  ['a site that was back only afterwards', 'on Amazon', [visit('amazon.com/s', NO_NAME)], ['www.amazon.com', 'amazon.com'], 'site'],
  ['a `www.` that the site does not have', 'on docs.python.org', [visit('www.docs.python.org/', NO_NAME)], ['docs.python.org'], undefined],
  ['an invented ending for a site that is named by a word', 'on Zara', [SEARCH, visit('zara.xyz/', NO_NAME)], ['search.test', 'www.zara.com'], undefined],
  ['a dead subdomain that the site links to', 'on eBay', [visit('ebay.com/'), visit('old.ebay.com/', NO_NAME)], ['ebay.com'], undefined],
  ['a front page that fails for this visitor alone', 'on eBay', [visit('ebay.com/'), visit('ebay.com/', 'HTTP 500'), visit('ebay.com/', 'HTTP 500')], ['ebay.com'], undefined],
  ['a slow front page that the agent did not wait for', 'on eBay', [visit('ebay.com/', 'not waited for')], ['ebay.com'], undefined],
  ['a network that died after the start page', 'on eBay', [SEARCH, visit('other.test/', NO_NAME)], [], 'site'],
  ['a real subdomain of a dead site', 'on Wikipedia', [SEARCH, visit('en.wikipedia.org/wiki/Tea', NO_NAME)], ['search.test'], 'site'],
  ["a country's domain that died", 'on Amazon', [visit('amazon.co.uk/'), visit('amazon.co.uk/s', REFUSED)], ['www.amazon.com'], 'site'],
  ['the second of two sites', 'on eBay and Best Buy', [visit('ebay.com/'), visit('www.bestbuy.com/', 'HTTP 504')], ['ebay.com'], 'site'],
  ['a site named by its address', 'on docs.python.org', [SEARCH, visit('docs.python.org/3/', 'no answer')], ['search.test'], 'site'],
  ['a one-page app whose server died', 'on Etsy', [visit('etsy.com/'), visit('etsy.com/api', REFUSED, { kind: 'data' })], [], 'site'],
  ['a search engine, with the whole network down', 'on Amazon', [visit('engine.test/', NO_NAME)], [], 'machine'],
])('%s', async ([, where, visits, up, owner]) => {
  const instruction = `Find it ${where}.`;
  const task = { id: '1', domain: 'Others', instruction, sites: detectSites(instruction) };
  const sites = neededSites(task, visits[0] === SEARCH ? SEARCH.asked.href : undefined);
  const probe = async (urls: string[]) => (urls.some((url) => up.includes(new URL(url).host)) ? undefined : NO_NAME);
  expect((await findOutage(sites, visits, probe))?.owner).toBe(owner);
});

/** As Playwright for Python 1.66 ends a traceback. */
const PYTHON = `Traceback (most recent call last):
  File "playwright/_impl/_connection.py", line 559, in wrap_api_call
    raise rewrite_error(error, f"{parsed_st['apiName']}: {error}") from None
playwright._impl._errors.TimeoutError: Locator.click: Timeout 300ms exceeded.
Call log:
  - waiting for get_by_role("link", name="Absent")
`;

test("a Python command's uncaught locator error is shown with its locator", () => {
  const shown = 'Locator.click: Timeout 300ms exceeded. It was waiting for get_by_role("link", name="Absent").';
  expect([failedCallIn(PYTHON), failedCallIn(PYTHON.replaceAll('\n', '\r\n'))]).toEqual([shown, shown]);
});

test.for([
  `${PYTHON}\nDuring handling of the above exception, another exception occurred:\n\nKeyError: 'name'`,
  `${PYTHON}No key is set.`,
  'playwright._impl._errors.TimeoutError: BrowserType.connect_over_cdp: Timeout 30000ms exceeded.',
  'page.evaluate: ReferenceError: x is not defined',
])('any other end is a crash: %#', (log) => expect(failedCallIn(log)).toBeUndefined());
