import { readFileSync } from 'node:fs';
import { setTimeout as think } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import type { Observation } from '../../agents/browser/actions.ts';
import { named, visit } from './support.ts';

const caseOf = (name: string) => readFileSync(new URL(`pages/${name}.html`, import.meta.url), 'utf8');
const open = (html: string, pageTimeoutMs = 20_000) =>
  visit(`<!doctype html><title>start</title>${html}`, { pageTimeoutMs });
const nth = ({ elements }: Observation, name: string, index: number) => ({
  ref: elements.filter((element) => element.name === name)[index]!.ref,
});

describe('the target is what the agent saw', () => {
  test('stale-reused-node', async () => {
    const { page, click, first } = await visit(
      caseOf('stale-reused-node').replace('setTimeout(', '((f) => (window.change = f))('),
    );
    expect(first.elements[0]!.name).toBe('Add Blue mug');
    await page.evaluate('change()');
    expect(await click('Add Blue mug')).toMatchObject({ title: 'Blue mug', action: 'click button "Add Blue mug"' });
  });

  const rows = (draw: string) => `<ul id=l></ul><script>
    const row = (name) => '<li><b>' + name + '</b> <button onclick="document.title = this.parentNode.firstChild.textContent">Add</button>';
    const draw = (names) => { if (!l.firstChild) l.innerHTML = names.map(row).join(''); ${draw} };
    draw(['Blue mug', 'Red lamp', 'Oak tray'])</script>`;

  test.each([
    ['reused', `[...l.children].forEach((li, at) => (li.firstChild.textContent = names[at]))`],
    ['drawn anew', `l.innerHTML = names.map(row).join('')`],
  ])('among buttons with one name, in rows that are %s', async (_, draw) => {
    const { page, act, first } = await open(rows(draw));
    await page.evaluate(`draw(['Oak tray', 'Red lamp', 'Blue mug'])`);
    const seen = await act({ type: 'click', target: nth(first, 'Add', 0) });
    expect(seen).toMatchObject({ title: 'Blue mug', error: undefined });
    await page.evaluate(
      `draw(['Blue mug', 'Red lamp', 'Oak chair'].map((name) => name.replace('Blue mug', 'Tin cup')))`,
    );
    const refused = await act({ type: 'click', target: nth(seen, 'Add', 2) });
    expect(refused).toMatchObject({
      title: 'Blue mug',
      error: expect.stringMatching(/has changed.*Oak chair|no element/),
    });
  });

  test('a banner that has turned is refused, and a countdown, a new placeholder and a field that is drawn anew are not', async () => {
    const { page, act, click, target } =
      await open(`<div><h2 id=h>Blue mug</h2><button onclick="document.title = 'bought'">Shop now</button></div>
      <p><button id=s onclick="document.title = 'skipped'">Skip in 9</button><p id=p><input name=q placeholder=Tea>`);
    await page.evaluate(`h.textContent = 'Oak tray'`);
    expect(await click('Shop now')).toMatchObject({ title: 'start', error: expect.stringContaining('Oak tray') });
    await page.evaluate(`s.textContent = 'Skip in 7'`);
    expect((await click('Skip in 9')).title).toBe('skipped');
    await page.evaluate(`p.innerHTML = '<input name=q placeholder=Coffee>'`);
    expect((await act({ type: 'type', target: target('Tea'), text: 'mug' })).snapshot).toMatch(/"Coffee".*: mug/);
  });

  test.each(['opacity:0;pointer-events:none', 'visibility:hidden', 'display:none'])(
    'player-controls-fade, by %s',
    async (style) => {
      const { act, click, first } = await visit(
        caseOf('player-controls-fade').replace('opacity:0;pointer-events:none', style),
      );
      await act({ type: 'hover', target: { ref: first.elements[0]!.ref } });
      await think(3500);
      expect(await click('Subtitles')).toMatchObject({ title: 'subtitles', error: undefined });
    },
  );
});

describe('what happened during a step is reported', () => {
  test('toast-short', async () => {
    const { click, steps } = await visit(caseOf('toast-short'));
    const told = ['The page briefly showed "Sorry, this item is sold out".'];
    expect([(await click('Add to cart')).notices, steps.at(-1)!.notices]).toEqual([told, told]);
  });

  test.each([
    ['in the button', `b.textContent = 'Sold out'; setTimeout(() => (b.textContent = 'Add'), 600)`],
    ['by a class', `t.className = 'on'; setTimeout(() => (t.className = ''), 900)`],
    ['as the page is left', `t.className = 'on'; setTimeout(() => (location.href = '/next'), 600)`],
  ])('a message that is shown %s', async (_, script) => {
    const { click } = await visit({
      '/': `<style>#t { position: fixed; top: 99px; opacity: 0; transition: opacity .15s } #t.on { opacity: 1 }</style>
        <button id=b onclick="${script}">Add</button><div id=t>Sold out</div>`,
      '/next': 'Next',
    });
    expect((await click('Add')).notices).toEqual(['The page briefly showed "Sold out".']);
  });

  test('a clock, a menu that closes and a message that stays are no news', async () => {
    const { click } = await open(`<p id=c role=status></p><button onclick="m.hidden = false">Menu</button>
      <div id=m hidden><button onclick="this.className = 'on'; setTimeout(() => { m.hidden = true; a.textContent = 'Saved' }, 200)">Save</button></div><p id=a role=alert></p>
      <script>let n = 0; setInterval(() => (c.textContent = 'Ends in ' + n++), 50)</script>`);
    for (const name of ['Menu', 'Save']) expect((await click(name)).notices).toEqual([]);
  });

  test('form-native-invalid', async () => {
    const { click, act, target } = await visit(caseOf('form-native-invalid'));
    expect((await click('Find shops')).notices).toEqual([
      expect.stringMatching(/did not send.*"Postcode" is invalid.*Four digits/),
    ]);
    expect(await act({ type: 'type', target: target('Postcode'), text: '00', submit: true })).toMatchObject({
      title: 'sent',
      notices: [],
    });
  });

  test('text and choices that the page takes back later', async () => {
    const { act, page, target } = await open(`<input id=t aria-label=Town>
      <select aria-label=Country onchange="r.value = 'None'"><option>Spain<option>Peru</select>
      <select id=r aria-label=Region><option>None<option>North</select>`);
    await act({ type: 'type', target: target('Town'), text: 'Porto' });
    await page.evaluate(`t.value = ''`);
    expect((await act({ type: 'select', target: target('Region'), option: 'North' })).notices).toEqual([
      'The textbox "Town" held "Porto", and is now empty.',
    ]);
    expect((await act({ type: 'select', target: target('Country'), option: 'Peru' })).notices).toEqual([
      'The combobox "Region" held "North", and now holds "None".',
    ]);
  });

  test('code that an editor indents', async () => {
    const { act, target } = await open(
      `<textarea aria-label=Code onkeyup="if (event.key === 'Enter') value += '    '"></textarea>`,
    );
    const { notices } = await act({ type: 'type', target: target('Code'), text: 'if a:\nb\nc' });
    expect(notices).toEqual([String.raw`The field now holds "if a:\n    b\n    c".`]);
  });

  test('select-multiple', async () => {
    const { act, click, target } = await visit(caseOf('select-multiple'));
    await act({ type: 'select', target: target('Brands'), option: 'Alder' });
    expect((await act({ type: 'select', target: target('Brands'), option: 'Cedar' })).title).toBe('Alder+Cedar');
    expect((await click('Birch')).notices).toEqual([
      expect.stringContaining('held "Alder, Cedar", and now holds "Birch"'),
    ]);
  });

  test.each([
    caseOf('spa-skeleton-timer'),
    caseOf('spa-skeleton-timer').replace('m.ariaBusy = true; m.innerHTML = ', `m.innerHTML = 'Loading lamps…' + `),
  ])('spa-skeleton-timer (%#)', async (html) => {
    expect(await (await visit(html)).click('Lamps')).toMatchObject({
      snapshot: expect.stringContaining('Brass desk lamp'),
      notices: [],
    });
  });

  test('a page that goes on loading is called loading', async () => {
    const { click } = await open(`<button onclick="this.after(document.createElement('progress'))">Go</button>`, 2000);
    expect((await click('Go')).notices).toEqual(['The page says that it is still loading.']);
  });

  test('a switch that asks first has worked', async () => {
    const { click } = await open(
      `<button role=switch aria-checked=false onclick="this.after('Are you sure?')">Public</button>`,
    );
    expect(await click('Public')).toMatchObject({
      error: undefined,
      notices: [expect.stringContaining('still unchecked')],
    });
  });
});

describe("our scripts and the page's do not meet", () => {
  test.each([
    'function Map(element) { this.element = element }',
    'class Map { constructor(id) { document.getElementById(id).hidden = false } }',
    'var Set = 1, WeakMap = 2, Text = 3, Range = 4, Element = 5, Node = 6, Symbol = 7, getComputedStyle = 8, MutationObserver = 9',
    'window.Promise = undefined; window.setTimeout = null; Date.now = () => 0',
    'Array.from = (list) => [].slice.call(list); Array.prototype.flatMap = Array.prototype.find = Array.prototype.at = null; Array.prototype.toJSON = () => "spoilt"',
    'JSON.stringify = () => "spoilt"; JSON.parse = Object.entries = null',
  ])('%s', async (script) => {
    const { act, click, target, first } = await visit(caseOf('builtins-own-map').replace(/function Map.*}/, script));
    expect(first.notices).toEqual([]);
    await act({ type: 'type', target: target('Town'), text: 'Porto' });
    await act({ type: 'select', target: target('Guests'), option: 'Two' });
    expect(await click('Find rooms')).toMatchObject({ title: 'Porto Two', error: undefined });
  });

  test('the page finds no key or symbol of ours, and keeps its own methods', async () => {
    const { click, page } =
      await open(`<button onclick="document.title = [Object.keys(window).filter((key) => /^_[^_]/.test(key)).length,
      Object.getOwnPropertySymbols(window).length, Reflect.ownKeys(this).length, Array.from()]">Look</button><script>Array.from = () => 'own'</script>`);
    await click('Look');
    expect(await page.title()).toBe('0,0,0,own');
  });
});

describe('slow is not hung', () => {
  test('huge-table, on a machine that is four times slower', async () => {
    const { act, page } = await visit({ '/': '', '/huge': caseOf('huge-table') }, { pageTimeoutMs: 5000 });
    await (await page.context().newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: 4 });
    const seen = await act({ type: 'navigate', url: '/huge' });
    expect(seen).toMatchObject({
      notices: [],
      snapshot: expect.stringMatching(/heading "All stations"[^]*link "Station 3"/),
    });
    expect((await act({ type: 'click', target: named(seen, 'Sort by name') })).title).toBe('sorted');
  });

  test("a page's own long script is let finish", async () => {
    const busy = `setTimeout(() => { for (const end = Date.now() + 5000; Date.now() < end; ); document.title = 'done' })`;
    expect(await (await open(`<button onclick="${busy}">Work</button>`, 1500)).click('Work')).toMatchObject({
      title: 'done',
      notices: [],
    });
  });
});

describe('one control is one line', () => {
  test('a library draws a select beside it, and a virtual list, a lit row and a titled wrapper add no lines', async () => {
    const { first } = await visit(`<label for=s>Status</label><select id=s hidden><option>Open<option>Paid</select>
      <span><span role=combobox tabindex=0><span role=textbox aria-readonly=true>Open</span></span></span>
      <p><select hidden><option>Red</select><button>Go</button></p>
      <span title=Save><button><span onclick="">Save</span></button></span>
      <table><tr onclick="0"><td onmouseenter="0">Mug<td><button>Edit</button></table>
      <div onwheel="0" style="height:20px;overflow:hidden"><p style="margin:0;height:90px">First</div>`);
    expect(first.elements.map(({ role, name }) => `${role} ${name}`)).toEqual([
      'combobox Status',
      'button Go',
      'button Save',
      'button Edit',
      'generic ',
    ]);
    expect(first.snapshot).toMatch(/^Scroll the area.*70 px below[^]*: Open \(options: "Open", "Paid"\)/);
    expect(first.snapshot.match(/Save/g)).toHaveLength(1);
  });

  test('select-under-facade', async () => {
    const { first, act, target } = await visit(caseOf('select-under-facade'));
    expect(first.snapshot).toMatch(
      /^- combobox "Sort by" \[ref=\w+\]: Featured \(options: "Featured", "Lowest price"\)$/,
    );
    expect(await act({ type: 'select', target: target('Sort by'), option: 'Lowest price' })).toMatchObject({
      title: 'Lowest price',
      error: undefined,
    });
  });

  test.each([
    ['北京', 'keydown compositionstart input compositionend keyup'],
    ['Київ', 'keydown input keyup'],
  ])('%s is typed as a person types it', async (text, events) => {
    const { act, target, page } = await open(`<input id=i aria-label=Town><script>var heard = new Set();
      for (const type of ['keydown', 'compositionstart', 'input', 'compositionend', 'keyup']) i.addEventListener(type, () => heard.add(type))</script>`);
    expect(await act({ type: 'type', target: target('Town'), text })).toMatchObject({ error: undefined, notices: [] });
    expect(await page.evaluate(`[i.value, [...heard].join(' ')]`)).toEqual([text, events]);
  });

  test('cjk-keyup-suggest', async () => {
    const { act, target } = await visit(caseOf('cjk-keyup-suggest'));
    expect((await act({ type: 'type', target: target('目的地'), text: '北京' })).snapshot).toContain(
      'button "北京南站"',
    );
  });

  test('read says why it has no text to give', async () => {
    const { act } = await open('<canvas></canvas>');
    expect((await act({ type: 'read' })).error).toContain('no text to read');
  });
});
