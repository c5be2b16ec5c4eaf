import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { addressRule } from '../../agents/browser/guards/network.ts';
import { MASK, Passwords } from '../../agents/browser/guards/passwords.ts';
import { isPurchaseRequest, PURCHASE_LABEL } from '../../agents/browser/guards/purchases.ts';
import { findWall } from '../../agents/browser/observe/walls.ts';

// Nothing here touches the network: names resolve from this table, and no address is ever contacted.
const NAMES: Record<string, string[]> = {
  'shop.example': ['93.184.215.14'],
  'inward.example': ['93.184.215.14', '10.0.0.7'],
  'six.example': ['fd00::1'],
  'wiki.corp.example': ['10.1.2.3'],
};
const ruleFor = (allowed: string[] = []) => addressRule(allowed, async (name) => NAMES[name] ?? []);

describe('the address rule', () => {
  test.each([
    'https://shop.example/cart',
    'http://93.184.215.14:8080/',
    'https://[2606:4700::1111]/',
    'http://[64:ff9b::5db8:d70e]/',
    'https://known-only-to-the-proxy.example/',
    'http://localhost@shop.example/',
  ])('lets %s through', async (url) => expect(await ruleFor()(url)).toBeUndefined());

  test.each(
    `file:///etc/hosts chrome://version view-source:https://shop.example javascript:alert(1) data:text/html,hi
     ftp://shop.example about:config nonsense http://localhost http://LOCALHOST.:3000 http://app.localhost http://printer.local
     http://127.0.0.1 http://127.1 http://2130706433 http://0x7f.1 http://0177.0.0.1 http://①②⑦.0.0.1 http://%31%32%37.0.0.1
     http://0 http://10.0.0.1 http://172.16.0.1 http://192.168.1.1 http://169.254.1.1 http://100.64.0.1 http://224.0.0.1
     http://[::1] http://[::] http://[::ffff:127.0.0.1] http://[::7f00:1] http://[fe80::1] http://[fd00::1]
     http://[64:ff9b::a00:1] http://[2002:7f00:1::] http://shop.example@127.0.0.1 http://inward.example http://six.example`.split(
      /\s+/,
    ),
  )('refuses %s', async (url) => expect(await ruleFor()(url)).toEqual(expect.any(String)));

  test('reads every spelling of an IPv4 address alike', async () => {
    const rule = ruleFor();
    const octet = fc.nat(255);
    const first = fc.oneof(octet, fc.constantFrom(10, 127));
    const property = fc.asyncProperty(fc.tuple(first, octet, octet, octet), async (octets) => {
      const whole = octets.reduce((sum, part) => sum * 256 + part);
      const expected = await rule(`http://${octets.join('.')}`);
      if ([10, 127].includes(octets[0])) expect(expected).toBeDefined();
      const octal = octets.map((part) => `0${part.toString(8)}`).join('.');
      for (const host of [whole, `0x${whole.toString(16)}`, octal, `[::ffff:${octets.join('.')}]`]) {
        expect(await rule(`http://${host}`)).toBe(expected);
      }
    });
    await fc.assert(property, { seed: 1 });
  });

  test.each([
    ['localhost', 'http://localhost:9', 'http://127.0.0.1:9'],
    ['localhost:3000', 'http://localhost:3000/a', 'http://localhost:3001'],
    ['localhost:80', 'http://localhost', 'http://localhost:81'],
    ['http://127.0.0.1:8000/start', 'http://127.0.0.1:8000/other', 'http://127.0.0.1'],
    ['*.corp.example', 'https://wiki.corp.example', 'http://inward.example'],
    ['10.1.0.0/16', 'https://wiki.corp.example', 'http://10.2.0.1'],
    ['::1', 'http://[::1]:5', 'http://[::2]'],
    ['localhost', 'https://localhost', 'file://localhost/etc/hosts'],
  ])('allowing %s opens %s but not %s', async (allowed, open, closed) => {
    expect(await ruleFor([allowed])(open)).toBeUndefined();
    expect(await ruleFor([allowed])(closed)).toBeDefined();
  });

  test.each(['*', 'two words', 'host/path', 'host:99999'])('names the unreadable allowance %s', (entry) => {
    expect(() => ruleFor([entry])).toThrow(`The allowed host "${entry}" cannot be read`);
  });
});

describe('a purchase', () => {
  const labels = (list: string) => list.split('|');
  test.each(
    labels(
      'Place order|Place your order|PAY NOW|Pay|Pay $12.50|🔒 Complete purchase|Confirm and pay|Buy Now|Buy now with 1-Click|Rent HD $3.99|Jetzt kaufen|注文を確定する',
    ),
  )('is made by %s', (label) => expect(label).toMatch(PURCHASE_LABEL));
  test.each(
    labels(
      'Add to cart|Proceed to checkout|Your orders|How to place an order|Payment methods|PayPal|Buy again|Best Buy|Order history|Purchase history|Confirm address|Sort order',
    ),
  )('is not made by %s', (label) => expect(label).not.toMatch(PURCHASE_LABEL));
  test('is known by its request', () => {
    expect(isPurchaseRequest('POST', 'https://shop.example/checkout/place-order?x=1')).toBe(true);
    expect(isPurchaseRequest('GET', 'https://shop.example/help/place-order')).toBe(false);
    expect(isPurchaseRequest('POST', 'https://shop.example/cart/add?next=/place-order')).toBe(false);
  });
});

describe('passwords', () => {
  test('are masked as typed, in URLs and in JSON', () => {
    const property = fc.property(fc.string({ minLength: 1, unit: 'grapheme' }), (tail) => {
      const password = `s3cret${tail}!`;
      const passwords = new Passwords();
      passwords.add(password);
      const query = new URLSearchParams({ p: password }).toString();
      for (const text of [
        password,
        query,
        encodeURIComponent(query),
        encodeURIComponent(password),
        JSON.stringify(password),
      ]) {
        expect(passwords.scrub(`at ${text} end`)).not.toContain('s3cret');
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test('leave other words alone, even when typed key by key', () => {
    const passwords = new Passwords();
    for (const value of ['t', 'te', 'tes', 'test', '']) passwords.update('field', value);
    expect(passwords.scrub('t te latest ?p=test https://me:other@shop.example')).toBe(
      `t te latest ?p=${MASK} https://me:${MASK}@shop.example`,
    );
  });
});

describe('a wall', () => {
  const plain = { url: 'https://shop.example/', title: '', isArticle: false, showsCaptcha: false, asksForLogin: false };
  test.each([
    ['captcha', { wallText: 'Enter the characters you see below' }],
    ['captcha', { wallText: 'Our systems have detected unusual traffic', showsCaptcha: true, status: 429 }],
    ['bot-refusal', { title: 'Access Denied', wallText: 'Reference 18.2', status: 403 }],
    ['bot-refusal', { wallText: 'To discuss automated access, write to us.', status: 503 }],
    ['bot-refusal', { wallText: '', status: 429 }],
    ['login', { title: 'Sign in', wallText: 'Email\nContinue', asksForLogin: true }],
    ['login', { wallText: 'Sign in to confirm you’re not a bot' }],
    [undefined, { wallText: 'Sign in\nGet our newsletter', asksForLogin: true }],
    [undefined, { wallText: 'No results for "verify you are human"' }],
    [undefined, { title: 'Are you a robot?', wallText: undefined, showsCaptcha: true }],
    [undefined, { wallText: 'Not found', status: 404 }],
    [undefined, { wallText: 'Down for maintenance', status: 503 }],
  ])('is %s for %j', (kind, signs) => expect(findWall({ ...plain, ...signs })?.kind).toBe(kind));
});

test('the browser is the one named, else one on the PATH, else left to Playwright', () => {
  expect(findChromium({ EGO2WEB_CHROMIUM: process.execPath })).toBe(process.execPath);
  expect(findChromium({ PATH: '' })).toBeUndefined();
  expect(() => findChromium({ EGO2WEB_CHROMIUM: '/no/such' })).toThrow('EGO2WEB_CHROMIUM is "/no/such"');
});
