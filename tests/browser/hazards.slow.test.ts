import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { crossSiteFrame, launch, named, visit } from './support.ts';

const PDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]>> endobj
trailer <</Root 1 0 R>>
%%EOF`;

test('tabs are followed when the agent opens them, left when they close, and ignored when they pop up', async () => {
  const { act, click, page, browser } = await visit({
    '/': '<title>Home</title><a href=/slow target=_blank>Open</a>',
    '/slow': (response) =>
      setTimeout(() => response.end('<title>Tab</title><button onclick="window.close()">Done</button>'), 500),
    '/advert': '<title>Advert</title>',
  });
  expect(await click('Open')).toMatchObject({ title: 'Tab', notices: [expect.stringContaining('A new tab opened')] });
  expect(await click('Done')).toMatchObject({
    title: 'Home',
    error: undefined,
    notices: [expect.stringContaining('The tab closed')],
  });
  await click('Open');
  expect((await act({ type: 'back' })).title).toBe('Home');

  await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void window.open('/advert'))]);
  expect(await browser.observe()).toMatchObject({
    title: 'Home',
    notices: [expect.stringContaining('pop-up')],
    snapshot: expect.stringMatching(/^Tabs: 0: \(this one\), 1: .*advert/),
  });
  expect((await act({ type: 'switchTab', index: 1 })).title).toBe('Advert');
  for (const tab of page.context().pages()) await tab.close();
  expect((await browser.observe()).url).toBe('about:blank');
});

test('dialogs never hang, and the next observation says how each was answered', async () => {
  const { click } = await visit({
    '/': `<button onclick="alert('Hello')">Alert</button><button onclick="this.after('Sure: ' + confirm('Remove it?'))">Confirm</button>
      <button onclick="this.after('Name: ' + prompt('Your name?', 'Guest'))">Prompt</button><a href=/next>Leave</a>
      <script>onbeforeunload = (event) => event.preventDefault()</script>`,
    '/next': '<title>Next</title>',
  });
  expect((await click('Alert')).notices).toEqual(['A dialog (alert) said "Hello" and was accepted.']);
  expect(await click('Confirm')).toMatchObject({
    notices: ['A dialog (confirm) said "Remove it?" and was accepted.'],
    snapshot: expect.stringContaining('Sure: true'),
  });
  expect((await click('Prompt')).notices).toEqual([
    'A dialog (prompt) said "Your name?" and was accepted with "Guest".',
  ]);
  expect(await click('Leave')).toMatchObject({
    title: 'Next',
    notices: [expect.stringContaining('whether to leave the page')],
  });
});

test('a cross-origin form is filled while an advert frame is replaced every 50 ms', async () => {
  const { act, click, target, steps } = await visit({
    '/': `${crossSiteFrame('/form')}<div id=slot></div><script>setInterval(() => (slot.innerHTML = '<iframe src=/advert></iframe>'), 50)</script>`,
    '/form': `<input aria-label=City id=city><button onclick="setTimeout(() => this.after('Sent ' + city.value), 400)">Send</button>`,
    '/advert': '<a href=/offer>Offer</a>',
  });
  expect((await act({ type: 'type', target: target('City'), text: 'Oslo' })).snapshot).toMatch(/"City".*: Oslo/);
  expect((await click('Send')).snapshot).toContain('Sent Oslo');
  expect(steps.filter(({ error, screenshot }) => error || !screenshot)).toEqual([]);
});

test('the record tells a download from a PDF on show and from a download that broke', async () => {
  const attachment = { 'content-type': 'application/pdf', 'content-disposition': 'attachment; filename=manual.pdf' };
  const { act, click, steps, origin } = await visit({
    '/': '<a href=/saved>Save</a> <a href=/saved target=_blank>Save in a tab</a> <a href=/broken>Broken</a> <a href=/inline.pdf>View</a>',
    '/inline.pdf': (response) => response.writeHead(200, { 'content-type': 'application/pdf' }).end(PDF),
    '/saved': (response) => response.writeHead(200, attachment).end(PDF),
    '/broken': (response) =>
      response.writeHead(200, { ...attachment, 'content-length': 99_999 }).write(PDF, () => response.socket?.end()),
  });
  const saved = {
    url: `${origin}/`,
    error: undefined,
    notices: expect.arrayContaining([`Downloaded "manual.pdf" (${PDF.length} bytes).`]),
  };
  expect(await click('Save')).toMatchObject(saved);
  expect(await click('Save in a tab')).toMatchObject(saved);
  expect(await act({ type: 'navigate', url: '/saved' })).toMatchObject(saved);
  await click('Broken');
  expect(steps.at(-1)!.notices).toEqual([expect.stringContaining('The download of "manual.pdf" failed')]);
  const viewed = await click('View');
  // Playwright's headless shell has no viewer, and downloads instead.
  const told = viewed.url.endsWith('.pdf') ? 'It was not downloaded' : 'Downloaded "inline.pdf"';
  expect(steps.at(-1)!.notices).toEqual([expect.stringContaining(told)]);
});

describe('a page that', () => {
  const never = () => {};

  test('waits for ever for a font or a frame is still captured', async () => {
    const { first } = await visit(
      {
        '/': `<style>@font-face { font-family: x; src: url(/never) }</style><h1 style="font-family:x">Title</h1>${crossSiteFrame('/never')}`,
        '/never': never,
      },
      { pageTimeoutMs: 3000 },
    );
    expect(first).toMatchObject({ screenshot: expect.any(Buffer), snapshot: expect.stringContaining('Title') });
  });

  test('never arrives leaves the agent where it was', async () => {
    const { click } = await visit(
      { '/': '<title>Home</title><a href=/never>Go</a>', '/never': never },
      { pageTimeoutMs: 2000 },
    );
    expect(await click('Go')).toMatchObject({
      title: 'Home',
      notices: [expect.stringContaining('did not answer in time')],
    });
  });

  test('loops for ever is stopped, and can be used again', async () => {
    const { click, steps } = await visit(
      `<button onclick="setTimeout(() => { for (;;); })">Hang</button><button onclick="this.after('Alive')">Check</button>`,
      { pageTimeoutMs: 2000 },
    );
    expect((await click('Hang')).notices).toContain('The page stopped responding, so its script was stopped.');
    expect((await click('Check')).snapshot).toContain('Alive');
    expect(steps.map(({ screenshot }) => Boolean(screenshot))).toEqual([true, true, true]);
  });

  test('holds a frame that loops for ever can still be read', async () => {
    const { click } = await visit(
      {
        '/': `<button onclick="frames[0].postMessage('', '*')">Hang</button>${crossSiteFrame('/frame')}`,
        '/frame': '<script>onmessage = () => { for (;;); }</script>',
      },
      { pageTimeoutMs: 2000 },
    );
    expect(await click('Hang')).toMatchObject({
      snapshot: expect.stringContaining('button "Hang"'),
      notices: [expect.stringContaining('A frame in the page is not responding')],
    });
  });

  test('forbids scripts, breaks built-ins or is no HTML can still be used', async () => {
    const form = '<title>Form</title><form action=/picture.svg><input aria-label=Name><button>Send</button></form>';
    const { act, click, target, steps } = await visit({
      '/': '',
      '/strict': (response) =>
        response
          .writeHead(200, { 'content-security-policy': "default-src 'none'; require-trusted-types-for 'script'" })
          .end(form),
      '/broken': `<script>eval = () => { throw new Error('No eval') }; var navigation = 1</script>${form}`,
      '/picture.svg': (response) =>
        response
          .writeHead(200, { 'content-type': 'image/svg+xml' })
          .end('<svg xmlns="http://www.w3.org/2000/svg"><title>Sent</title></svg>'),
    });
    for (const url of ['/strict', '/broken']) {
      expect((await act({ type: 'navigate', url })).title).toBe('Form');
      expect((await act({ type: 'type', target: target('Name'), text: 'Ada' })).snapshot).toMatch(/"Name".*: Ada/);
      expect((await click('Send')).title).toBe('Sent');
    }
    expect(steps.flatMap(({ error, notices }) => error ?? notices)).toEqual([]);
  });

  test('crashes is opened again', async () => {
    const { page, browser, origin } = await visit('<button>Here</button>');
    const session = await page.context().newCDPSession(page);
    session.send('Page.crash').catch(never);
    await page.waitForEvent('crash');
    const seen = await browser.observe();
    expect(seen).toMatchObject({ url: `${origin}/`, notices: [expect.stringContaining('crashed')] });
    expect((await browser.act({ type: 'click', target: named(seen, 'Here') })).error).toBeUndefined();
  });

  test("crashes is the machine's fault if no new tab opens", async () => {
    const { page, browser } = await visit('<button>Here</button>', { pageTimeoutMs: 2000 });
    vi.spyOn(page.context(), 'newPage').mockReturnValue(new Promise(() => {}));
    const session = await page.context().newCDPSession(page);
    session.send('Page.crash').catch(never);
    await page.waitForEvent('crash');
    await expect(browser.act({ type: 'press', keys: 'Tab' })).rejects.toMatchObject({ fault: { owner: 'machine' } });
  });
});

test("a site that is down is the agent's to work around, but a lost network is our error", async () => {
  const { act, click, page, origin } = await visit({
    '/': '<a href=/denied target=_blank>Tab</a>',
    '/down': (response) => response.destroy(),
    '/denied': (response) => response.writeHead(403).end('No'),
  });
  expect((await click('Tab')).block).toMatchObject({ kind: 'bot-refusal' });
  expect(await act({ type: 'navigate', url: '/down' })).toMatchObject({
    url: `${origin}/down`,
    error: expect.stringContaining('ERR_EMPTY_RESPONSE'),
  });
  await page.context().setOffline(true);
  expect((await act({ type: 'navigate', url: origin })).error).toContain('ERR_INTERNET_DISCONNECTED');
});

test("a dead browser is our error, and no step of the agent's", async () => {
  const chromium = await launch();
  onTestFinished(() => chromium.close());
  const { act, browser, steps } = await visit('<p>Hello', { chromium });
  await chromium.close();
  await expect(act({ type: 'press', keys: 'a' })).rejects.toThrow('The browser has been closed');
  await browser.finish();
  expect(await browser.outage([])).toMatchObject({ owner: 'machine' });
  expect(steps).toHaveLength(1);
});
