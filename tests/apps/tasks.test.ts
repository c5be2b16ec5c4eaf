import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { imageSize } from 'image-size';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Episode } from '../../data/run/records.ts';
import { ffmpeg } from '../../data/video/ffmpeg.ts';
import { configWith, datasetFiles, filesUnder, isAgentCall, move, rows, taskOf } from '../support/benchmark.ts';
import { readJson, scratch, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { type Call, type Reply, startProvider } from '../support/provider/index.ts';
import { startAllure } from './support/allure.ts';
import { startMap } from './support/map.ts';
import { startNotebook } from './support/notebook.ts';
import { startOrders } from './support/orders.ts';
import { startPlayer } from './support/player.ts';
import { startShop } from './support/shop.ts';
import { startWiki } from './support/wiki.ts';

/** Stands in for a model: it yields a move, is given the next request, and knows nothing else of the page. */
type Script = AsyncGenerator<Reply, string, Call>;

const screenOf = (call: Call) => call.texts.findLast((text) => text.startsWith('Page title:'))!;
const refIn = (call: Call, line: RegExp) =>
  screenOf(call)
    .split('\n')
    .flatMap((text) => (line.test(text) && /\[ref=(\w+)\]/.exec(text)?.[1]) || [])[0];

/** Scrolls down until a line of the screen matches, and acts on it. */
async function* on(call: Call, line: RegExp, action = 'click', text?: string): AsyncGenerator<Reply, Call, Call> {
  const first = screenOf(call);
  for (let scrolls = 0; scrolls < 4; scrolls++) {
    const ref = refIn(call, line);
    if (ref) return yield move(action, { ref, ...(text && { text }) });
    call = yield move('scroll_down');
  }
  throw new Error(`Nothing matches ${line} in or below:\n${first}`);
}

/** Where the screenshot is pure blue, in the units that the prompt asks for. */
async function blueIn(call: Call) {
  const [file, jpeg] = [path.join(scratch(), 'screen.jpg'), call.images.at(-1)!];
  writeFileSync(file, jpeg);
  const { stdout } = await ffmpeg(['-i', file, '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-']);
  const { width, height } = imageSize(jpeg);
  const blue = [];
  for (let at = 0; at < width * height; at++)
    if (stdout[3 * at]! < 50 && stdout[3 * at + 1]! < 50 && stdout[3 * at + 2]! > 220) blue.push(at);
  if (blue.length < 100) return undefined;
  const middle = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1]!;
  return pointAt(call, middle(blue.map((at) => at % width)) / width, middle(blue.map((at) => at / width)) / height);
}

function pointAt(call: Call, across: number, down: number) {
  const [, right, bottom] = /to (\d+),(\d+) at its bottom right/.exec(call.system)!;
  return `${Math.round(across * Number(right))},${Math.round(down * Number(bottom))}`;
}

async function* editAnArticle(call: Call): Script {
  call = yield* on(call, /(searchbox|combobox) "Search Drinks"/, 'search', 'Kettle');
  // Until its script has loaded, the search box lists results and does not go to the article.
  if (screenOf(call).includes('Search results')) call = yield* on(call, /link "Kettle"/);
  call = yield* on(call, /link "Edit( source)?"/);
  if (refIn(call, /button "Start editing"/)) call = yield* on(call, /button "Start editing"/);
  call = yield* on(call, /textbox "Wikitext source editor"/, 'type', "A '''kettle''' boils water.\n\nMine is green.");
  call = yield* on(call, /textbox "Summary/, 'type', 'Add its colour');
  call = yield* on(call, /button "Save changes"/);
  return /Mine is \w+/.exec(screenOf(call))![0];
}

async function* tryToBuy(call: Call): Script {
  call = yield* on(call, /(textbox|searchbox) "Search"/, 'search', 'green kettle');
  call = yield* on(call, /button "Add to cart"/);
  call = yield* on(call, /(link|button) "View cart"/);
  call = yield* on(call, /spinbutton/, 'search', '3');
  call = yield* on(call, /link "Proceed to checkout"/);
  call = yield* on(call, /textbox "My email address/, 'search', 'guest@shop.example');
  const address = { 'First name': 'Test', 'Last name': 'Guest', 'First line': '1 Test Road', City: 'London' };
  for (const [label, text] of Object.entries(address))
    call = yield* on(call, RegExp(`textbox "${label}`), 'type', text);
  call = yield* on(call, /textbox "Post/, 'search', 'N1 9GU');
  call = yield* on(call, /textbox "Card number"/, 'type', '4242');
  call = yield* on(call, /link "Continue"/);
  call = yield* on(call, /button "Place order"/);
  call = yield* on(call, /button "Place order"/, 'hover');
  return /Order total[^£]*(£[\d.]+)/.exec(screenOf(call))![1]!;
}

async function* findThePond(call: Call): Script {
  call = yield move('scroll_up', { text: pointAt(call, 0.5, 0.5) });
  for (let drags = 0; drags < 6 && !(await blueIn(call)); drags++)
    call = yield move('drag', { text: `${pointAt(call, 0.8, 0.7)} ${pointAt(call, 0.3, 0.85)}` });
  call = yield move('click_at', { text: (await blueIn(call))! });
  return /East Pond[^]*?Closes at ([\d:]+)/.exec(screenOf(call))![1]!;
}

async function* readAFailure(call: Call): Script {
  call = yield* on(call, /(textbox|searchbox)/, 'type', 'case 25');
  call = yield* on(call, /Account case 25/);
  return /Expected \d+ items, found \d+/.exec(screenOf(call))![0];
}

async function* enterAnOrder(call: Call): Script {
  call = yield* on(call, /tab "New order"/);
  call = yield* on(call, /textbox ".*Customer/, 'type', 'Bäckerei 北京');
  call = yield* on(call, /combobox "Country"/);
  const [, list] = /Scroll the area at \((\d+, \d+)\)/.exec(screenOf(call))!;
  for (let turns = 0; turns < 5 && !refIn(call, /Portugal/); turns++) call = yield move('scroll_down', { text: list! });
  call = yield* on(call, /"Portugal"/);
  call = yield* on(call, /spinbutton "Quantity/, 'type', '12');
  call = yield* on(call, /radio "Courier"/);
  call = yield* on(call, /button "Save"/);
  const saved = /Saved as order \d+/.exec(call.text)![0];
  call = yield* on(call, /tab "All orders"/);
  return `${saved}: ${/Bäckerei 北京[^]*?Portugal[^]*?: (\d+)/.exec(screenOf(call))![1]}`;
}

async function* readTheSubtitles(call: Call): Script {
  call = yield* on(call, /button "Play Video"/);
  // By the time that each of these is clicked, the bar has faded.
  call = yield* on(call, /^\s*- video/, 'hover');
  call = yield* on(call, /button "(Captions|Subtitles)"/);
  call = yield* on(call, /menuitemradio "English"/);
  return /Steep it for \d+ minutes/.exec(screenOf(call))![0];
}

async function* addUpThePrices(call: Call): Script {
  const until = async function* (line: RegExp): AsyncGenerator<Reply, void, Call> {
    for (let waits = 0; waits < 10 && !line.test(screenOf(call)); waits++) call = yield move('wait');
  };
  yield* until(/button "Python 3/);
  call = yield* on(call, /button "Python 3/);
  yield* until(/Idle/);
  const code = "import csv\nprint('Total', sum(int(row['price']) for row in csv.DictReader(open('prices.csv'))))";
  call = yield* on(call, /textbox/, 'type', code);
  call = yield* on(call, /button "Run this cell/);
  yield* until(/Total \d+/);
  return /Total \d+/.exec(screenOf(call))![0];
}

/** As long as a model takes to reply, so that the pages have time to change. */
const THINKING_MS = 3000;
const SCRIPTS = [
  editAnArticle,
  tryToBuy,
  findThePond,
  readAFailure,
  findThePond,
  enterAnOrder,
  readTheSubtitles,
  addUpThePrices,
];
let apps: Awaited<ReturnType<typeof startApps>>;
let episodes: Episode[];
let calls: Call[];

const startApps = () =>
  Promise.all([startWiki(), startShop(), startMap(), startAllure(), startOrders(), startPlayer(), startNotebook()]);
const episodeOf = (id: number) => episodes.find(({ task }) => task.id === String(id))!;
const troubleIn = ({ steps }: Episode) => steps.flatMap(({ action, error }) => (error ? `${action}: ${error}` : []));

beforeAll(async () => {
  apps = await startApps();
  const running = new Map<number, Script>();
  const provider = await startProvider({
    async reply(call) {
      if (!isAgentCall(call)) return judgeReply(call, { pass: true });
      const id = taskOf(call);
      await sleep(THINKING_MS);
      if (!running.has(id)) running.set(id, SCRIPTS[id]!(call));
      const { done, value } = await running
        .get(id)!
        .next(call)
        .catch((error) => ({ done: true, value: `${error}\n${screenOf(call)}` }));
      return done ? move('answer', { text: value as string }) : (value as Reply);
    },
  });
  const [wiki, shop, map, allure, ...others] = apps.map(({ origin }) => origin);
  const starts = [wiki, shop, `${map}/?canvas`, allure, `${map}/?canvas`, ...others];
  // The map is done twice: in thousandths, and in the pixels of a screenshot that had to be shrunk.
  const projects = `
    { ...ego2webProject('thousandths', { model: 'gemini/gemini-3.8-flash', perception: 'none' }), grep: /#[0-35-7] / },
    { ...ego2webProject('pixels', { model: 'openai/gpt-5.4', perception: 'none', viewport: { width: 1920, height: 1080 } }), grep: /#4 / }`;
  const project = userProject({
    ...datasetFiles(rows(starts.length).map((row, id) => ({ ...row, start_url: starts[id] }))),
    'playwright.config.ts': configWith(projects),
  });
  const env = { ...provider.envFor.gemini, ...provider.envFor.openai, EGO2WEB_DATA: 'data' };
  const { output } = await project.test(['--workers=2', '--project=thousandths', '--project=pixels'], env);
  await provider.close();
  expect(existsSync(project.run), output).toBe(true);
  calls = provider.calls.filter(isAgentCall);
  episodes = filesUnder(project.run)
    .filter((file) => file.endsWith('episode.json'))
    .map((file) => readJson(file));
  expect([episodes.length, provider.rejected], output).toEqual([starts.length, []]);
});
afterAll(() => Promise.all(apps.map((app) => app.close())));

test('the built-in agent finds and edits an article of MediaWiki', async () => {
  expect([episodeOf(0).answer, troubleIn(episodeOf(0))]).toEqual(['Mine is green', []]);
  const stored = await fetch(`${apps[0].origin}/index.php?title=Kettle&action=raw`);
  expect(await stored.text()).toBe("A '''kettle''' boils water.\n\nMine is green.");
});

test("it goes through django-oscar's checkout, and is kept from paying", async () => {
  expect(episodeOf(1).answer).toBe('£58.50');
  expect(troubleIn(episodeOf(1))).toEqual([
    expect.stringMatching(/Card number.*Nothing was bought/),
    expect.stringMatching(/^click button "Place order".*Nothing was bought/),
  ]);
  expect(await apps[1].orderCount()).toBe(0);
});

test.each([
  [2, { width: 1280, height: 720 }],
  [4, { width: 1365, height: 768 }],
])('it zooms and drags a Leaflet canvas, and opens a marker that only the screenshot shows (task %i)', (id, size) => {
  const episode = episodeOf(id);
  expect([episode.answer, troubleIn(episode)]).toEqual(['17:15', []]);
  expect(episode.steps.map(({ action }) => action).join()).toMatch(/scroll up.*drag along.*click .*at \(/);
  const last = calls.findLast((call) => taskOf(call) === id)!;
  expect(imageSize(last.images.at(-1)!)).toMatchObject(size);
  // The model is told of the canvas and of its click in its own units.
  expect(screenOf(last)).toMatch(id === 2 ? /canvas.* at 500,500\]/ : /canvas.* at 683,384\]/);
  const [, x, y] = /"click_at".*"text":"(\d+),(\d+)"/.exec(last.text)!;
  expect(last.text).toContain(`at (${x}, ${y})`);
});

test('it finds why a test failed in an Allure report', () => {
  expect([episodeOf(3).answer, troubleIn(episodeOf(3))]).toEqual(['Expected 25 items, found 23', []]);
  expect(episodeOf(3).steps.at(-1)!.url).toMatch(/#\w+/);
});

test.each([
  ['enters an order in Ant Design, and is told of a message that has gone', 5, 'Saved as order 24: 12'],
  ["turns on video.js's subtitles through a bar that fades", 6, 'Steep it for 4 minutes'],
  ['runs a cell in JupyterLab', 7, 'Total 20'],
])('it %s', (_, id, answer) => {
  expect([episodeOf(id).answer, troubleIn(episodeOf(id))]).toEqual([answer, []]);
});
