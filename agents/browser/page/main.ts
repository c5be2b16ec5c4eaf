// The one script that we put in every frame, before the frame's own. The files of this folder run there, and not in Node.
import type { Point } from '../actions.ts';
import { CAPTCHA_FRAME, CAPTCHA_SELECTOR } from '../guards/captchas.ts';
import { watchActivity } from './activity.ts';
import { aimAt, bringToMiddle, drawnPartOf, endPress } from './aim.ts';
import { keepEval, withBuiltIns } from './builtIns.ts';
import { focusedElement, topmostAt } from './dom.ts';
import { watchEffects } from './effects.ts';
import { acceptedValue, describeField } from './element.ts';
import { readFacts } from './facts.ts';
import { markChallenge, watchInputs } from './inputs.ts';
import { loadingSigns } from './loading.ts';
import { hasPasswordFocus, passwords } from './passwords.ts';
import { heightOfAreaAround, scrollMainArea } from './scroll.ts';
import { drawSelectsInPage, optionsOf } from './selects.ts';
import { watchListeners } from './survey/listeners.ts';
import { elementWith, findAgain } from './survey/references.ts';
import { survey } from './survey/survey.ts';
import { readTyping, watchTyping } from './typing.ts';

// oxlint-disable-next-line explicit-function-return-type -- The type of the result is the list of what Node may call.
function start(allowPurchases: boolean, send: (message: object) => void) {
  watchListeners();
  drawSelectsInPage();
  watchInputs(allowPurchases, send);
  return {
    ...watchEffects(send),
    waitForIdle: watchActivity(),
    facts: () => ({
      ...readFacts([CAPTCHA_FRAME, CAPTCHA_SELECTOR]),
      isLoading: loadingSigns().length > 0,
      elementCount: document.getElementsByTagName('*').length,
    }),
    elementAt: (point: Point) => topmostAt(point)?.closest('select') ?? topmostAt(point) ?? undefined,
    markChallenge,
    passwords,
    hasPasswordFocus,
    survey,
    elementWith,
    findAgain,
    focusedElement,
    scrollMainArea,
    // These take an element first.
    aimAt,
    bringToMiddle,
    drawnPartOf,
    endPress,
    describeField,
    acceptedValue,
    optionsOf,
    heightOfAreaAround,
    watchTyping,
    readTyping,
  };
}

export type PageFunctions = ReturnType<typeof start>;

/** Some old libraries give arrays a `toJSON` that would spoil them. */
function toJson(value: unknown): string {
  return withBuiltIns(() =>
    JSON.stringify({ value }, function (this: Record<string, unknown>, key: string) {
      return this[key];
    }),
  );
}

/** `key` names our one property of the window. It holds Playwright's binding until we replace that. */
export function install(key: string, allowPurchases: boolean): void {
  const binding = Reflect.get(window, key) as ((json: string) => Promise<void>) | undefined;
  const functions = start(allowPurchases, (message) => void binding?.(toJson(message)).catch(() => {}));
  const latest: Record<string, unknown> = {};
  const call = (name: keyof PageFunctions, json?: string, element?: Element): unknown => {
    if (json === undefined) return latest[name];
    const run = functions[name] as (...args: unknown[]) => unknown;
    const result = withBuiltIns(() => run(...(element ? [element] : []), ...(JSON.parse(json) as unknown[])));
    const keep = (value: unknown): unknown => (value instanceof Element ? value : (latest[name] = toJson(value)));
    return result instanceof Promise ? result.then(keep) : keep(result);
  };
  Object.defineProperty(window, key, { value: call, enumerable: false, writable: false, configurable: false });
  keepEval();
}
