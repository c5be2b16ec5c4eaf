// A second opinion on what a screen shows. It shares no code with the snapshot: it hit-tests the whole window, takes
// listeners from the DevTools protocol, and settles doubts by comparing screenshots. It looks at the top frame only.
// A thing is operable if it is hit and has a control's tag or role, a pointer cursor, or a listener with nothing
// operable inside it.
import type { ElementHandle, Page } from '@playwright/test';

export interface Comparison {
  operable: number;
  /** The operable things that have no reference. */
  missed: string[];
  listed: number;
  /** The listed things that cannot be seen. */
  invisible: string[];
}

const PRESSES = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup)$/;

async function markListeners(page: Page) {
  const cdp = await page.context().newCDPSession(page);
  const { result } = await cdp.send('Runtime.evaluate', { expression: 'window.oracleHeard = new Set(), document' });
  const { listeners } = await cdp.send('DOMDebugger.getEventListeners', { objectId: result.objectId!, depth: -1 });
  const nodes = new Set(listeners.filter(({ type }) => PRESSES.test(type)).map((one) => one.backendNodeId));
  await Promise.all(
    [...nodes].map(async (backendNodeId) => {
      const { object } = await cdp.send('DOM.resolveNode', { backendNodeId });
      const functionDeclaration = 'function () { window.oracleHeard?.add(this) }';
      await cdp.send('Runtime.callFunctionOn', { objectId: object.objectId, functionDeclaration });
    }),
  );
  await cdp.detach();
}

/** Runs in the page. */
function inspect({ referred, texts }: { referred: Element[]; texts: string[] }) {
  const STEP = 8;
  const NATIVE = `a[href], button, input, select, textarea, summary, video[controls], [contenteditable=true],
    ${'link button checkbox radio switch tab option menuitem combobox textbox slider treeitem'.replace(/\w+/g, '[role=$&],').slice(0, -1)}`;
  const heard: Set<Element> = Reflect.get(window, 'oracleHeard');
  const up = (element: Element | null): Element[] => (element ? [element, ...up(element.parentElement)] : []);
  const isPointer = (element: Element | null) => element && getComputedStyle(element).cursor === 'pointer';
  const isOpaque = (element: Element) => up(element).every((one) => Number(getComputedStyle(one).opacity) > 0.02);
  const middle = ({ left, top, right, bottom }: DOMRect) =>
    document.elementFromPoint(
      (Math.max(left, 0) + Math.min(right, innerWidth)) / 2,
      (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2,
    );
  const tag = (element: Element) => element.outerHTML.replace(/\s+/g, ' ').slice(0, 200);

  const hits = new Set<Element | null>();
  for (let y = STEP / 2; y < innerHeight; y += STEP)
    for (let x = STEP / 2; x < innerWidth; x += STEP) hits.add(document.elementFromPoint(x, y));
  for (const element of document.querySelectorAll('*'))
    for (const box of element.getClientRects()) if (box.width > 2 && box.height > 2) hits.add(middle(box));
  // A transparent input that takes the click is the one that the drawing under it stands for.
  const seen = [...hits].filter((hit) => hit && isOpaque(hit.matches('input, select') ? hit.parentElement! : hit));

  const isMarked = (element: Element) =>
    element.matches(NATIVE) ||
    (element instanceof HTMLLabelElement && element.control) ||
    (isPointer(element) && !isPointer(element.parentElement));
  const candidates = [...document.body.querySelectorAll('*')].filter((one) => isMarked(one) || heard.has(one));
  // A listener on something that holds other operable things may only be passing clicks on to them.
  const operable = new Set(
    candidates.filter((one) => isMarked(one) || !candidates.some((other) => other !== one && one.contains(other))),
  );
  /** What a click on an element works: the link or button around it, or a label's field. */
  const worked = (element: Element) => {
    const thing = element.closest('a[href], button') ?? up(element).find((one) => operable.has(one));
    return (thing instanceof HTMLLabelElement && thing.control) || thing;
  };
  const things = new Set(seen.flatMap((hit) => worked(hit!) ?? []));
  for (const thing of things) if (thing.matches(':disabled, [aria-disabled=true]')) things.delete(thing);
  const reached = new Set(referred.map(worked));

  const letters = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '');
  const pieces = { all: '', seen: '' };
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node: Node | null; (node = walker.nextNode());) {
    const [range, parent] = [new Range(), node.parentElement!];
    range.selectNode(node);
    const isHit = (line: DOMRect) =>
      [0.1, 0.5, 0.9].some((share) => {
        const [x, y] = [line.x + line.width * share, line.y + line.height * share];
        const hit = document.elementFromPoint(x, y);
        return hit && (getComputedStyle(parent).pointerEvents === 'none' || parent.contains(hit));
      });
    const isShown = parent.checkVisibility({ visibilityProperty: true }) && isOpaque(parent);
    if (parent.matches('script, style')) continue;
    pieces.all += letters(node.textContent!);
    if (isShown && [...range.getClientRects()].some(isHit)) pieces.seen += letters(node.textContent!);
  }
  return {
    operable: things.size,
    missed: [...things].filter((thing) => !reached.has(thing)).map(tag),
    unhit: referred.map((element) => (seen.some((hit) => element.contains(hit)) ? '' : tag(element))),
    unseenTexts: texts.filter((text) => pieces.all.includes(letters(text)) && !pieces.seen.includes(letters(text))),
  };
}

/** Whether the window looks any different without the element. What is dimmed under a dialog does, so it must be on top. */
async function changesPixels(page: Page, element: ElementHandle<Element>) {
  if (await element.evaluate((one) => getComputedStyle(one).pointerEvents !== 'none')) return false;
  const before = await page.screenshot();
  const hiding = await element.evaluateHandle((one) => one.animate({ opacity: [0, 0] }, 60_000));
  const after = await page.screenshot();
  await hiding.evaluate((animation) => animation.cancel());
  return !before.equals(after);
}

/** Compares a snapshot with the page. `resolve` finds the element that an action on a reference would use. */
export async function compare(
  page: Page,
  snapshot: string,
  resolve: (ref: string) => Promise<ElementHandle<Element>>,
): Promise<Comparison> {
  const lines = snapshot.split('\n').filter((line) => /^\s*- /.test(line));
  const refs = lines.flatMap((line) => /\[ref=(\w+)\]/.exec(line)?.[1] ?? []);
  const texts = lines
    .filter((line) => !line.includes('[ref='))
    .flatMap((line) => /^\s*- (?:heading "(.*)"|[^"]*?: (.*))/.exec(line)?.slice(1).find(Boolean) ?? []);
  const handles = await Promise.all(refs.map(resolve));
  const frames = await Promise.all(handles.map((handle) => handle.ownerFrame()));
  const referred = handles.filter((_, index) => frames[index] === page.mainFrame());
  await markListeners(page);
  const { operable, missed, unhit, unseenTexts } = await page.evaluate(inspect, { referred, texts });
  const invisible = unseenTexts;
  for (const [index, tag] of unhit.entries())
    if (tag && !(await changesPixels(page, referred[index]!))) invisible.push(tag);
  return { operable, missed, listed: referred.length + texts.length, invisible };
}
