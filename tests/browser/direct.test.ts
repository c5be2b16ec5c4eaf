import { expect as expectOnPage } from '@playwright/test';
import { expect, test } from 'vitest';
import { ActionError, StepLimitError } from '../../agents/browser/actions.ts';
import { visit } from './support.ts';

const SITE = {
  '/': `<title>Home</title><input placeholder=Search><select id=size aria-label=Size><option>S<option>L</select>
    <p><button onclick="this.after('Added')">Add to cart</button></p><a href=/item target=_blank>Item</a>`,
  '/item': `<title>Item</title><button onclick="document.title = confirm('Sure?')">Like</button>`,
};

test('an agent that drives the page leaves steps in words, each once', async () => {
  const { browser, steps, origin } = await visit(SITE);
  const { page } = browser;
  await page.goto(`${origin}/?again`);
  await page.getByPlaceholder('Search').fill('mug');
  await page.keyboard.press('Enter');
  await page.selectOption('#size', 'L');
  await page
    .locator('p', { has: page.getByRole('button') })
    .getByRole('button')
    .click();
  await expectOnPage(page.getByText('Added')).toBeVisible();
  await expectOnPage(page).toHaveTitle('Home');
  expect(await page.evaluate(() => document.title)).toBe('Home');
  await browser.act({ type: 'scroll', dx: 0, dy: 100 });
  await page.evaluate(() => document.querySelector('button')!.click());
  await expect(page.getByText('Missing').click({ timeout: 50 })).rejects.toThrow('Timeout');
  const [tab] = await Promise.all([page.waitForEvent('popup'), page.getByText('Item').click()]);
  tab.once('dialog', (dialog) => void dialog.dismiss());
  await (await tab.$('button'))!.click();
  await browser.finish();

  expect(steps.slice(1).map(({ action, title }) => `${action} → ${title}`)).toEqual([
    `go to ${origin}/?again → Home`,
    'type "mug" into textbox "Search" → Home',
    'press Enter in textbox "Search" → Home',
    'select "L" in combobox "Size" → Home',
    'click button "Add to cart" → Home',
    'scroll down 100 px → Home',
    'run a script to click button "Add to cart" → Home',
    "click getByText('Missing') → Home",
    'click link "Item" → Item',
    'click button "Like" → false',
  ]);
  expect(steps.filter(({ error }) => error).map(({ index }) => index)).toEqual([8]);
  expect(steps.every(({ screenshot }) => screenshot)).toBe(true);
});

test('the step limit is shared by every way of acting', async () => {
  const { browser, steps, page } = await visit(SITE, { maxSteps: 3 });
  await browser.page.getByPlaceholder('Search').fill('one');
  await browser.act({ type: 'press', keys: 'Tab' });
  await browser.record('think');
  await expect(browser.page.getByPlaceholder('Search').fill('two')).rejects.toThrow(StepLimitError);
  await expect(browser.record('think again')).rejects.toThrow(StepLimitError);
  expect(await page.getByPlaceholder('Search').inputValue()).toBe('one');
  await browser.finish();
  expect(steps).toHaveLength(4);
});

test("a refusal is the agent's own failure, and a debugging address needs asking for", async () => {
  const { browser } = await visit('');
  await expect(browser.page.goto('chrome://version')).rejects.toThrow(ActionError);
  await expect(browser.cdpUrl()).rejects.toThrow('needsCdp');
});
