import type { Page } from '@playwright/test';
import { expect, onTestFinished, test, vi } from 'vitest';
import { elementFor } from '../../agents/browser/act/target.ts';
import { readOutline } from '../../agents/browser/observe/readOutline.ts';
import { openBrowser } from '../../agents/browser/open.ts';
import { sharedBrowser } from '../browser/support.ts';
import { startAllure } from './support/allure.ts';
import type { App } from './support/install.ts';
import { startMap } from './support/map.ts';
import { startNotebook } from './support/notebook.ts';
import { startOrders } from './support/orders.ts';
import { startPlayer } from './support/player.ts';
import { compare, type Fault } from './support/oracle.ts';
import { SHOP_STAFF, startShop } from './support/shop.ts';
import { startWiki } from './support/wiki.ts';

// The oracle needs the element that an action would use, which only the session knows.
vi.mock('../../agents/browser/observe/readOutline.ts', { spy: true });
const session = () => vi.mocked(readOutline).mock.lastCall![0];

/** The states are reached without the snapshot, so that a fault in it cannot hide one. */
type Tour = (page: Page, look: (state: string) => Promise<void>) => Promise<void>;

const wiki: Tour = async (page, look) => {
  await page.goto('/index.php?title=Tea');
  await page.getByText('Expand').waitFor();
  await look('article');
  await page.locator('#mw-sidebar-button').click();
  await page.locator('#p-personal-checkbox').click();
  await look('menus open');
  await page.locator('th.headerSort').last().click();
  await look('sorted table');
  await page.locator('#searchInput').click();
  await page.locator('.cdx-text-input__input').pressSequentially('Te');
  await page.getByText('Teapot').waitFor();
  await look('search suggestions');
  await page.goto('/index.php?title=Tea&action=edit');
  await page.locator('.tool[rel=link]').waitFor();
  await look('editor');
  await page.locator('.tool[rel=file]').click();
  await look('dialog in the editor');
  await page.goto('/index.php?title=Special:RecentChanges');
  await page.locator('.mw-rcfilters-ui-filterTagMultiselectWidget input').click();
  await look('list of filters');
  await page.goto('/index.php?search=tea&fulltext=1&profile=advanced');
  await page.locator('.oo-ui-indicator-clear').waitFor();
  await look('advanced search');
  await page.goto('/index.php?title=Tea&useskin=minerva');
  await page.locator('#mw-mf-main-menu-button').click();
  await look('drawer of the mobile skin');
};

const shop: Tour = async (page, look) => {
  await page.getByText('Browse store').click();
  await look('catalogue with a menu open');
  await page.goto('/search/?q=mug');
  await page.getByRole('button', { name: 'Add to cart' }).first().click();
  await page.locator('.basket-mini .dropdown-toggle').click();
  await look('added to the cart');
  await page.goto('/basket/');
  await look('cart');
  await page.goto('/checkout/');
  await look('checkout');
  await page.goto('/dashboard/login/');
  await page.locator('[name=username]').fill(SHOP_STAFF.email);
  await page.locator('[name=password]').fill(SHOP_STAFF.password);
  await page.keyboard.press('Enter');
  await page.waitForURL('/dashboard/');
  await page.goto('/dashboard/catalogue/');
  await look('table of products');
  await page.goto('/dashboard/catalogue/products/1/');
  await page.getByRole('menuitem').or(page.locator('.tox-tbtn')).first().waitFor();
  await look('product editor');
  await page.goto('/dashboard/vouchers/create/');
  await page.locator('[data-toggle=datetimepicker]').first().click();
  await look('calendar');
  await page.goto('/dashboard/orders/');
  await page.getByText('Advanced search').first().click();
  await look('dialog');
};

const map: Tour = async (page, look) => {
  await look('start');
  await page.getByAltText('Anchor Cafe').click();
  await look('popup');
  await page.locator('.leaflet-control-layers').hover();
  await look('layers');
  await page.getByLabel('Zoom out').click();
  await look('zoomed out');
  await page.goto('/?canvas');
  await look('canvas');
};

const allure: Tour = async (page, look) => {
  await page.getByText('Basket case 5').waitFor();
  await look('results');
  await page.getByRole('button', { name: 'Tags' }).click();
  await look('filter open');
  await page.keyboard.press('Escape');
  await page.getByText('Account case 30').scrollIntoViewIfNeeded();
  await look('scrolled');
  await page.getByText('Account case 30').click();
  await look('a failure');
  await page.goto('/');
  await page.getByRole('button', { name: 'Categories' }).first().click();
  await look('categories');
  await page.getByText('Eng', { exact: true }).click();
  await look('languages');
};

const orders: Tour = async (page, look) => {
  await page.getByText('Customer 3').waitFor();
  await look('table');
  await page.locator('.ant-table-filter-trigger').click();
  await look('filter open');
  await page.getByText('Stock').click();
  await page.getByText('Export').hover();
  await look('menus open');
  await page.getByText('Remove').nth(4).click();
  await look('confirmation');
  await page.getByText('Details').first().click();
  await look('drawer');
  await page.keyboard.press('Escape');
  await page.getByText('Archive').click();
  await look('dialog');
  await page.goto('/');
  await page.getByText('New order').click();
  await page.getByText('Save').click();
  await look('form with errors');
  await page.locator('.ant-select:has(#country)').click();
  await look('long list open');
  await page.getByTitle('C-land').click();
  await page.locator('.ant-select:has(#extras)').click();
  await page.getByTitle('Ribbon').click();
  await look('several choices');
  await page.keyboard.press('Escape');
  await page.getByLabel('Delivery').click();
  await look('calendar');
};

const player: Tour = async (page, look) => {
  await page.getByTitle('Play Video').click();
  await page.getByTitle('Pause').click();
  await look('paused');
  await page.locator('button.vjs-subs-caps-button').hover();
  await look('subtitles');
  await page.locator('.vjs-subs-caps-button .vjs-texttrack-settings').click();
  await look('settings');
  await page.getByText('Done').click();
  await page.getByTitle('Playback Rate').hover();
  await look('speeds');
  await page.getByTitle('Mute').hover();
  await look('volume');
};

const notebook: Tour = async (page, look) => {
  const card = page.locator('.jp-LauncherCard[data-category=Notebook]');
  await card.waitFor();
  await page.locator('#jupyterlab-splash').waitFor({ state: 'detached' });
  await look('launcher');
  await page.getByRole('menuitem', { name: 'File' }).click();
  await look('menu');
  await page.keyboard.press('Escape');
  await card.click();
  await page.getByText('| Idle').waitFor();
  await page.locator('.jp-Cell .cm-content').fill('6 * 7');
  await page.keyboard.press('Shift+Enter');
  await page.locator('.jp-OutputArea-output').waitFor();
  await look('notebook');
  await page.getByText('notes.md').click({ button: 'right' });
  await look('context menu');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+Shift+C');
  await look('commands');
  await page.keyboard.press('Escape');
  await page
    .getByTitle(/Restart the kernel$/)
    .or(page.locator('[data-command="kernelmenu:restart"]'))
    .first()
    .click();
  await look('dialog');
};

test.each<[string, () => Promise<App>, Tour]>([
  ['MediaWiki', startWiki, wiki],
  ['django-oscar', startShop, shop],
  ['Leaflet', startMap, map],
  ['Allure', startAllure, allure],
  ['Ant Design', startOrders, orders],
  ['video.js', startPlayer, player],
  ['JupyterLab', startNotebook, notebook],
])('the snapshot of %s matches the screen', async (name, start, tour) => {
  const { origin, close } = await start();
  onTestFinished(() => void close());
  const context = await (await sharedBrowser()).newContext({ baseURL: origin });
  onTestFinished(() => context.close());
  const outside: string[] = [];
  context.on('request', (request) => {
    if (request.url().startsWith('http') && !request.url().startsWith(origin)) outside.push(request.url());
  });
  const page = await context.newPage();
  const browser = await openBrowser({
    page,
    startUrl: origin,
    maxSteps: 1,
    allowedHosts: [],
    allowPurchases: false,
    signal: new AbortController().signal,
    onStep: () => {},
    pageTimeoutMs: 20_000,
  });

  const total = { states: 0, operable: 0, listed: 0, references: 0 };
  const faults = { missed: [], invisible: [], misnamed: [], doubled: [], inert: [] } as Record<Fault, string[]>;
  await tour(page, async (state) => {
    const { snapshot } = await browser.observe();
    if (process.env.SHOW_SNAPSHOTS) console.log(`${name}, ${state}:\n${snapshot}`);
    const found = await compare(page, snapshot, (ref, wantsField) => elementFor(session(), { ref }, wantsField));
    expect(found.operable, state).toBeGreaterThan(1);
    total.states++;
    for (const key of ['operable', 'listed', 'references'] as const) total[key] += found[key];
    for (const [fault, all] of Object.entries(faults))
      all.push(...found[fault as Fault].map((thing) => `\n${fault} in "${state}": ${thing}`));
  });

  const { states, operable, listed, references } = total;
  const { missed, invisible, misnamed, doubled, inert } = faults;
  const wrong = misnamed.length + doubled.length + inert.length;
  console.log(
    `${name}, ${states} states: ${operable - missed.length} of ${operable} operable things have a reference;`,
    `${invisible.length} of ${listed} listed are invisible; ${wrong} of ${references} references are wrong`,
    ...Object.values(faults).flat(),
  );
  expect(outside).toEqual([]);
  expect.soft(1 - missed.length / operable).toBeGreaterThanOrEqual(0.97);
  expect.soft(invisible.length / listed).toBeLessThanOrEqual(0.01);
  expect.soft(wrong / references).toBeLessThanOrEqual(0.03);
});
