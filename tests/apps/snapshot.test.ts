import path from 'node:path';
import type { Page } from '@playwright/test';
import { expect, onTestFinished, test } from 'vitest';
import { elementFor } from '../../agents/browser/act/pointer.ts';
import { openBrowser } from '../../agents/browser/open.ts';
import { sharedBrowser } from '../browser/support.ts';
import { startAllure } from './support/allure.ts';
import type { App } from './support/install.ts';
import { startMap } from './support/map.ts';
import { compare } from './support/oracle.ts';
import { SHOP_STAFF, startShop } from './support/shop.ts';
import { startWiki } from './support/wiki.ts';

/** Set this to the folder of another build, which shares our `node_modules`, to measure its snapshot instead. */
const { OTHER_BUILD } = process.env;
const open: typeof openBrowser = OTHER_BUILD
  ? (await import(path.resolve(OTHER_BUILD, '.compiled/agents/browser/open.js'))).openBrowser
  : openBrowser;

/** The states are reached without the snapshot, so that every build is shown the same ones. */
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

test.each<[string, () => Promise<App>, Tour]>([
  ['MediaWiki', startWiki, wiki],
  ['django-oscar', startShop, shop],
  ['Leaflet', startMap, map],
  ['Allure', startAllure, allure],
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
  const browser = await open({
    page,
    startUrl: origin,
    maxSteps: 1,
    allowedHosts: [],
    allowPurchases: false,
    signal: new AbortController().signal,
    onStep: () => {},
    pageTimeoutMs: 20_000,
  });

  const total = { states: 0, operable: 0, listed: 0, missed: [] as string[], invisible: [] as string[] };
  await tour(page, async (state) => {
    const { snapshot } = await browser.observe();
    const { operable, listed, missed, invisible } = await compare(page, snapshot, (ref) => elementFor(page, { ref }));
    expect(operable, state).toBeGreaterThan(2);
    total.states++;
    total.operable += operable;
    total.listed += listed;
    total.missed.push(...missed.map((thing) => `Missed in "${state}": ${thing}`));
    total.invisible.push(...invisible.map((thing) => `Invisible in "${state}": ${thing}`));
  });

  const { states, operable, listed, missed, invisible } = total;
  const [covered, unseen] = [1 - missed.length / operable, invisible.length / listed];
  console.log(
    `${name}, ${states} states: ${operable - missed.length} of ${operable} operable things have a reference ` +
      `(${(100 * covered).toFixed(1)}%); ${invisible.length} of ${listed} listed are invisible (${(100 * unseen).toFixed(1)}%)`,
    ...[...missed, ...invisible].map((line) => `\n${line}`),
  );
  expect(outside).toEqual([]);
  expect.soft(covered).toBeGreaterThanOrEqual(0.97);
  expect.soft(unseen).toBeLessThanOrEqual(0.01);
});
