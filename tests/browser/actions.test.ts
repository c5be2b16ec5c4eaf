import { describe, expect, test } from 'vitest';
import { StepLimitError } from '../../agents/browser/actions.ts';
import { centreOf, crossSiteFrame, serve, visit } from './support.ts';

describe('steps', () => {
  test('are recorded in words, with screenshots, up to the limit', async () => {
    const { act, click, target, steps, browser, origin, first } = await visit(
      {
        '/': `<title>Shop</title><form action=/results><label>Search <input name=q value=old></label>
          <label>Size <select name=size><option>Small<option>Large</select></label><button>Go</button></form>`,
        '/results': '<title>Results</title><h1>Mugs</h1><a href=/>Home</a>',
      },
      { maxSteps: 4 },
    );
    expect(first.snapshot).toMatch(/combobox "Size" \[ref=\w+\]: Small \(options: "Small", "Large"\)/);
    const filled = await act(
      [
        { type: 'type', target: target('Search'), text: 'red mug', clear: true },
        { type: 'select', target: target('Size'), option: 'large' },
      ],
      'Fill in the form',
    );
    expect(filled).toMatchObject({ completed: 2, error: undefined });
    expect(filled.snapshot).toMatch(/textbox "Search".*: red mug\n[^]*combobox "Size".*: Large/);
    expect(await click('Go')).toMatchObject({
      url: `${origin}/results?q=red+mug&size=Large`,
      title: 'Results',
      elements: [{ role: 'link', name: 'Home', url: `${origin}/` }],
    });
    expect((await act({ type: 'back' })).title).toBe('Shop');
    expect((await act({ type: 'forward' })).title).toBe('Results');
    await expect(act({ type: 'back' })).rejects.toThrow(StepLimitError);

    expect(await browser.finish()).toEqual({ block: undefined });
    expect(steps.map(({ index, action }) => `${index} ${action}`)).toEqual([
      `0 open ${origin}/`,
      '1 type "red mug" into textbox "Search", then select "large" in combobox "Size"',
      '2 click button "Go"',
      '3 go back',
      '4 go forward',
    ]);
    expect(steps[1]!.thought).toBe('Fill in the form');
    for (const { screenshot } of steps) expect(screenshot!.toString('hex', 0, 2)).toBe('ffd8');
  });

  test('that fail come back as observations, and end their batch', async () => {
    const { act, click, target, page } = await visit(
      `<button disabled>Sold out</button><button>Under</button><select aria-label=Size><option>S<option disabled>M</select>
       <div style="position:fixed;inset:0">We use cookies</div>`,
      { pageTimeoutMs: 5000 },
    );
    expect((await click('Sold out')).error).toBe('It is disabled.');
    expect((await click('Under')).error).toContain('"We use cookies" covers it');
    expect((await act({ type: 'select', target: target('Size'), option: 'XL' })).error).toContain(
      'The options are "S", "M"',
    );
    expect((await act({ type: 'click', target: { x: 5000, y: 1 } })).error).toContain('outside the 1280 by 720 screen');
    const batch = await act([
      { type: 'press', keys: 'Tab' },
      { type: 'click', target: { ref: 'f9e999' } },
      { type: 'navigate', url: '/never' },
    ]);
    expect(batch).toMatchObject({
      completed: 1,
      error: expect.stringContaining('no element "f9e999"'),
      url: page.url(),
    });
    expect(batch.action).not.toContain('never');
    expect((await act({ type: 'back' })).error).toBe('There is no page to go back to.');
  });

  test('stop at an abort, and the page that was left is still recorded', async () => {
    const limit = new AbortController();
    const { act, browser, steps } = await visit('<p>Hello', { signal: limit.signal });
    const waiting = act({ type: 'wait', seconds: 30 });
    limit.abort(new Error('Time is up'));
    await expect(waiting).rejects.toThrow('Time is up');
    await browser.finish();
    await expect(browser.page.reload()).rejects.toThrow('Time is up');
    expect(steps).toHaveLength(2);
  });

  test('never begin on a start page that cannot be opened', async () => {
    const dead = await serve();
    dead.close();
    await expect(visit('', { startUrl: dead.origin })).rejects.toThrow(
      /start page .* could not be opened: net::ERR_CONNECTION_REFUSED/,
    );
  });
});

describe('an observation', () => {
  test('holds content that a timer, a request or both bring late', async () => {
    const { click } = await visit({
      '/': `<p id=out></p><script>const show = (text) => (out.textContent = text), get = async () => (await fetch('/slow')).text()</script>
        <button onclick="setTimeout(show, 400, 'From a timer')">Timer</button>
        <button onclick="get().then(show)">Request</button>
        <button onclick="setTimeout(() => get().then(() => setTimeout(show, 300, 'From both')), 200)">Both</button>
        <button onclick="setTimeout(() => (location = '/next'), 400)">Leave</button>`,
      '/slow': (response) => setTimeout(() => response.end('From a request'), 400),
      '/next': '<script>setTimeout(() => document.body.append("Rendered late"), 300)</script><body>',
    });
    expect((await click('Timer')).snapshot).toContain('From a timer');
    expect((await click('Request')).snapshot).toContain('From a request');
    expect((await click('Both')).snapshot).toContain('From both');
    expect((await click('Leave')).snapshot).toContain('Rendered late');
  });

  test('keeps sentences whole, offers unmarked clickable text, and fits a crowded screen', async () => {
    const links = Array.from({ length: 600 }, (_, n) => `<a href=/${n}>L${n}</a>`).join(' ');
    const { first, act } = await visit({
      '/': `<p>Call <code>f()</code>, <em>then</em> stop.</p><div onclick="this.textContent = 'Chosen'">Large</div>`,
      '/crowd': `<body style="font-size:10px">${links}`,
    });
    expect(first.snapshot).toContain('- text: Call f(), then stop.');
    const ref = /\[ref=(\w+)\]: Large/.exec(first.snapshot)![1]!;
    expect(await act({ type: 'click', target: { ref } })).toMatchObject({
      action: 'click text "Large"',
      snapshot: expect.stringContaining('Chosen'),
    });

    const crowd = await act({ type: 'navigate', url: '/crowd' });
    expect(crowd.snapshot.length).toBeLessThanOrEqual(12_000);
    expect(crowd.snapshot).toMatch(/\d+ more controls are on screen/);
    expect(crowd.elements).toHaveLength(600);
    expect((await act({ type: 'read', find: 'L599' })).result).toBe(`L599 [ref=${crowd.elements[599]!.ref}]`);
  });

  test('comes from a page that never goes idle', async () => {
    const { click } = await visit(
      {
        '/': `<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation: spin 1s infinite;width:9px">*</p><p id=clock></p>
          <button onclick="this.textContent = 'Done'">Go</button>
          <script>(function tick() { clock.textContent = Date.now(); setTimeout(tick, 100) })(); fetch('/stream')</script>`,
        '/stream': (response) => response.write(' '),
      },
      { pageTimeoutMs: 3000 },
    );
    expect(await click('Go')).toMatchObject({ snapshot: expect.stringContaining('Done'), notices: [] });
  });

  test('shows the screen of a 5,000-element page, and the rest can be scrolled to or read', async () => {
    const rows = Array.from(
      { length: 1250 },
      (_, n) => `<li><a href=/item/${n}>Item ${n}</a> <span>costs ${n} coins</span> <button>Add ${n}</button>`,
    );
    const { first, act } = await visit(`<ul>${rows.join('')}</ul>`);
    expect(first.snapshot.length).toBeLessThanOrEqual(12_000);
    expect(first.snapshot).toMatch(/^Scroll for more: \d+ px below[^]*"Add 20"/);
    expect(first.snapshot).not.toContain('Item 100');
    const lower = await act({ type: 'scroll', dx: 0, dy: 2000 });
    expect(lower.snapshot).toMatch(/^Scroll for more: 2000 px above[^]*"Item 100"/);
    expect(lower.snapshot).not.toContain('"Item 20"');
    const { result } = await act({ type: 'read', find: 'item 1200 costs' });
    const ref = /^Item 1200 \[ref=\w+\]\ncosts 1200 coins\nAdd 1200 \[ref=(\w+)\]/.exec(result!)![1]!;
    expect(await act({ type: 'click', target: { ref } })).toMatchObject({
      action: 'click button "Add 1200"',
      error: undefined,
    });
  });
});

describe('the pointer', () => {
  test('scrolls inner areas, hovers, drags and reaches styled checkboxes', async () => {
    const { act, click, target, page } = await visit(`
      <style>#menu a { display: none } #menu:hover a { display: inline }</style>
      <div id=list style="height:100px;overflow:auto"><button>Top</button><div style="height:2000px"></div></div>
      <div id=menu><button>Menu</button><a href=/a>Hidden link</a></div>
      <p style="position:relative"><input type=checkbox id=gift><label for=gift style="position:absolute;left:0;width:99px">Gift</label></p>
      <input type=range value=0 aria-label=Volume><input type=date aria-label=Day>`);
    const scrolled = await act({ type: 'scroll', target: target('Top'), dx: 0, dy: 300 });
    expect(scrolled.snapshot).toMatch(/^Scroll the area at \(640, 72\) for more: 300 px above/);
    expect(await page.locator('#list').evaluate((list) => list.scrollTop)).toBe(300);
    expect((await act({ type: 'hover', target: target('Menu') })).snapshot).toContain('Hidden link');
    expect((await click('Gift')).snapshot).toContain('checkbox "Gift" [checked]');
    const { x, y } = centreOf(await page.getByRole('slider').boundingBox());
    expect(
      (
        await act({
          type: 'drag',
          path: [
            { x: x - 55, y },
            { x: x + 200, y },
          ],
        })
      ).snapshot,
    ).toMatch(/"Volume".*: 100/);
    expect((await act({ type: 'type', target: target('Day'), text: '2026-03-04' })).snapshot).toMatch(
      /"Day".*: 2026-03-04/,
    );
  });

  test('picks the third option of a native select on the page, in a frame and in a shadow root', async () => {
    const select = (id: string) => `<select id=${id}><option>One<option>Two<option>Three</select>`;
    const { act, page } = await visit({
      '/': `${select('plain')} <span><template shadowrootmode=open>${select('shadow')}</template></span> ${crossSiteFrame('/frame')}`,
      '/frame': select('framed'),
    });
    for (const list of [
      page.locator('#plain'),
      page.locator('#shadow'),
      page.frameLocator('iframe').locator('#framed'),
    ]) {
      const closed = await list.boundingBox();
      await act({ type: 'click', target: centreOf(closed) });
      // An option has a box only while it is drawn in the page, where a screenshot shows it.
      const picked = await act({ type: 'click', target: centreOf(await list.locator('option').nth(2).boundingBox()) });
      expect(picked.action).toMatch(/^click option "Three" at \(\d+, \d+\)$/);
      expect(await list.inputValue()).toBe('Three');
      expect(await list.boundingBox()).toEqual(closed);
      await act({ type: 'select', target: centreOf(closed), option: 'Two' });
      expect(await list.inputValue()).toBe('Two');
    }
  });

  test.each([
    [1280, 720, 1],
    [900, 600, 2],
  ])(
    'hits 10-pixel targets where the screenshot shows them, at %i by %i and ratio %i',
    async (width, height, deviceScaleFactor) => {
      const corner = (name: string, place: string) =>
        `<div role=button aria-label=${name} style="position:fixed;${place};width:10px;height:10px;background:#000"></div>`;
      const { act, first, page } = await visit(corner('first', 'left:0;top:0') + corner('last', 'right:0;bottom:0'), {
        context: { viewport: { width, height }, deviceScaleFactor },
      });
      const last = { x: width - 5, y: height - 5 };
      const picture = await page.evaluate(
        async ([bytes, x, y]) => {
          const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
          const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d')!;
          canvas.drawImage(image, 0, 0);
          const isDark = (left: number) => canvas.getImageData(left, y, 1, 1).data[0]! < 80;
          return [image.width, image.height, isDark(x), isDark(x - 10), devicePixelRatio];
        },
        [[...first.screenshot!], last.x, last.y] as const,
      );
      expect(picture).toEqual([width, height, true, false, deviceScaleFactor]);
      expect((await act({ type: 'click', target: { x: 5, y: 5 } })).action).toBe('click button "first" at (5, 5)');
      expect((await act({ type: 'click', target: last })).action).toContain('click button "last"');
    },
  );
});
