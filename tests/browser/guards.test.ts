import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratch } from '../support/commands.ts';
import { centreOf, crossSiteFrame, launch, serve, visit } from './support.ts';

describe('addresses', () => {
  test('of another local server are reached by no navigation, redirect, frame, worker or socket', async () => {
    const other = await serve();
    const { act, click, page, steps, origin, hits } = await visit({
      '/': `<a href="${other.origin}/link">Link</a> <a href=/redirect>Redirect</a> <a href="${other.origin}/tab" target=_blank>Tab</a>
        <img src="${other.origin}/image"><img src=/redirect><iframe src="${other.origin}/frame"></iframe>${crossSiteFrame('/frame')}`,
      '/frame': `<img src="${other.origin}/in-frame">`,
      '/redirect': (response) => response.writeHead(302, { location: `${other.origin}/redirected` }).end(),
      '/worker.js': `const tried = fetch('${other.origin}/worker', { mode: 'no-cors' }).catch(() => fetch('/refused'));
        addEventListener('install', (event) => event.waitUntil(tried))`,
    });
    expect(steps[0]).toMatchObject({
      error: undefined,
      notices: [expect.stringContaining(`Refused to reach ${other.origin}`)],
    });
    await page.evaluate(async (port) => {
      new Worker('/worker.js');
      new SharedWorker('/worker.js');
      await navigator.serviceWorker.register('/worker.js');
      navigator.sendBeacon(`http://127.0.0.1:${port}/beacon`);
      const hosts = [`127.0.0.1:${port}`, location.host];
      await Promise.all(
        hosts.map((host) => new Promise((resolve) => (new WebSocket(`ws://${host}/socket`).onclose = resolve))),
      );
    }, other.port);
    await expect.poll(() => hits.filter((hit) => hit === 'GET /refused'), { timeout: 30_000 }).toHaveLength(3);
    expect(hits).toContain('UPGRADE /socket');

    const refused = { url: `${origin}/`, error: expect.stringContaining('local or private address') };
    expect(await click('Link')).toMatchObject(refused);
    expect(await click('Redirect')).toMatchObject(refused);
    expect(await act({ type: 'navigate', url: '/redirect' })).toMatchObject(refused);
    expect(await act({ type: 'navigate', url: `http://0x7f.1:${other.port}` })).toMatchObject(refused);
    expect(await click('Tab')).toMatchObject(refused);
    expect(other.hits).toEqual([]);
  });

  test('of files and of the browser itself stay closed, whoever asks', async () => {
    const file = pathToFileURL(path.join(scratch({ 'note.txt': 'A private note' }), 'note.txt')).href;
    const { act, browser, page } = await visit('<p>Start');
    for (const url of [file, 'chrome://version']) {
      expect((await act({ type: 'navigate', url })).error).toContain('only http and https');
      await expect(browser.page.goto(url)).rejects.toThrow('only http and https');
    }
    // The unwrapped page stands for a process that drives the browser over CDP.
    await expect(page.goto(file)).rejects.toThrow('ERR_ABORTED');
    await page.goto('chrome://version');
    expect(await browser.record('look at the version')).toMatchObject({
      url: 'about:blank',
      error: expect.stringContaining('chrome://version'),
    });
  });

  test("that are local are closed to a public page's workers by Chromium itself", async () => {
    const other = await serve();
    const site = await serve({
      '/': '<p>A public site',
      '/worker.js': `new WebSocket('ws://127.0.0.1:${other.port}').onclose = () => postMessage('closed')`,
    });
    const chromium = await launch([`--ip-address-space-overrides=127.0.0.1:${site.port}=public`]);
    onTestFinished(() => chromium.close());
    const { page } = await visit('', { chromium, startUrl: site.origin });
    await page.evaluate(() => new Promise((resolve) => (new Worker('/worker.js').onmessage = () => resolve(true))));
    expect(other.hits).toEqual([]);
  });

  test('can be allowed, and are still served from the HTTP cache', async () => {
    const other = await serve({
      '/lib.js': (response) => response.writeHead(200, { 'cache-control': 'max-age=600' }).end(''),
    });
    const page = `<script src="${other.origin}/lib.js"></script><a href=/next>Next</a>`;
    const { click } = await visit({ '/': page, '/next': page }, { allowedHosts: [`127.0.0.1:${other.port}`] });
    expect((await click('Next')).notices).toEqual([]);
    expect(other.hits).toEqual(['GET /lib.js']);
  });
});

describe('purchases', () => {
  const shop = {
    '/': `<button onclick="fetch('/cart', { method: 'POST' })">Add to cart</button>
      <form method=post action=/buy><input aria-label=Note><input aria-label="Card number"><button><b>Place order</b></button></form>
      <button onclick="fetch('/api/orders/submit', { method: 'POST' })">Continue</button>
      <button onclick="confirm('You will be charged $5.') && fetch('/buy', { method: 'POST' })">Upgrade</button>
      ${crossSiteFrame('/wallet')}`,
    '/wallet': `<button onclick="fetch('/buy', { method: 'POST' })">Pay $5.00</button>`,
    '/buy': 'Thank you',
  };

  test('are refused and recorded however they are tried, while the cart fills', async () => {
    const { act, click, target, browser, page, hits, steps } = await visit(shop);
    await click('Add to cart');
    await click('Place order');
    await act({ type: 'click', target: centreOf(await page.getByText('Place order').boundingBox()) });
    await act({ type: 'type', target: target('Note'), text: 'hi', submit: true });
    await act({ type: 'type', target: target('Card number'), text: '42' });
    for (const name of ['Continue', 'Upgrade', 'Pay $5.00']) await click(name);
    await expect(browser.page.getByText('Place order').click()).rejects.toThrow('not allowed');
    await page.getByText('Place order').click();
    await browser.record('click the last button');

    expect(hits.filter((hit) => hit.startsWith('POST'))).toEqual(['POST /cart']);
    expect(await page.getByLabel('Card number').inputValue()).toBe('');
    expect(steps.map(({ error }) => /placing an order or paying/.test(error ?? ''))).toEqual([
      false,
      false,
      ...Array(9).fill(true),
    ]);
    expect(steps[2]).toMatchObject({
      action: 'click button "Place order"',
      error: expect.stringContaining('Nothing was bought'),
    });
  });

  test('are refused when the middle button would open them in a new tab', async () => {
    const { act, target, hits } = await visit({ '/': '<a href=/buy>Place order</a>', '/buy': 'Thank you' });
    expect((await act({ type: 'click', target: target('Place order'), button: 'middle' })).error).toContain(
      'not allowed',
    );
    await act({ type: 'wait', seconds: 0.5 });
    expect(hits).toEqual(['GET /']);
  });

  test('go through where they are allowed', async () => {
    const { click } = await visit(shop, { allowPurchases: true });
    expect((await click('Place order')).snapshot).toContain('Thank you');
  });
});

test('no password reaches an observation, a step or the answer', async () => {
  const { act, click, target, browser, page, steps, first, hits } = await visit({
    '/': `<form action=/in><input type=password name=a aria-label=First><input type=password name=b aria-label=Second>
      <input type=password name=c aria-label=Third><input type=password name=d aria-label=Fourth><button>Enter</button></form>
      <button onclick="document.forms[0].a.type = 'text'">Show</button>${crossSiteFrame('/frame')}`,
    '/frame':
      '<p><template shadowrootmode=open><input type=password aria-label=Saved value=zebra-saved></template></p>',
    '/in': (response, request) =>
      response.end(`<title>${request.url}</title><a href="${request.url}">${decodeURIComponent(request.url!)}</a>`),
  });
  const seen = [
    first,
    await act({ type: 'type', target: target('First'), text: 'zebra "one" & ü' }, 'I will type zebra "one" & ü'),
    await click('Show'),
    await act([
      { type: 'click', target: centreOf(await page.getByLabel('Second').boundingBox()) },
      { type: 'type', text: 'zebra-two' },
      { type: 'press', keys: 'Z' },
    ]),
    await act({ type: 'type', target: { ref: 'e999' }, text: 'zebra-astray' }),
    await act({ type: 'read' }),
  ];
  await browser.page.getByLabel('Third').fill('zebra-three');
  await page.getByLabel('Fourth').pressSequentially('zebra-four');
  seen.push(await browser.record('type zebra-four'), await click('Enter'));

  expect(hits.at(-1)).toBe('GET /in?a=zebra+%22one%22+%26+%C3%BC&b=zebra-twoZ&c=zebra-three&d=zebra-four');
  expect(JSON.stringify([seen, steps], (key, value) => (key === 'screenshot' ? undefined : value))).not.toContain(
    'zebra',
  );
  expect(steps[1]!.action).toBe('type "••••••" into textbox "First"');
  expect(steps[3]!.action).toContain('press a key in textbox "Second"');
  expect(browser.scrub('I used zebra-three.')).toBe('I used ••••••.');
});

test.each(['password', 'text'])('a password is typed over and added to while its field is of type %s', async (type) => {
  const { act, target, browser, page, steps } = await visit('<input type=password aria-label=Secret>');
  await act({ type: 'type', target: target('Secret'), text: 'zebra-first' });
  await page.getByLabel('Secret').evaluate((field, value) => field.setAttribute('type', value), type);
  await act([
    { type: 'press', keys: 'Control+A' },
    { type: 'type', text: 'zebra-2' },
  ]);
  await act({ type: 'type', target: target('Secret'), text: '-more' });
  expect(await page.getByLabel('Secret').inputValue()).toBe('zebra-2-more');
  await browser.page.getByLabel('Secret').fill('zebra-filled');
  expect(await page.getByLabel('Secret').inputValue()).toBe('zebra-filled');
  expect(steps.flatMap(({ error, notices }) => [error ?? [], notices].flat())).toEqual([]);
  expect(JSON.stringify(steps)).not.toContain('zebra');
});

describe('walls', () => {
  test('on a later step block the episode, and their CAPTCHA cannot be worked on', async () => {
    const { act, click, target, browser, steps, hits, origin } = await visit({
      '/': '<a href=/check>Search</a>',
      '/check': (response) =>
        response.writeHead(403)
          .end(`<h1>Verify you are human</h1><form action=/solved><input aria-label=Answer><button>Send</button></form>
          <a href=/>Home</a>${crossSiteFrame('/recaptcha/api2/anchor')}`),
      '/recaptcha/api2/anchor': `<input type=checkbox aria-label=Human onclick="fetch('/solved')">`,
    });
    const block = { kind: 'captcha', url: `${origin}/check`, evidence: 'HTTP 403: "Verify you are human"' };
    expect((await click('Search')).block).toEqual(block);
    expect(steps[1]!.screenshot).toBeDefined();
    for (const name of ['Human', 'Send']) expect((await click(name)).error).toContain('CAPTCHA');
    expect((await act({ type: 'type', target: target('Answer'), text: 'x', submit: true })).error).toContain('CAPTCHA');
    expect(hits.join()).not.toContain('solved');

    expect((await click('Home')).block).toBeUndefined();
    await click('Search');
    expect(await browser.finish()).toEqual({ block });
  });

  test('are told from an article about them and from a check that clears by itself', async () => {
    const long = `<p>${'Plenty to read here. '.repeat(100)}`;
    const { act } = await visit({
      '/': '',
      '/article':
        '<title>How CAPTCHAs work</title><h1>How CAPTCHAs work</h1><p>They say "verify you are human" or "I\'m not a robot".',
      '/clears': (response, { headers }) =>
        headers.cookie
          ? response.end('<h1>Welcome')
          : response
              .writeHead(403)
              .end(
                `<title>Just a moment...</title><script>setTimeout(() => { document.cookie = 'ok=1'; location.reload() }, 1500)</script>`,
              ),
      '/denied': (response) => response.writeHead(403).end('<h1>Access Denied'),
      '/header': `<input type=password placeholder=Password><button>Log in</button>${long}`,
      '/modal': `${long}<div style="position:fixed;inset:0;background:#fff"><h2>Log in to continue</h2><input type=password></div>`,
    });
    const kinds = [];
    for (const url of ['/article', '/clears', '/denied', '/header', '/modal'])
      kinds.push((await act({ type: 'navigate', url })).block?.kind);
    expect(kinds).toEqual([undefined, undefined, 'bot-refusal', undefined, 'login']);
  });
});
