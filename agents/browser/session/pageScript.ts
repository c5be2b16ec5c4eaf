// Puts page/main.ts in every frame, and calls its functions.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import type { BrowserContext, ElementHandle, Frame, JSHandle } from '@playwright/test';
import { packagePath } from '../../../util/paths.ts';
import type { PageFunctions } from '../page/main.ts';

const KEY = `_${randomBytes(6).toString('hex')}`;
const GLOBALS = /\b([A-Z]\w{2,}|getComputedStyle|addEventListener|setTimeout|requestAnimationFrame|parseFloat)\b/g;

/** The script copies every global that it names, so it still works if a page replaces `Map` or `Text`. */
function sourceFor(allowPurchases: boolean): string {
  const bundle = fs.readFileSync(packagePath('dist/agents/browser/page/main.js'), 'utf8');
  return `if (Object.getOwnPropertyDescriptor(window, '${KEY}')?.configurable !== false) (() => {
    const { ${[...new Set(bundle.match(GLOBALS))].join()} } = window;
    ${bundle}
    pageScript.install('${KEY}', ${allowPurchases});
  })()`;
}

/** The script stays for the life of the context, so that nothing is bought after an agent has been stopped either. */
export async function installPageScript(
  context: BrowserContext,
  allowPurchases: boolean,
  receive: (frame: Frame, json: unknown) => void,
): Promise<void> {
  const source = sourceFor(allowPurchases);
  await context.exposeBinding(KEY, ({ frame }, json: unknown) => receive(frame, json));
  await context.addInitScript(source);
  await Promise.allSettled(context.pages().flatMap((page) => page.frames().map((frame) => frame.evaluate(source))));
}

type Name = keyof PageFunctions;
type Result<K extends Name> = Awaited<ReturnType<PageFunctions[K]>>;
type Call = [key: string, name: string, json?: string];
/** A frame, or the element that the function takes first. */
type Place = Frame | ElementHandle<Element>;
type Arguments<K extends Name> =
  Parameters<PageFunctions[K]> extends [Element, ...infer Rest] ? Rest : Parameters<PageFunctions[K]>;

function evaluate(place: Place, how: 'evaluate' | 'evaluateHandle', call: Call): Promise<unknown> {
  type Script = Record<string, (...args: unknown[]) => unknown>;
  if ('childFrames' in place) return place[how as 'evaluate'](`${call[0]}(...${JSON.stringify(call.slice(1))})`);
  return place[how as 'evaluate'](
    (element, [key, name, json]) => (window as unknown as Script)[key]!(name, json, element),
    call,
  );
}

const valueIn = <T>(json: unknown): T => (JSON.parse(json as string) as { value: T }).value;

/** Results cross as JSON, which is many times faster than Playwright's own form. */
export async function inPage<K extends Name>(place: Place, name: K, ...args: Arguments<K>): Promise<Result<K>> {
  const json = await evaluate(place, 'evaluate', [KEY, name, JSON.stringify(args)]);
  // Playwright loses any result on a page whose own `Map` throws. It can still hand that over by reference.
  return valueIn<Promise<Result<K>>>(
    json ?? (await ((await evaluate(place, 'evaluateHandle', [KEY, name])) as JSHandle).jsonValue()),
  );
}

/** For a function that may give an element. */
export async function elementInPage<K extends Name>(
  place: Place,
  name: K,
  ...args: Arguments<K>
): Promise<ElementHandle<Element> | Exclude<Result<K>, Element>> {
  const handle = (await evaluate(place, 'evaluateHandle', [KEY, name, JSON.stringify(args)])) as JSHandle;
  return (
    (handle.asElement() as ElementHandle<Element> | null) ??
    valueIn<Exclude<Result<K>, Element>>(await handle.jsonValue())
  );
}
