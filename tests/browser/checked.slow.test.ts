import type { Page } from '@playwright/test';
import { describe, expect, test } from 'vitest';
import type { Action } from '../../agents/browser/actions.ts';
import { centreOf, crossSiteFrame, visit } from './support.ts';

/** A covered element is given up on after a fifth of this. */
const open = (html: string, others = {}) =>
  visit({ '/': `<!doctype html><title>start</title>${html}`, ...others }, { pageTimeoutMs: 4000 });
const field = (attributes = '') => `<input id=f aria-label=Field ${attributes}>`;
const CONSENT = `<dialog id=d><p>We use cookies.</p><button onclick="document.title='accepted';d.close()">Accept all</button></dialog>`;
const boxes = (script: string) =>
  `${['Field', 'b', 'c', 'd'].map((name) => `<input aria-label=${name} maxlength=1 size=1 oninput="${script}">`).join('')}`;
/** The values of all fields, in frames and shadow roots too. */
async function valuesOf(page: Page) {
  const read = (fields: any[]) => fields.map((each) => each.value ?? each.innerText.replaceAll('\u00A0', ' '));
  const values = await Promise.all(
    page.frames().map((frame) => frame.locator('input, textarea, [contenteditable]').evaluateAll(read)),
  );
  return values.flat().join('|');
}

interface Case {
  html: string;
  text: string;
  clear?: boolean;
  holds: string;
  error?: RegExp;
  notice?: RegExp;
}

const TYPING: Record<string, Case> = {
  'a read-only date': {
    html: field('readonly'),
    text: '2027-03-14',
    holds: '',
    error: /read-only, so nothing was typed/,
  },
  'a field that a click unlocks': { html: field('readonly onfocus="this.readOnly=false"'), text: 'a b', holds: 'a b' },
  'a disabled field': { html: field('disabled'), text: 'a', holds: '', error: /disabled/ },
  'a button': {
    html: `<button onclick="document.title='pressed'">Field</button>`,
    text: 'a b',
    holds: '',
    error: /not a field/,
  },
  'a button that opens a search': {
    html: `<button aria-haspopup=dialog onclick="setTimeout(() => d.showModal(), 100)">Field</button><dialog id=d><input></dialog>`,
    text: 'a b',
    holds: 'a b',
  },
  'a field under its own placeholder': {
    html: `<div style="position:relative">${field()}<span style="position:absolute;inset:0">Your name</span></div>`,
    text: 'a',
    holds: 'a',
  },
  'the end of a text area': {
    html: '<textarea aria-label=Field>one\ntwo</textarea>',
    text: ' three',
    holds: 'one\ntwo three',
  },
  'the end of a number': { html: field('type=number value=12'), text: '3', holds: '123' },
  'the end of an editor': {
    html: '<div contenteditable role=textbox aria-label=Field>one<br>two</div>',
    text: ' three',
    holds: 'one\ntwo three',
  },
  'an editor, anew': {
    html: '<div contenteditable role=textbox aria-label=Field><b>old</b></div>',
    text: 'new',
    clear: true,
    holds: 'new',
  },
  'a shadow root': {
    html: `<p><template shadowrootmode=open>${field('value=a')}</template></p>`,
    text: 'b c',
    holds: 'ab c',
  },
  'a long text': { html: field(), text: 'many wörds 字 '.repeat(9), holds: 'many wörds 字 '.repeat(9) },
  'a short field': {
    html: field('maxlength=5'),
    text: 'red mug',
    holds: 'red m',
    error: /at most 5 characters, and holds "red m"/,
  },
  'a number field, letters': { html: field('type=number'), text: 'two', holds: '', error: /did not take the text/ },
  'a mask': {
    html: field(`oninput="value=value.replace(/\\D/g,'').replace(/^(...)(.+)/,'($1) $2')"`),
    text: '5550100',
    holds: '(555) 0100',
    notice: /now holds "\(555\) 0100"/,
  },
  'a price that is tidied later': {
    html: field('oninput="clearTimeout(this.t);this.t=setTimeout(()=>value=+value,300)"'),
    text: '12.50',
    clear: true,
    holds: '12.5',
    notice: /"12.5"/,
  },
  'a field that is reset later': {
    html: field(`value=old oninput="setTimeout(()=>value='old',200)"`),
    text: 'new',
    clear: true,
    holds: 'old',
    error: /holds "old"/,
  },
  'a field that makes tags': {
    html: field(`oninput="if(value.endsWith(',')){this.before(value);value=''}"`),
    text: 'red,',
    holds: '',
    notice: /is empty/,
  },
  'the boxes of a code': { html: boxes('nextSibling?.focus()'), text: '1234', holds: '1|2|3|4' },
  'boxes that hand on late': { html: boxes('setTimeout(()=>nextSibling?.focus())'), text: '1234', holds: '1|2|3|4' },
  'too few boxes': { html: boxes('nextSibling?.focus()'), text: '123456', holds: '1|2|3|4', error: /holds "1234"/ },
  'a search box that opens another': {
    html: `${field('onfocus="big.hidden=false;big.focus()"')}<input id=big hidden aria-label=Large>`,
    text: 'red mug',
    holds: '|red mug',
    notice: /on to textbox "Large"/,
  },
  'a search box that is drawn anew': {
    html: field(`oninput="const n=document.createElement('input');n.value=value;this.replaceWith(n);n.focus()"`),
    text: 'red mug',
    holds: 'red mug',
    notice: /passed the typing on/,
  },
  'a field that gives its focus away': {
    html: `${field('onfocus="other.focus()"')}<input id=other>`,
    text: 'a',
    holds: '|',
    error: /keeps the focus away/,
  },
  'a field that a dialog interrupts': {
    html: field(`oninput="value=='re'&&d.showModal()"`) + CONSENT,
    text: 'red mug',
    holds: 're',
    error: /moved the focus away.*"re"/,
  },
  'a field that a newsletter interrupts': {
    html: `${field(`oninput="value=='re'&&d.showModal()"`)}<dialog id=d><input type=email></dialog>`,
    text: 'red mug',
    holds: 're|',
    error: /moved the focus away/,
  },
  'a date as it is shown': { html: field('type=date value=2027-01-01'), text: '03/14/2027', holds: '2027-03-14' },
  'a date, nonsense': {
    html: field('type=date value=2027-01-01'),
    text: '02/30/2027',
    holds: '2027-01-01',
    error: /YYYY-MM-DD/,
  },
  'a date too early': { html: field('type=date min=2027-01-01'), text: '2026-03-04', holds: '', error: /or later/ },
  'a time': { html: field('type=time'), text: '2:30 PM', holds: '14:30' },
  'a month': { html: field('type=month'), text: 'March 2027', holds: '2027-03' },
  'a colour': { html: field('type=color'), text: 'Red', holds: '#ff0000' },
  'a range': { html: field('type=range'), text: '70', holds: '70' },
  'a range, beyond its end': { html: field('type=range max=10'), text: '70', holds: '5', error: /from 0 to 10/ },
};

describe('typing', () => {
  test.each(Object.entries(TYPING))('into %s', async (_, { html, text, clear, holds, error, notice }) => {
    const { act, target, page, steps } = await open(html);
    const seen = await act({ type: 'type', target: target('Field'), text, clear });
    expect({ holds: await valuesOf(page), title: seen.title, error: steps[1]!.error, notices: seen.notices }).toEqual({
      holds,
      title: 'start',
      error: error && expect.stringMatching(error),
      notices: notice ? [expect.stringMatching(notice)] : [],
    });
    expect(seen.completed).toBe(error ? 0 : 1);
  });

  test('presses nothing in a dialog that covers the field, however it is done', async () => {
    const { act, target, page, browser, steps } = await open(field() + CONSENT);
    const named = target('Field');
    await page.evaluate('d.showModal()');
    expect((await act({ type: 'type', target: named, text: 'red mug', submit: true })).error).toContain('covers it');
    expect((await act({ type: 'type', text: 'red mug' })).error).toContain('not a field');
    await expect(browser.page.locator('#f').pressSequentially('red mug')).rejects.toThrow('moved the focus');
    await expect(browser.page.press('#f', 'Enter')).rejects.toThrow('moved the focus');
    await browser.page.fill('#f', 'red mug').catch(() => {});
    expect([await page.title(), await valuesOf(page)]).toEqual(['start', '']);
    expect(steps.slice(1).filter(({ error }) => error)).toHaveLength(5);
  });

  test('works in a frame, unless the page covers it or another frame takes the focus', async () => {
    const { act, target, page } = await open(
      `${crossSiteFrame('/form')}<input aria-label=Outer oninput="value=='red'&&frames[1].document.querySelector('button').focus()">
       <iframe src=/consent></iframe>${CONSENT}`,
      { '/form': field(), '/consent': `<button onclick="top.document.title='accepted'">Accept</button>` },
    );
    const inner = target('Field');
    expect((await act({ type: 'type', target: inner, text: 'a b' })).error).toBeUndefined();
    expect((await act({ type: 'type', text: ' c' })).error).toBeUndefined();
    expect((await act({ type: 'type', target: target('Outer'), text: 'red mug' })).error).toContain('moved the focus');
    await page.evaluate('d.showModal()');
    expect((await act({ type: 'type', target: inner, text: ' d' })).error).toContain('covers it');
    expect([await page.title(), await valuesOf(page)]).toEqual(['start', 'red|a b c']);
  });

  test('submits only the text that was meant, and ends a batch otherwise', async () => {
    const { act, target, hits } = await open(`<form action=/sent>${field('name=q maxlength=5')}</form>`);
    const typing = { type: 'type', target: target('Field'), clear: true } as const;
    expect((await act({ ...typing, text: 'red mug', submit: true })).error).toContain('Enter was not pressed');
    expect(
      await act([
        { ...typing, text: 'blue mug' },
        { type: 'press', keys: 'Enter' },
      ]),
    ).toMatchObject({ completed: 0 });
    expect(await act({ ...typing, text: 'mug', submit: true })).toMatchObject({ error: undefined });
    expect(hits).toEqual(['GET /', 'GET /sent?q=mug']);
  });

  test('takes the digits of a date at a point, as a person gives them', async () => {
    const { act, page } = await open(field('type=date'));
    expect((await act({ type: 'type', target: { x: 20, y: 18 }, text: '03142027' })).error).toBeUndefined();
    expect(await valuesOf(page)).toBe('2027-03-14');
  });

  test('never reads a password back', async () => {
    const { act, target, browser, steps } = await open(field('type=password maxlength=9'));
    const seen = await act({ type: 'type', target: target('Field'), text: 'zebra-crossing' });
    await browser.page.fill('#f', 'zebra-stripes');
    expect(steps.slice(1).map(({ error }) => error)).toEqual(
      Array(2).fill(expect.stringContaining('holds 9 characters')),
    );
    expect(JSON.stringify([seen, steps])).not.toContain('zebra');
  });

  test('and keys with nothing in focus say so, and either shortcut key selects all', async () => {
    const { act, target, page, browser, steps } = await open(field('value=old'));
    expect((await act({ type: 'type', text: 'mug' })).error).toContain('No field has the focus');
    expect((await act({ type: 'press', keys: 'Enter' })).notices).toEqual([
      expect.stringContaining('Nothing had the focus'),
    ]);
    expect((await act({ type: 'press', keys: 'Escape' })).notices).toEqual([]);
    await browser.page.keyboard.type('mug');
    expect(steps.at(-1)!.error).toContain('No field has the focus');
    await browser.observe();
    for (const [keys, text] of [
      ['Meta+A', 'new'],
      ['Control+a', 'new'],
      ['Control+A', 'newer'],
    ] as const) {
      const batch: Action[] = [
        { type: 'click', target: target('Field') },
        { type: 'press', keys },
        { type: 'type', text },
      ];
      expect(await act(batch)).toMatchObject({ error: undefined, notices: [] });
      expect(await valuesOf(page)).toBe(text);
    }
  });

  test('takes Control+A as Command+A on macOS', async () => {
    const { act } = await open(`<body onkeydown="document.title = [event.ctrlKey, event.metaKey]">`);
    const { platform } = process;
    Object.defineProperty(process, 'platform', { value: 'darwin' });
    const pressing = act({ type: 'press', keys: 'Control+A' });
    const { title } = await pressing.finally(() => Object.defineProperty(process, 'platform', { value: platform }));
    expect(title).toBe('false,true');
  });
});

test('a choice that does not stay is an error, by reference, by point and on the page', async () => {
  const { act, click, target, page, browser, steps } = await open(`
    <select id=s aria-label=Size onchange="setTimeout(() => (value = 'S'), 100)"><option>S<option>L</select>
    <select aria-label=Off disabled><option>S<option>L</select>
    <label><input id=c type=checkbox onclick="return false">Stuck</label><input type=radio checked aria-label=Chosen>
    <span role=switch aria-checked=true>Dead</span><button disabled>Sold out</button>
    <label><input type=checkbox onclick="setTimeout(() => (checked = true), 100); return false">Slow</label>`);
  await act({ type: 'select', target: target('Size'), option: 'L' });
  await act({ type: 'select', target: target('Off'), option: 'L' });
  for (const name of ['Stuck', 'Dead', 'Chosen', 'Slow', 'Slow']) await click(name);
  for (const name of ['Stuck', 'Sold out'])
    await act({ type: 'click', target: centreOf(await page.getByText(name).boundingBox()) });
  await browser.page.selectOption('#s', 'L');
  await browser.page.click('#c');
  await browser.page.goForward();
  const [reset, unchecked, checked] = [
    'The choice did not stay: the list shows "S".',
    ...['unchecked', 'checked'].map((state) => `It did not toggle, and is still ${state}.`),
  ];
  expect(steps.slice(1).map(({ error }) => error)).toEqual([
    reset,
    'It is disabled.',
    unchecked,
    checked,
    undefined,
    undefined,
    checked,
    unchecked,
    'It is disabled.',
    reset,
    unchecked,
    'There is no page to go forward to.',
  ]);
});

describe('a click', () => {
  const button = (style = '') => `<button id=b onclick="document.title='clicked'" style="${style}">Go</button>`;
  test.each(
    Object.entries({
      'is half under a footer': `<body style="margin:0"><div style="height:690px"></div>${button('width:600px;height:28px')}
        <div style="position:fixed;left:250px;bottom:0;width:100px;height:60px">Chat</div>`,
      'rides in a moving parent': `<style>@keyframes go { to { translate: 900px } }</style><div style="animation:go 20s linear infinite">${button()}</div>`,
      'a script keeps moving': `${button('position:absolute')}<script>(function go(t = 0) { b.style.left = (t / 20) % 900 + 'px'; requestAnimationFrame(go) })()</script>`,
      'gets its text through a slot': `<span><template shadowrootmode=open><button onclick="document.title='clicked'"><slot></slot></button></template>Go</span>`,
    }),
  )('reaches a button that %s', async (_, html) => {
    expect(await (await open(html)).click('Go')).toMatchObject({ title: 'clicked', error: undefined });
  });

  test('waits for a cover that is fading, and presses nothing that jumps under the pointer', async () => {
    const { click, page } = await open(`${button()}<p id=veil hidden style="position:fixed;inset:0;margin:0"></p>
      <button onmouseover="trap.hidden=false">Bait</button><a id=trap hidden href=/ad style="position:fixed;inset:0">Advert</a>`);
    await page.evaluate('veil.hidden = false; veil.animate({ opacity: 0 }, 2000).onfinish = () => veil.remove(); 0');
    expect(await click('Go')).toMatchObject({ title: 'clicked', error: undefined });
    expect(await click('Bait')).toMatchObject({
      title: 'clicked',
      error: expect.stringContaining('"Advert" covers it'),
    });
  });

  test('reaches into a scaled frame that is off screen', async () => {
    const { act, page } = await open(
      `<div style="height:2000px"></div>${crossSiteFrame('/frame', 'scale:.5;padding:40px;border:9px solid')}`,
      {
        '/frame': `<button style="margin:60px" onclick="textContent='Clicked'">Far</button>`,
      },
    );
    const ref = /Far \[ref=(\w+)\]/.exec((await act({ type: 'read', find: 'Far' })).result!)![1]!;
    expect((await act({ type: 'click', target: { ref } })).error).toBeUndefined();
    expect(await page.frameLocator('iframe').getByRole('button').innerText()).toBe('Clicked');
  });
});

describe('a scroll', () => {
  const NOTHING = [expect.stringContaining('Nothing scrolled')];
  const down = { type: 'scroll', dx: 0, dy: 5000 } as const;

  test('moves the list beside a map, and says when that has ended', async () => {
    const { act, page } = await open(`<body style="margin:0;overflow:hidden">
      <canvas style="position:fixed;left:400px;width:880px;height:720px" onwheel="document.title='zoomed'"></canvas>
      <div id=list style="position:fixed;width:400px;height:100%;overflow:auto"><p style="height:3000px;margin:0">Cafes</div>`);
    expect(await act(down)).toMatchObject({ title: 'start', notices: [] });
    expect(await page.evaluate('list.scrollTop')).toBe(2280);
    expect(await act(down)).toMatchObject({ title: 'start', notices: NOTHING });
    expect((await act({ ...down, target: { x: 100, y: 100 } })).notices).toEqual(NOTHING);
    expect(await act({ ...down, target: { x: 800, y: 300 } })).toMatchObject({ title: 'zoomed', notices: [] });
  });

  test('that fits its area skips no row of a small list, and turns the wheel one notch over a map', async () => {
    const { act, target, page } = await open(`<canvas onwheel="document.title = event.deltaY"></canvas>
      <div id=list style="height:200px;overflow:auto"><button>Row</button><p style="height:3000px"></div>`);
    const fitted = { ...down, fitsArea: true };
    expect((await act({ ...fitted, target: target('Row') })).action).toBe('scroll down over button "Row"');
    await act(fitted);
    expect(await page.evaluate('list.scrollTop')).toBe(320);
    expect((await act({ ...fitted, target: { x: 50, y: 50 } })).title).toBe('100');
  });

  test('moves a disabled text area, a shadow root, and the page around a short frame', async () => {
    const { act, target, page, browser, steps } = await open(
      `<textarea id=t aria-label=Terms disabled>${'line\n'.repeat(50)}</textarea>${crossSiteFrame('/frame')}
       <span><template shadowrootmode=open><div style="height:50px;overflow:auto"><button>Row</button><p style="height:900px"></div></template></span>
       <p style="height:2000px">`,
      { '/frame': '<button>Inner</button>' },
    );
    for (const name of ['Terms', 'Row', 'Inner'])
      expect(await act({ ...down, dy: 200, target: target(name) })).toMatchObject({ error: undefined, notices: [] });
    expect(await page.evaluate('[t.scrollTop, scrollY]')).toEqual([200, 200]);
    await browser.page.mouse.wheel(300, 0);
    expect(steps.at(-1)!.notices).toEqual(NOTHING);
  });
});

test('a slider in Chinese is a wall, and cannot be dragged', async () => {
  const { act, first } = await open(`<p>亲，请拖动下方滑块完成验证</p>
    <div style="position:fixed;top:100px;width:300px;height:40px" onmousedown="document.title='held'">请按住滑块，拖动到最右边</div>`);
  expect(first.block?.kind).toBe('captcha');
  const path = [20, 290].map((x) => ({ x, y: 120 }));
  expect(await act({ type: 'drag', path })).toMatchObject({
    title: 'start',
    error: expect.stringContaining('CAPTCHA'),
  });
});
