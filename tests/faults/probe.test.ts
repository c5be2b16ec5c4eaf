import { expect, test } from 'vitest';
import { probeWith } from '../../agents/browser/session/probe.ts';
import { launch, serve, sharedBrowser } from '../browser/support.ts';

const WALL = '<title>Just a moment</title><h1>Verify you are human</h1><div class="g-recaptcha">CAPTCHA</div>';

test('a 404 and a CAPTCHA are answers, a 503 is none, and no redirect gets past the guard', async () => {
  const other = await serve({ '/': 'Private' });
  const { origin } = await serve({
    '/': `<img src="${other.origin}/">`,
    '/down': (response) => response.writeHead(503).end('Down'),
    '/empty': (response) => response.writeHead(404).end(),
    '/wall': (response) => response.writeHead(503).end(WALL),
    '/moved': (response) => response.writeHead(302, { location: '/down' }).end(),
    '/away': (response) => response.writeHead(302, { location: other.origin }).end(),
  });
  const probe = probeWith(await sharedBrowser(), [origin]);
  const ask = (...paths: string[]) => probe(paths.map((path) => origin + path));
  expect([await ask('/down'), await ask('/moved')]).toEqual(['HTTP 503', 'HTTP 503']);
  for (const path of ['/', '/empty', '/wall', '/away']) expect(await ask('/down', path), path).toBeUndefined();
  expect(other.hits).toEqual([]);
});

test('a page that answers 200 with a Location header is no redirect, and is an answer', async () => {
  const { origin } = await serve({ '/': (response) => response.writeHead(200, { location: '/' }).end('Up') });
  expect(await probeWith(await sharedBrowser(), [origin])([origin])).toBeUndefined();
});

test('a probe that cannot be made shows no outage', async () => {
  const { origin } = await serve({ '/': (response) => response.writeHead(503).end('Down') });
  const browser = await launch();
  await browser.close();
  expect(await probeWith(browser, [origin])([origin])).toBeUndefined();
});
