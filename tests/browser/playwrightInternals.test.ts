import { expect as expectPage } from '@playwright/test';
import { expect, it, onTestFinished } from 'vitest';
import { keepEval } from '../../agents/browser/page/builtIns.ts';
import * as internals from '../../agents/browser/playwrightInternals.ts';
import { LATE, within } from '../../util/timeouts.ts';
import { type Pages, serve, sharedBrowser } from './support.ts';

/** Opens a page with nothing of ours installed in it. */
async function barePage(html: string, pages: Pages = {}) {
  const { origin } = await serve({ '/': html, ...pages });
  const page = await (await sharedBrowser()).newPage();
  onTestFinished(() => page.close());
  await page.goto(origin, { waitUntil: 'domcontentloaded' });
  return { page, origin };
}

const flatten = (nodes: (internals.AriaNode | string)[] = []): internals.AriaNode[] =>
  nodes.flatMap((node) => (typeof node === 'string' ? [] : [node, ...flatten(node.children)]));
const errorOf = (work: Promise<unknown>) =>
  work.then(
    () => expect.unreachable('The call should have failed.'),
    (error: unknown) => error,
  );

it('gives the snapshot fields, references and iframe coordinates that the outline reads', async () => {
  const { page, origin } = await barePage(
    `<p>Before <a href="/tea">Tea</a></p><input aria-label="Size" placeholder="Any" value="Large" aria-invalid="true">
    <input type="checkbox" aria-label="Gift" checked disabled>
    <button aria-expanded="true" aria-pressed="mixed">More</button>
    <select><option>Red<option selected>Blue</select>
    <iframe src="/inner/page" style="position:absolute;left:300px;top:300px"></iframe>`,
    { '/inner/page': '<button style="position:absolute;left:5px;top:7px;width:60px;height:20px">Inner</button>' },
  );
  await page.waitForLoadState();
  await page.getByLabel('Size').focus();
  const nodes = flatten(await internals.ariaTree(page, 10_000));
  const named = (name: string) => nodes.find((node) => node.name === name)!;
  const withRole = (role: string) => nodes.find((node) => node.role === role)!;

  expect(withRole('paragraph').children![0]).toBe('Before');
  expect(named('Tea')).toMatchObject({ role: 'link', cursor: 'pointer' });
  expect(new URL(named('Tea').url!, page.url()).href).toBe(`${origin}/tea`);
  expect(named('Size')).toMatchObject({ text: 'Large', placeholder: 'Any', invalid: true, active: true });
  expect(named('Gift')).toMatchObject({ checked: true, disabled: true });
  expect(named('More')).toMatchObject({ expanded: true, pressed: 'mixed' });
  expect(withRole('combobox').children!.filter(internals.isClosedOption)).toMatchObject([
    { name: 'Red' },
    { name: 'Blue', selected: true },
  ]);
  expect(withRole('iframe').baseURI).toBe(`${origin}/inner/page`);
  expect(named('Inner').box).toEqual({ x: 5, y: 7, width: 60, height: 20 });
  for (const name of ['Tea', 'Inner']) {
    expect(internals.isRef(named(name).ref!)).toBe(true);
    expect(await page.getByRef(named(name).ref!).textContent()).toBe(name);
  }
});

it('gives each document a prefix of its own, and rounds the boxes as the survey does', async () => {
  const { page } = await barePage('<button style="margin:0.3px 0.6px">Top</button><iframe src="/inner"></iframe>', {
    '/inner': '<p><template shadowrootmode="open"><button>Inner</button></template></p>',
  });
  await page.waitForLoadState();
  const buttons = flatten(await internals.ariaTree(page, 10_000)).filter(({ role }) => role === 'button');
  const boxes = page.frames().map((frame) =>
    frame.getByRole('button').evaluate((button) => {
      const { x, y, width, height } = button.getBoundingClientRect();
      return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
    }),
  );
  expect(buttons.map(({ box }) => box)).toEqual(await Promise.all(boxes));
  expect(new Set(buttons.map(({ ref }) => internals.framePrefixOf(ref!))).size).toBe(2);
});

it('gives a stalled frame no address, and leaves hidden frames out of a snapshot', async () => {
  const { page } = await barePage('<h1>Top</h1><iframe src="/inner"></iframe><iframe src="/stalled"></iframe>', {
    '/inner': '<h1>Inner</h1>',
    '/stalled': () => {},
  });
  await page.frameLocator('iframe[src="/inner"]').getByText('Inner').waitFor();
  expect(page.frames().map(internals.hasDocument)).toEqual([true, true, false]);
  const headings = async (frames: number) => {
    const shown = page.frames().slice(0, frames);
    const tree = await within(
      10_000,
      internals.withOnlyFrames(shown, 5000, () => internals.ariaTree(page, 60_000)),
    );
    return tree === LATE ? tree : flatten(tree).flatMap(({ role, name }) => (role === 'heading' ? name : []));
  };
  expect(await headings(2)).toEqual(['Top', 'Inner']);
  expect(await headings(1)).toEqual(['Top']);
});

it("evaluates through the page's eval, which keepEval protects", async () => {
  const { page } = await barePage("<script>window.eval = () => { throw new Error('No eval here') }</script>");
  await expect(page.evaluate('1 + 1')).rejects.toThrow('No eval here');
  await page.addInitScript(keepEval);
  await page.reload();
  expect(await page.evaluate('1 + 1')).toBe(2);
});

it('exposes a binding before the init scripts that were added after it', async () => {
  const { page } = await barePage('');
  await page.context().exposeBinding('send', () => {});
  await page.context().addInitScript('window.found = typeof send');
  await page.reload();
  expect(await page.evaluate('found')).toBe('function');
});

it("starts an error with the method's name", async () => {
  const { page } = await barePage('');
  expect(internals.bareMessage(await errorOf(page.evaluate("throw new Error('Broken')")))).toBe('Broken');
  expect(internals.bareMessage(await errorOf(page.click('a', { timeout: 1 })))).toBe('Timeout 1ms exceeded.');
});

it.each([
  ['covered', '<button>Go</button><div style="position:fixed;inset:0"></div>', true],
  ['disabled', '<button disabled>Go</button>', false],
])('says in the call log whether a %s button was covered', async (_kind, html, expected) => {
  const { page } = await barePage(html);
  expect(internals.wasCovered(await errorOf(page.click('button', { timeout: 1500 })))).toBe(expected);
});

it('says in the error of goto whether the site answered', async () => {
  const { page, origin } = await barePage('', {
    '/file': (response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('A file'),
    '/empty': (response) => response.writeHead(500).end(),
    '/login': (response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end(),
    '/nothing': (response) => response.writeHead(204).end(),
    '/broken': (response) => response.destroy(),
  });
  const failure = (path: string) => errorOf(page.goto(origin + path, { waitUntil: 'commit' }));
  const errorPageAfter = async (path: string) => {
    const shown = page.waitForEvent('framenavigated', () => page.url().startsWith('chrome-error:'));
    return (await Promise.all([failure(path), shown]))[0];
  };
  expect(internals.siteAnswered(await failure('/file'))).toBe(true);
  expect(internals.leadsToErrorPage(await failure('/nothing'))).toBe(false);
  expect(internals.siteAnswered(await errorPageAfter('/empty'))).toBe(true);
  expect(internals.siteAnswered(await errorPageAfter('/login'))).toBe(true);
  const error = await errorPageAfter('/broken');
  expect([internals.siteAnswered(error), internals.leadsToErrorPage(error)]).toEqual([false, true]);
});

it('has objects that can be told apart by their methods', async () => {
  const { page } = await barePage('<p>Text</p>');
  const locator = page.locator('p');
  const { mouse, keyboard, touchscreen } = page;
  const targets = { page, frame: page.mainFrame(), locator, handle: await locator.elementHandle() };
  const actors = Object.entries({ ...targets, mouse, keyboard, touchscreen });
  const those = (test: (target: object) => boolean) => actors.flatMap(([name, target]) => (test(target) ? name : []));

  expect(those(internals.isPage)).toEqual(['page']);
  expect(those(internals.isPageOrFrame)).toEqual(['page', 'frame']);
  expect(those(internals.isLocator)).toEqual(['locator']);
  expect(those(internals.isHandle)).toEqual(['handle']);
  expect(those(internals.isInputDevice)).toEqual(['mouse', 'keyboard', 'touchscreen']);
  expect(those(internals.canDrive)).toHaveLength(actors.length);
  const leads = [page.context(), page.context().browser(), page.frameLocator('iframe')];
  expect(leads.map(internals.canDrive)).toEqual([true, true, true]);
  expect(internals.canDrive(await page.context().newCDPSession(page))).toBe(true);
  expect([page.request, page.clock, page.viewportSize()].some(internals.canDrive)).toBe(false);
});

it('lets expect work on a proxy that passes only private members through', async () => {
  const { page } = await barePage('<p>Text</p>');
  const proxy = new Proxy(page.locator('p'), {
    get(target, key) {
      const member = Reflect.get(target, key);
      if (typeof key !== 'string' || internals.isPrivateMember(key) || typeof member !== 'function') return member;
      return (...args: unknown[]) => member.apply(target, args);
    },
  });
  await expect(expectPage(proxy).toHaveText('Text')).resolves.toBeUndefined();
  await expect(expectPage(proxy).toHaveText('Other', { timeout: 1 })).rejects.toThrow('Other');
});
