import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Observation } from '../../agents/browser/actions.ts';
import { crossSiteFrame, named, visit } from './support.ts';

const visitCase = (name: string) => visit(readFileSync(new URL(`pages/${name}.html`, import.meta.url), 'utf8'));
const namesIn = ({ elements }: Observation) => elements.map(({ name }) => name);

function onLine({ snapshot }: Observation, text: string) {
  const ref = /\[ref=(\w+)\]/.exec(snapshot.split('\n').find((line) => line.includes(text)) ?? '')?.[1];
  if (!ref) throw new Error(`No line with ${text} has a reference in:\n${snapshot}`);
  return { ref };
}

/** Clicks the line that holds each text, and expects the page to put the word beside it in its title. */
async function expectClicks(html: string, clicks: Record<string, string>) {
  const { act, first } = await visit(
    `<style>i { display: inline-block; width: 16px; height: 16px; background: #333 }</style>
    <script>const say = (word) => { document.title = word }</script><body>${html}`,
  );
  for (const [text, title] of Object.entries(clicks))
    expect(await act({ type: 'click', target: onLine(first, text) }), text).toMatchObject({ title, error: undefined });
  return first;
}

describe('what cannot be seen is not listed', () => {
  test('a closed drawer', async () => {
    const { first, act } = await visitCase('drawer-closed');
    expect(first.snapshot).toMatch(/^- link "Products"[^\n]*$/);
    expect((await act({ type: 'read' })).result).not.toContain('cart');
  });

  test('whatever way it is hidden, on screen or further down', async () => {
    const ways = [
      'opacity:0',
      'filter:opacity(0)',
      'visibility:hidden',
      'height:0;overflow:hidden',
      'height:0;contain:paint',
      'position:absolute;clip:rect(0 0 0 0)',
      'position:absolute;width:1px;height:1px;overflow:hidden',
      'position:absolute;left:-9999px',
      'position:absolute;top:-9999px',
      'clip-path:inset(50%)',
      'clip-path:circle(0)',
      'clip-path:polygon(0 0,0 0,0 0);pointer-events:none',
      'transform:scale(0)',
      'position:fixed;top:0;right:0;transform:translateX(100%)',
      'content-visibility:hidden',
    ];
    const hidden = `${ways.map((way, n) => `<div style="${way}">Secret ${n} <a href=/>Secret link ${n}</a></div>`).join('')}
      <p>Plain <span style="opacity:0">Secret word</span><span style="color:transparent">Secret ink</span> words</p>
      <details><summary>More</summary>Secret detail <button>Secret button</button></details>
      <p style="height:18px;line-height:18px;overflow:hidden;white-space:pre-line">First line\nSecret line</p>
      <button>Add <span style="opacity:0">Secret face</span></button>`;
    const { first, act } = await visit(`${hidden}<div style="height:2000px"></div>Far down${hidden}`);
    expect(first.snapshot).not.toMatch(/Secret|Far down/);
    expect(first.snapshot).toMatch(/Plain words[^]*First line/);
    expect(namesIn(first)).toEqual(['More', 'Add']);
    const { result } = await act({ type: 'read' });
    expect(result).toMatch(/Far down\nPlain words[^]*First line/);
    expect(result).not.toContain('Secret');
  });

  test('but what only seems hidden is', async () => {
    const { first } = await visit(`
      <div style="height:0;overflow:hidden"><button style="position:fixed;right:0">Escapes</button></div>
      <button aria-hidden=true>Unspoken</button>
      <div style="visibility:hidden"><button style="visibility:visible">Inner</button></div>
      <div style="position:relative"><p>Card text</p><a href=/ aria-label=Card style="position:absolute;inset:0"></a></div>
      <div style="position:relative;height:40px"><div style="position:absolute;inset:0;background:#eee"></div>
        <p style="position:absolute;pointer-events:none">Tooltip</p></div>
      <div inert><button>Inert</button></div><a href=/><b style="float:left">Floats</b></a>
      <p style="clear:both"><span style="position:absolute;opacity:0">$12.99</span><span aria-hidden=true><b>$</b><b>12</b><sup>99</sup></span>`);
    expect(namesIn(first)).toEqual(['Escapes', 'Unspoken', 'Inner', 'Card', 'Floats']);
    for (const text of ['Card text', 'Tooltip', 'button "Inert" [disabled]', '$12.99'])
      expect(first.snapshot).toContain(text);
  });

  test('rows outside a small list, which says that it scrolls', async () => {
    const { first, act } = await visitCase('scroll-small-list');
    expect(namesIn(first).filter(Boolean)).toEqual(['Brand 1', 'Brand 2', 'Brand 3', 'Brand 4']);
    expect(first.snapshot).toMatch(/^Scroll the area at \(\d+, \d+\) for more: 1680 px below/);
    const lower = await act({ type: 'scroll', target: onLine(first, '[scrolls]'), dx: 0, dy: 300 });
    expect(namesIn(lower).filter(Boolean)).toEqual(['Brand 11', 'Brand 12', 'Brand 13', 'Brand 14']);
    const found = await act({ type: 'read', find: 'Brand 60' });
    const target = onLine({ ...found, snapshot: found.result! }, 'Brand 60');
    expect(await act({ type: 'hover', target })).toMatchObject({ action: 'hover over link "Brand 60"' });
  });

  test('links under a cookie dialog', async () => {
    const { first, click } = await visitCase('cookie-crowded');
    expect(first.snapshot).toMatch(/^- dialog\n.*We use cookies/);
    expect(namesIn(first)).toEqual(['Reject all']);
    expect((await click('Reject all')).title).toBe('rejected');
  });

  test.each([
    ['a native dialog', '<dialog id=d><button>Yes</button></dialog><script>d.showModal()</script>'],
    [
      'a veil beside its panel',
      `<div style="position:fixed;inset:0;background:#0003"></div><button style="position:fixed">Yes</button>`,
    ],
    [
      'a veil drawn by a style',
      `<style>body::after { content: ''; position: fixed; inset: 0; background: #0005 }</style><button style="position:fixed;z-index:1">Yes</button>`,
    ],
    [
      'a dialog that takes the pointer from the page',
      `<style>body { pointer-events: none }</style><div style="position:fixed;inset:0;background:#0008;pointer-events:auto"><button>Yes</button></div>`,
    ],
    [
      'a dialog in a shadow root',
      `<div><template shadowrootmode=open><div style="position:fixed;inset:0;background:#fff"><button>Yes</button></div></template></div>`,
    ],
    [
      'a dialog in a frame',
      `<iframe style="position:fixed;inset:0;width:100%;height:100%" srcdoc="<button>Yes</button>"></iframe>`,
    ],
  ])('the page under %s', async (_, dialog) => {
    const { first, act } = await visit(`<!doctype html><h1>Under</h1><a href=/>Under link</a>${dialog}`);
    expect(first.snapshot).not.toContain('Under');
    expect(namesIn(first)).toEqual(['Yes']);
    expect((await act({ type: 'read', find: 'Under link' })).result).toContain('Under link');
  });

  test('what lies under a bar, also in a frame of another site', async () => {
    const { first } = await visit({
      '/': `<body style="margin:0"><a href=/>Under the bar</a><br>${crossSiteFrame('/inner')}
        <div style="opacity:0"><iframe srcdoc="<button>Under glass</button>"></iframe></div>
        <header style="position:fixed;inset:0 0 auto;height:80px;background:#fff">Bar</header>`,
      '/inner': `<button>Under in frame</button><p style="margin:100px 0 900px" onclick="0">Free</p><button>Under the edge</button>`,
    });
    expect(first.snapshot).not.toContain('Under');
    expect(first.snapshot).toMatch(/^Scroll the area at \(202, 145\) for more: \d+ px below/);
    expect(namesIn(first)).toEqual(['Free']);
  });

  test('a dialog comes first, and a crowded page does not push out a bar', async () => {
    const links = Array.from({ length: 600 }, (_, n) => `<a href=/${n}>L${n}</a>`).join(' ');
    const { first } = await visit(`<body style="font-size:10px">${links}
      <div style="position:fixed;bottom:0"><button>Accept</button></div>
      <div role=dialog aria-label=Chat style="position:fixed;bottom:0;right:0"><button>Send</button></div>`);
    expect(first.snapshot.length).toBeLessThanOrEqual(12_000);
    expect(first.snapshot.indexOf('"Send"')).toBeLessThan(first.snapshot.indexOf('"L0"'));
    expect(first.snapshot).toContain('"Accept"');
  });
});

describe('what can be operated has a reference that works', () => {
  test.each(['checkbox-offscreen', 'checkbox-zero-size'])('%s', async (name) => {
    const { first, click } = await visitCase(name);
    expect(first.snapshot).toMatch(/^- checkbox "Free shipping" \[ref=\w+\]$/);
    expect(await click('Free shipping')).toMatchObject({
      title: 'on',
      action: 'click checkbox "Free shipping"',
      snapshot: expect.stringContaining('checkbox "Free shipping" [checked]'),
    });
  });

  test('other hidden inputs', async () => {
    const first = await expectClicks(
      `<input type=radio id=a hidden onchange="say('radio')"><label for=a>Express</label>
      <p><input type=checkbox id=b hidden checked onchange="say('terms')"><label for=b>I <a href=/terms>accept the terms of sale</a> too</label>
      <p style="position:relative"><i style="cursor:pointer"></i><input type=checkbox aria-label=Gift onchange="say('gift')" style="position:absolute;left:0;top:0;margin:0;width:16px;height:16px;opacity:0">
      <div onclick="say('wrap')"><input type=checkbox hidden checked>Wrap</div>`,
      {
        'radio "Express"': 'radio',
        'checkbox "I': 'terms',
        'checkbox "Gift"': 'gift',
        'checkbox "Wrap" [checked]': 'wrap',
      },
    );
    expect(first.elements).toHaveLength(5);
  });

  test('a calendar, a slider, an editor and a player give their values', async () => {
    const calendar = await visitCase('date-calendar-label');
    expect(calendar.first.snapshot).toMatch(/"14 March 2027, sold out" \[ref=[^]*check-in date" \[selected\][^]*\$120/);

    const slider = await visitCase('slider-aria-value');
    expect(slider.first.snapshot).toMatch(/slider "Maximum price".*: 400$/);
    await slider.click('Maximum price');
    expect((await slider.act({ type: 'press', keys: 'ArrowLeft' })).snapshot).toMatch(/: 390$/);

    const editor = await visitCase('editable-bare');
    const typed = await editor.act({ type: 'type', target: editor.target('Add a comment'), text: 'Nice mug' });
    expect(typed.snapshot).toMatch(/textbox "Add a comment".*: Nice mug$/);

    expect((await visitCase('video-native')).first.snapshot).toMatch(/- video \[paused\] \[ref=\w+\]: 0:00/);
  });

  test('words, icons, boxes and shapes that only have a listener', async () => {
    const first = await expectClicks(
      `<p>Read the <span id=terms>terms</span> and <b>then</b> go.</p>
      <div><span id=small>Small</span> <span id=medium>Medium</span></div>
      <div id=row style="cursor:pointer;display:flex;width:216px"><b style="width:100px">Alice</b><i class=trash id=bin></i></div>
      <p><i id=red style="background:#f00"></i></p>
      <svg width=300 height=70><circle id=ring cx=30 cy=30 r=25 fill=none stroke=#008000 stroke-width=2 />
        <path id=bend d="M80 10H290V60" fill=none stroke=#0000ff stroke-width=3 /></svg>
      <p id=property>Property</p><p id=removed>Removed</p>
      <div><template shadowrootmode=open><p>In <u onclick="say('shadow')">the shadow</u></template></div>
      <iframe srcdoc="<p>In <u onclick=&quot;parent.document.title='frame'&quot;>a frame</u>"></iframe>
      <script>
        for (const one of [terms, small, medium, row, bin, red, ring, bend])
          one.addEventListener('click', (event) => { event.stopPropagation(); say(one.id) });
        property.onmousedown = () => say('property');
        removed.addEventListener('click', say); removed.removeEventListener('click', say);
      </script>`,
      {
        terms: 'terms',
        Small: 'small',
        Medium: 'medium',
        trash: 'bin',
        Alice: 'row',
        '#ff0000': 'red',
        '#008000': 'ring',
        '#0000ff': 'bend',
        Property: 'property',
        'the shadow': 'shadow',
        'a frame': 'frame',
      },
    );
    expect(first.snapshot).toContain('- text: and then go.');
    expect(namesIn(first)).not.toContain('Removed');
  });

  test('things whose listener is further out', async () => {
    await expectClicks(
      `<p>Pick <span class=size>S</span> or <span class=size>XL</span></p>
      <p onclick="say(event.target.textContent)"><span>Tea</span> <span>Coffee</span></p>
      <p onclick="say(event.target.style.background)"><i style="background:red"></i> <i style="background:blue"></i></p>
      <div id=mail>Bob <i class=star></i></div>
      <p>In <span id=react>React</span> and <span id=svelte>Svelte</span> and <span jsaction="go.to">Google</span></p>
      <script>
        document.addEventListener('click', (event) => { if (event.target.closest('.size')) say(event.target.textContent) });
        const opaque = (handle) => (...all) => handle(...all);
        mail.addEventListener('click', opaque((event) => say(event.target.className || 'mail')));
        react.__reactProps$x = { onClick: () => say('react') };
        svelte.__click = () => say('svelte');
        addEventListener('click', opaque(({ target }) => (target.__click ?? target.__reactProps$x?.onClick ?? (() => target.attributes.jsaction && say('google')))()));
      </script>`,
      {
        ': XL': 'XL',
        ': Coffee': 'Coffee',
        ': Tea': 'Tea',
        '#0000ff': 'blue',
        star: 'star',
        Bob: 'mail',
        React: 'react',
        Svelte: 'svelte',
        Google: 'google',
      },
    );
  });

  test('icons that a style draws, an empty square, and the contents of a frame without scripts', async () => {
    const icon = `url("data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='12' height='12'/>")`;
    const first = await expectClicks(
      `<style>.reply { content: ${icon} }</style>
      <div onclick="say(event.target.className)">Mail <span class=reply></span></div>
      <div id=square onclick="say('square')" style="width:40px;height:40px"></div>
      <iframe sandbox srcdoc="<h2>Plain</h2><button>Boxed</button><button style='opacity:0'>Secret</button>"></iframe>`,
      { reply: 'reply', square: 'square' },
    );
    expect(first.snapshot).toMatch(/heading "Plain"\n.*button "Boxed" \[ref=/);
    expect(first.snapshot).not.toContain('Secret');
  });

  test('until its page is left', async () => {
    const page = '<p>A <span onclick="document.title = location.pathname">word</span>';
    const { first, act } = await visit({ '/': page, '/next': page });
    const next = await act({ type: 'navigate', url: '/next' });
    expect((await act({ type: 'click', target: named(first, 'word') })).error).toContain('There is no element');
    expect((await act({ type: 'click', target: named(next, 'word') })).title).toBe('/next');
  });
});

test('looking changes nothing in the page, and shows no password', async () => {
  const { first, act, page } = await visit({
    '/': (response) =>
      response.setHeader('content-security-policy', "script-src 'unsafe-inline'; require-trusted-types-for 'script'")
        .end(`<p onclick="syntax error(">Broken</p><label>Key <input type=password value=hunter2hunter2 style="pointer-events:none"></label>
      <div contenteditable>hunter2hunter2</div><p onclick="0"><i class=hunter2hunter2 style="border:9px solid"></i></p><script>
        var heard = [], keys = Object.keys(document.querySelector('p'));
        Array.prototype.toJSON = () => 'spoilt';
        addEventListener('DOMContentLoaded', () => new MutationObserver((all) => heard.push(...all)).observe(document, { subtree: true, childList: true, attributes: true }));
        for (const type of ['error', 'focusin', 'scroll', 'mouseover', 'selectionchange']) addEventListener(type, () => heard.push(type), true);
      </script>`),
  });
  const read = await act({ type: 'read' });
  expect(first.notices).toEqual([]);
  expect(namesIn(first)).toContain('Broken');
  expect(first.snapshot + read.result).not.toContain('hunter2');
  expect(await page.evaluate("[heard.length, Object.keys(document.querySelector('p')).length].join()")).toBe('0,0');
});

test('a page that breaks the survey still gets a snapshot, with a notice', async () => {
  const { first } = await visit('<button>Go</button><p>Words</p><script>document.elementsFromPoint = null</script>');
  expect(first.snapshot).toMatch(/button "Go" \[ref=\w+\]\n- text: Words/);
  expect(first.notices).toEqual(['What is hidden on this page could not be told from what is shown.']);
});

describe("an element never gets another's name or reference", () => {
  test('where they share a box', async () => {
    const slide = (
      n: number,
      style = '',
    ) => `<div style="position:absolute;${style}"><h2 style="width:200px">Slide ${n}</h2>
      <a href=#${n} onclick="say('${n}')">Shop now</a><input aria-label="Code ${n}" value="Value ${n}"></div>`;
    const hidden = 'opacity:0;pointer-events:none';
    const first = await expectClicks(
      `${slide(1, hidden)}${slide(2, 'visibility:hidden')}${slide(3)}${slide(4, hidden)}
      <div style="position:absolute;top:200px;width:200px;height:40px">
        <div id=cover onclick="say('cover')" style="position:absolute;inset:0;z-index:1"></div>
        <div style="position:absolute;inset:0">Beneath</div></div>`,
      { 'Shop now': '3', cover: 'cover' },
    );
    expect(first.snapshot).toMatch(/heading "Slide 3"\n.*\[ref=e\d+\] \[url=\/#3\]\n.*"Code 3" \[ref=e\d+\]: Value 3/);
    expect(first.snapshot).not.toMatch(/(Slide|Code|Value) [124]/);
  });

  test('where it fills a wrapper that holds more', async () => {
    const { first } = await visit(`<div style="position:relative;width:300px"><video style="display:block"></video>
      <div style="position:absolute;bottom:0">Caption</div></div>`);
    expect(first.snapshot).toMatch(/^- video \[paused\] \[ref=x\d+\]/);
  });

  test('and one that moves keeps its role, its value and its address', async () => {
    const { first, act, target } = await visit(`<style>@keyframes drift { to { translate: 900px } }</style>
      <div style="animation:drift 2s linear infinite alternate;width:300px"><h2>Offers</h2><a href=/sale>Sale</a>
      <input aria-label=Town value=Leeds><input aria-label=Key type=password value=hunter2hunter2>
      <table><tr><th>Tea<th>Price<tr><td>Green<td>4</table></div>`);
    expect(first.snapshot).toMatch(
      /heading.*Offers[^]*link "Sale" \[ref=\w+\] \[url=\/sale\][^]*textbox "Town".*: Leeds/,
    );
    expect(first.snapshot).not.toContain('hunter2');
    expect((await act({ type: 'read' })).result).toMatch(/\| Tea \| Price \|\n.*\n\| Green \| 4 \|/);
    expect((await act({ type: 'hover', target: target('Sale') })).error).toBeUndefined();
  });
});
