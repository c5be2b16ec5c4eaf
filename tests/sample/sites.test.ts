import path from 'node:path';
import { type Browser, chromium, type Page } from '@playwright/test';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { loadDataset, SAMPLE_PATH } from '../../data/tasks/dataset/index.ts';
import { readCart } from '../../data/sample/cart.ts';
import { entryPath, readCatalogue } from '../../data/sample/catalogue.ts';
import { drawSample } from '../../data/sample/draw/sample.ts';
import { ROOT, scratch, start } from '../support/commands.ts';

const SERVE = path.join(ROOT, 'dist/cli/serveSample.js');
const catalogue = readCatalogue(SAMPLE_PATH);
const task = loadDataset(SAMPLE_PATH).tasks[0]!;
let server: ReturnType<typeof start>;
let browser: Browser;
let origin: string;

beforeAll(async () => {
  const other = scratch({ 'sites.json': JSON.stringify(drawSample(2).catalogue) });
  const env = { EGO2WEB_SAMPLE_DIRS: JSON.stringify([other]) };
  server = start(process.execPath, [SERVE, SAMPLE_PATH], { cwd: ROOT, env });
  browser = await chromium.launch({ executablePath: findChromium() });
  while (!server.outputSoFar().includes('\n')) await new Promise((resolve) => setTimeout(resolve, 50));
  origin = /^Sample sites at (\S+)/.exec(server.outputSoFar())![1]!;
});
afterAll(async () => {
  await browser.close();
  server.kill();
});

const cartOf = (page: Page) => readCart(async (route) => (await page.request.get(origin + route)).json(), task);

test('a shopper searches, fills a cart of their own, changes it and checks out', async () => {
  const [page, stranger] = [await browser.newPage(), await browser.newPage()];
  const [kept, removed] = catalogue.sites[0]!.entries;
  await page.goto(origin + task.startUrl);
  await page.getByRole('link', { name: 'Marketlark' }).click();
  for (const { title } of [kept!, removed!]) {
    await page.getByRole('searchbox').fill(title);
    await page.getByRole('button', { name: 'Search' }).click();
    await page.getByRole('link', { name: title }).click();
    await page.getByRole('button', { name: 'Add to cart' }).click();
    await page.waitForURL(/cart$/);
  }
  expect(await cartOf(page)).toEqual([kept!.id, removed!.id]);
  expect(await cartOf(stranger)).toEqual([]);

  await page.getByRole('button', { name: `Remove ${removed!.title}` }).click();
  await page.getByRole('link', { name: 'Go to checkout' }).click();
  expect(await cartOf(page)).toEqual([kept!.id]);
  await page.getByRole('button', { name: 'Place order' }).click();
  await page.waitForURL(/ordered$/);
  expect(await cartOf(page)).toEqual([]);
});

test('a query stays text', async () => {
  const page = await browser.newPage();
  const query = '"><h1>qqq</h1>';
  await page.goto(`${origin}/sample-1/lorebasin/search?q=${encodeURIComponent(query)}`);
  expect(await page.getByRole('searchbox').inputValue()).toBe(query);
  expect(await page.getByRole('heading').allInnerTexts()).toEqual([`No results for “${query}”`]);
});

test('every entry has a page that shows its facts', async () => {
  for (const site of catalogue.sites) {
    for (const entry of site.entries) {
      const page = await (await fetch(origin + entryPath(catalogue, site, entry))).text();
      for (const text of [entry.title, ...Object.values(entry.facts)]) expect(page).toContain(text);
    }
  }
});

test('one server holds several samples, and gives out neither tasks nor catalogue', async () => {
  const status = async (route: string) => (await fetch(origin + route)).status;
  expect(await status('/sample-2/wayfinch/')).toBe(200);
  for (const route of ['ego2web.json', 'sites.json', 'marketlark/item/%zz', 'marketlark/order', 'lorebasin/cart']) {
    expect(await status(`/sample-1/${route}`), route).toBe(404);
  }
});

test('a folder that is not a sample is named, with the remedy', async () => {
  const { code, output } = await start(process.execPath, [SERVE, '.'], { cwd: scratch() });
  expect(code).toBe(1);
  expect(output).toMatch(/^sites\.json is missing.*ego2web sample/);
});
