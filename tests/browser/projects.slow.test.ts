import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import type { Episode } from '../../data/run/records.ts';
import { readJson, ROOT, start, userProject } from '../support/commands.ts';
import { listen } from './support.ts';

const HAS_XVFB = !spawnSync('xvfb-run', ['--help']).error;

const WHO_AM_I = `<p id=me></p><input type=password aria-label=Password><button>Like</button><script>
  navigator.geolocation.getCurrentPosition(({ coords }) => {
    me.textContent = [document.cookie, navigator.language, coords.latitude, navigator.userAgent.includes('Headless') ? 'headless' : 'headed'].join(' ');
  })</script>`;

const config = (use: object, wsEndpoint: string) => `
import { chromium, defineConfig } from '@playwright/test';
import { ego2webConfig, ego2webProject } from 'playwright-ego2web';

const direct = {
  name: 'direct',
  usesModel: false,
  async run({ page, browser }) {
    await page.goto(process.env.SHOP);
    await page.getByLabel('Password').fill(['zebra', 'secret'].join('-'));
    await page.goto(process.env.OTHER_SERVER).catch(() => {});
    const { screenshot } = await browser.observe();
    const size = await page.evaluate(async (bytes) => {
      const { width, height } = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      return width + 'x' + height;
    }, [...screenshot]);
    return (await page.locator('#me:not(:empty)').innerText()) + ' ' + size;
  },
};

const outside = {
  name: 'outside',
  usesModel: false,
  needsCdp: true,
  async run({ browser }) {
    const [context] = (await chromium.connectOverCDP(await browser.cdpUrl())).contexts();
    const found = context.pages();
    const tab = await context.newPage();
    await tab.goto(process.env.SHOP);
    await browser.record('open the shop');
    const me = await tab.locator('#me:not(:empty)').innerText();
    await found[0].goto(process.env.OTHER_SERVER).catch(() => {});
    await browser.record('look around');
    await tab.getByRole('button').click();
    return found.length + ' tab, ' + me;
  },
};

const use = ${JSON.stringify(use)};
export default defineConfig({
  ...ego2webConfig(),
  workers: 1,
  projects: [
    ego2webProject('direct', { ...use, webAgent: direct }),
    ego2webProject('remote', { ...use, webAgent: direct, connectOptions: { wsEndpoint: '${wsEndpoint}' } }),
    ego2webProject('outside', { ...use, webAgent: outside }),
  ],
});`;

const STEP_REPORTER = `
import { appendFileSync } from 'node:fs';
export default class {
  onStepEnd(_test, _result, { title, params }) {
    appendFileSync('steps.txt', title + JSON.stringify(params) + '\\n');
  }
}`;

const SPEC = `
import { ego2webTasks, test } from 'playwright-ego2web';
const task = ego2webTasks()[6];
test(task.title, task.details, async ({ agent, video }) => void (await agent.run(task.instruction, video)));`;

let proxy: Awaited<ReturnType<typeof listen>>;
let other: typeof proxy;
let shop: string;
let episodes: Record<string, Episode>;
let stepTitles: string;

beforeAll(async () => {
  [proxy, other] = await Promise.all([listen({ '/': WHO_AM_I }), listen()]);
  // The same server is the proxy and the site. A request that came through a proxy names its whole URL.
  shop = `http://localhost:${proxy.port}/`;
  const cookie = { name: 'user', value: 'ada', domain: 'localhost', path: '/' };
  const use = {
    proxy: { server: proxy.origin },
    storageState: { cookies: [cookie], origins: [] },
    locale: 'de-DE',
    geolocation: { latitude: 52.5, longitude: 13.4 },
    permissions: ['geolocation'],
    viewport: { width: 900, height: 600 },
    deviceScaleFactor: 2,
    launchOptions: { args: ['--mute-audio'] },
    allowedHosts: [shop],
    perception: 'none',
  };
  const server = await chromium.launchServer({ executablePath: findChromium(), host: '127.0.0.1' });
  const project = userProject({
    'playwright.config.ts': config(use, server.wsEndpoint()),
    'tests/ego2web.spec.ts': SPEC,
    'steps.mjs': STEP_REPORTER,
  });
  const env = { EGO2WEB_RUN: project.run, SHOP: shop, OTHER_SERVER: `${other.origin}/` };
  const command = [
    process.execPath,
    path.join(ROOT, 'node_modules/@playwright/test/cli.js'),
    'test',
    '--add-reporter=./steps.mjs',
  ];
  const [program, ...args] = HAS_XVFB ? ['xvfb-run', '--auto-servernum', ...command, '--headed'] : command;
  const { output } = await start(program!, args, { cwd: project.dir, env }).finally(() => server.close());
  const files = readdirSync(project.run, { recursive: true, encoding: 'utf8' }).filter(
    (file) => path.basename(file) === 'episode.json',
  );
  expect(files, output).toHaveLength(3);
  episodes = Object.fromEntries(
    files.map((file) => readJson(project.run, file)).map((episode) => [episode.project, episode]),
  );
  stepTitles = readFileSync(path.join(project.dir, 'steps.txt'), 'utf8');
});
afterAll(() => [proxy, other].forEach((server) => server.close()));

const actionsOf = (project: string) => episodes[project]!.steps.slice(1).map(({ action }) => action);

test.each(['direct', 'remote'])("Playwright's options and the guards both hold in the %s browser", (project) => {
  expect(episodes[project]!.answer).toMatch(/^user=ada de-DE 52.5 \w+ 900x600$/);
  expect(actionsOf(project)).toEqual([
    `go to ${shop}`,
    'type "••••••" into textbox "Password"',
    `go to ${other.origin}/`,
  ]);
  expect(episodes[project]!.steps[3]!.error).toContain('Refused');
});

test.skipIf(!HAS_XVFB)('--headed opens a window (needs xvfb-run)', () => {
  expect(episodes.direct!.answer).toContain(' headed ');
});

test('pages come through the proxy, and refused addresses not even that far', () => {
  expect(proxy.hits.filter((hit) => hit === `GET ${shop}`)).toHaveLength(3);
  expect([...proxy.hits.filter((hit) => hit.includes(other.origin)), ...other.hits]).toEqual([]);
});

test("a client attached over CDP finds the test's page, and its own tab is followed, guarded and logged in", () => {
  const { answer, steps } = episodes.outside!;
  expect(answer).toMatch(/^1 tab, user=ada de-DE 52.5/);
  expect(actionsOf('outside')).toEqual(['open the shop', 'look around', 'click button "Like"']);
  expect(steps.slice(1)).toMatchObject([
    { url: shop },
    { url: steps[0]!.url, error: expect.stringContaining('Refused') },
    { url: shop },
  ]);
});

test("a password that the agent fills in stays out of Playwright's own reports", () => {
  expect(stepTitles).toMatch(/^Step \d+: type text into getByLabel\('Password'\)/m);
  expect(stepTitles).not.toContain('zebra');
});
