// A second opinion on what a screen shows. It shares no code with the snapshot: it hit-tests the whole window, takes
// listeners from the DevTools protocol, and settles doubts by comparing screenshots. It looks at the top frame only.
// A thing is operable if it is hit and has a control's tag or role, a pointer cursor, or a listener with nothing
// operable inside it.
import type { ElementHandle, Page } from '@playwright/test';

/**
 * An operable thing is `missed` if it has no reference, and a listed one is `invisible` if it cannot be seen. A reference
 * is `misnamed` if Chromium gives its element another name, `doubled` if an earlier one works the same thing, and
 * `inert` if nothing at or around its element is operable.
 */
export type Fault = 'missed' | 'invisible' | 'misnamed' | 'doubled' | 'inert';
export type Comparison = Record<'operable' | 'listed' | 'references', number> & Record<Fault, string[]>;

const PRESSES = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup)$/;

async function markListeners(page: Page) {
  const cdp = await page.context().newCDPSession(page);
  const { result } = await cdp.send('Runtime.evaluate', { expression: 'window.oracleHeard = new Set(), document' });
  const { listeners } = await cdp.send('DOMDebugger.getEventListeners', {
    objectId: result.objectId!,
    depth: -1,
    pierce: true,
  });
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
function inspect({ referred, fields, texts }: { referred: Element[]; fields: Element[]; texts: string[] }) {
  const STEP = 8;
  const NATIVE = `a[href], button, input, select, textarea, summary, video[controls], [contenteditable=true],
    ${'link button checkbox radio switch tab option menuitem combobox textbox slider treeitem'.replace(/\w+/g, '[role=$&],').slice(0, -1)}`;
  const heard: Set<Element> = Reflect.get(window, 'oracleHeard');
  const parentOf = (one: Element) =>
    one.assignedSlot ?? one.parentElement ?? (one.parentNode as ShadowRoot).host ?? null;
  const up = (element: Element | null): Element[] => (element ? [element, ...up(parentOf(element))] : []);
  const holds = (outer: Element, inner: Element | null) => up(inner).includes(outer);
  const allIn = (root: ParentNode): Element[] =>
    [...root.querySelectorAll('*')].flatMap((one) => [one, ...(one.shadowRoot ? allIn(one.shadowRoot) : [])]);
  const at = (x: number, y: number) => {
    const hit = document.elementFromPoint(x, y);
    return hit?.shadowRoot?.elementFromPoint(x, y) ?? hit;
  };
  const isPointer = (element: Element | null) => element && getComputedStyle(element).cursor === 'pointer';
  const isOpaque = (element: Element) => up(element).every((one) => Number(getComputedStyle(one).opacity) > 0.02);
  const middle = ({ left, top, right, bottom }: DOMRect) =>
    at((Math.max(left, 0) + Math.min(right, innerWidth)) / 2, (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2);
  const tag = (element: Element) => element.outerHTML.replace(/\s+/g, ' ').slice(0, 200);

  const hits = new Set<Element | null>();
  for (let y = STEP / 2; y < innerHeight; y += STEP)
    for (let x = STEP / 2; x < innerWidth; x += STEP) hits.add(at(x, y));
  for (const element of allIn(document))
    for (const box of element.getClientRects()) if (box.width > 2 && box.height > 2) hits.add(middle(box));
  // A transparent input that takes the click is the one that the drawing under it stands for.
  const seen = [...hits].filter((hit) => hit && isOpaque(hit.matches('input, select') ? parentOf(hit) : hit));

  const isMarked = (element: Element) =>
    element.matches(NATIVE) ||
    (element instanceof HTMLLabelElement && element.control) ||
    (isPointer(element) && !isPointer(parentOf(element)));
  const candidates = allIn(document.body).filter((one) => isMarked(one) || heard.has(one));
  // A listener on something that holds other operable things may only be passing clicks on to them.
  const operable = new Set(
    candidates.filter((one) => isMarked(one) || !candidates.some((other) => other !== one && holds(one, other))),
  );
  /** What a click on an element works: the link or button around it, or a label's field. */
  const worked = (element: Element) => {
    const thing =
      up(element).find((one) => one.matches('a[href], button')) ?? up(element).find((one) => operable.has(one));
    if (thing instanceof HTMLLabelElement && thing.control) return thing.control;
    // A wrapper that adds no words to the one control in it is that control.
    const [only, second] = thing && !thing.matches(NATIVE) ? thing.querySelectorAll(NATIVE) : [];
    return only && !second && only.textContent === thing!.textContent ? only : thing;
  };
  const things = new Set(seen.flatMap((hit) => worked(hit!) ?? []));
  for (const thing of things) if (thing.matches(':disabled, [aria-disabled=true]')) things.delete(thing);
  const reached = new Set([...referred, ...fields].map(worked));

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
    faults: referred.map((element, index) => {
      const thing = worked(element);
      const holdsOthers = thing && candidates.some((other) => other !== thing && holds(thing, other));
      // The pieces of a row or a map may each do something of their own. Those of a button cannot.
      const isOne = thing?.matches('a[href], button, input, select') || !holdsOthers;
      if (thing && isOne && referred.slice(0, index).some((other) => worked(other) === thing)) return 'doubled';
      // A listener on something as large as the page says nothing about one thing in it.
      const isNear = (one: Element) => one.clientWidth * one.clientHeight < (innerWidth * innerHeight) / 3;
      const reacts = (one: Element) => isMarked(one) || (heard.has(one) && (one === element || isNear(one)));
      return up(element).some(reacts) ? undefined : 'inert';
    }),
    unhit: referred.map((element) => (seen.some((hit) => holds(element, hit)) ? '' : tag(element))),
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

/** The name in Chromium's own accessibility tree, which neither we nor Playwright compute. */
async function chromiumNames(page: Page, elements: ElementHandle<Element>[]) {
  await page.evaluate((all) => Reflect.set(window, 'oracleNamed', all), elements);
  const cdp = await page.context().newCDPSession(page);
  const nameAt = async (_: unknown, index: number) => {
    const { result } = await cdp.send('Runtime.evaluate', { expression: `oracleNamed[${index}]` });
    const { nodes } = await cdp.send('Accessibility.getPartialAXTree', {
      objectId: result.objectId,
      fetchRelatives: false,
    });
    return String(nodes[0]?.name?.value ?? '');
  };
  return Promise.all(elements.map(nameAt)).finally(() => cdp.detach());
}

/** Whether a line of the snapshot calls its element by that name. A long name may be cut short. */
function isCalled(line: string, name: string) {
  const letters = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
  const ours = /^\s*- \w+ "((?:[^"\\]|\\.)*)"/.exec(line)?.[1] ?? /\]: (.*)/.exec(line)?.[1] ?? '';
  return (
    !letters(name) || letters(ours) === letters(name) || (ours.endsWith('…') && letters(name).startsWith(letters(ours)))
  );
}

/** Compares a snapshot with the page. `resolve` finds the element that a click on a reference, or typing, would use. */
export async function compare(
  page: Page,
  snapshot: string,
  resolve: (ref: string, wantsField: boolean) => Promise<ElementHandle<Element>>,
): Promise<Comparison> {
  const lines = snapshot.split('\n').filter((line) => /^\s*- /.test(line));
  const texts = lines
    .filter((line) => !line.includes('[ref='))
    .flatMap((line) => /^\s*- (?:heading "(.*)"|[^"]*?: (.*))/.exec(line)?.slice(1).find(Boolean) ?? []);
  const references = [];
  for (const line of lines) {
    const ref = /\[ref=(\w+)\]/.exec(line)?.[1];
    const element = ref && (await resolve(ref, false));
    if (element && (await element.ownerFrame()) === page.mainFrame())
      references.push({ line: line.trim(), element, field: await resolve(ref, true) });
  }
  const referred = references.map(({ element }) => element);
  const fields = references.map(({ field }) => field);
  await markListeners(page);
  const { operable, missed, faults, unhit, unseenTexts } = await page.evaluate(inspect, { referred, fields, texts });
  const found = { missed, invisible: unseenTexts, misnamed: [], doubled: [], inert: [] } as Record<Fault, string[]>;
  const names = await chromiumNames(page, fields);
  for (const [index, { line, element }] of references.entries()) {
    if (unhit[index] && !(await changesPixels(page, element))) found.invisible.push(unhit[index]);
    // These references are for the wheel and for hovering, and do not claim to take a click.
    if (/\[(scrolls|hoverable)\]/.test(line)) continue;
    const fault = faults[index] as Fault | undefined;
    if (fault) found[fault].push(line);
    else if (!isCalled(line, names[index]!)) found.misnamed.push(`${line}, for "${names[index]}"`);
  }
  return { operable, listed: referred.length + texts.length, references: referred.length, ...found };
}
