import { errors, type Page, type ElementHandle } from '@playwright/test';
import { ActionError } from '../actions.ts';
import { ignore, untilAborted } from '../../../util/timeouts.ts';
import { UNTRIED, type PlaywrightCall, describeCall, SCRIPT_METHODS } from '../record/describe.ts';
import { addressInHistory, requireReachable } from './perform.ts';
import type { Recorder } from '../record/recorder.ts';
import type { BrowserSession } from '../session/session.ts';
import { reasonOf } from '../record/words.ts';
import { canDrive, isPage, isPrivateMember, isInputDevice, isLocator, isPageOrFrame } from '../playwrightInternals.ts';
import { inPage } from '../session/pageScript.ts';
import type { TypingState } from '../page/typing.ts';
import { TypedText } from './typedText.ts';
import { focusedIn, insertPassword, isPasswordFocused } from './typing.ts';

type Method = (...args: unknown[]) => unknown;

type TimeoutOption = { timeout?: number } | undefined;

const TYPING_METHODS = new Set(['fill', 'clear', 'type', 'pressSequentially', 'insertText', 'press']);

/** Runs an agent's own typing call. Its keys reach only the field that it names, and a password stays out of reports. */
async function typeChecked(
  session: BrowserSession,
  { target, method, args }: PlaywrightCall,
  run: () => unknown,
): Promise<unknown> {
  const { page } = session.tabs.current;
  const takesSelector = isPageOrFrame(target);
  const rest = takesSelector ? args.slice(1) : args;
  const [given, options] = (method === 'clear' ? ['', ...rest] : rest) as [string, TimeoutOption];
  const replaces = method === 'fill' || method === 'clear';
  const named = takesSelector ? target.locator(String(args[0])).first() : target;
  const isKeyboard = isInputDevice(named);
  if (isKeyboard && method === 'press') return run();
  const element = isKeyboard
    ? (await focusedIn(page.mainFrame())).element
    : ((isLocator(named) ? await named.elementHandle(options) : named) as ElementHandle<Element>);
  const field = isKeyboard ? undefined : await inPage(element, 'describeField');
  // A key that is pressed on anything but a field, such as the body, is meant for whatever has the focus.
  if (method === 'press' && field?.kind !== 'text') return run();
  const isPassword = method !== 'press' && (field ? field.isPassword : await isPasswordFocused(session));
  const text = given.replace(/\n$/, '');
  if (isPassword && !isKeyboard) session.passwords.add(text);

  await inPage(element, 'watchTyping', { takesFocus: false });
  const typing = new TypedText(session, element, { text, replaces });
  let state: TypingState | undefined;
  try {
    if (isPassword) {
      if (!isKeyboard) await (replaces ? element.fill('', options) : element.focus());
      await insertPassword(session, text);
      if (text !== given) await page.keyboard.press('Enter');
    } else await run();
  } finally {
    state = await typing.read({ isLast: true });
  }
  if (state?.wasInterrupted) throw new Error(typing.errorIn(state));
  // Text that was sent with Enter may rightly be gone from its field.
  if (method !== 'press' && (text === given || replaces)) typing.checkLater(state);
  return undefined;
}

/**
 * Hands an agent Playwright's own objects behind proxies, which make each action a recorded step.
 * The harness keeps the originals, so nothing that it does is recorded twice. `onUse` hears of every call.
 */
export function pageProxy(session: BrowserSession, recorder: Recorder, onUse: () => void): (page: Page) => Page {
  const { tabs, inputMonitor, health, notices, passwords, signal } = session;
  const proxies = new WeakMap<object, object>();
  const originals = new WeakMap<object, object>();

  /** Wraps what goes to the agent. `page` is the tab that it came from. */
  function toAgent(value: unknown, page: Page): unknown {
    if (value instanceof Promise) return value.then((result) => toAgent(result, page));
    if (Array.isArray(value) && value.some(canDrive)) return value.map((item) => toAgent(item, page));
    if (!canDrive(value)) return value;
    const home = isPage(value) ? value : page;
    const proxy = proxies.get(value) ?? new Proxy(value, { get: (target, key) => memberOf(target, key, home) });
    proxies.set(value, proxy);
    originals.set(proxy, value);
    return proxy;
  }

  function memberOf(target: object, key: string | symbol, page: Page): unknown {
    const member: unknown = Reflect.get(target, key);
    if (typeof key !== 'string' || isPrivateMember(key)) return member;
    if (typeof member !== 'function') return toAgent(member, page);
    return (...given: unknown[]) => {
      onUse();
      const args = given.map((arg) => fromAgent(arg, key, page));
      const run = (): unknown => (member as Method).apply(target, args);
      const call: PlaywrightCall = { target, method: key, args };
      if (key === 'send' && /^Browser\.(close|crash)$/.test(String(args[0]))) health.didAgentCloseBrowser = true;
      if (key === 'close') return close(target, page, run);
      if (SCRIPT_METHODS.has(key)) return toAgent(runScript(page, run), page);
      const intent = describeCall(call)?.({ ...UNTRIED, scrub: passwords.scrub });
      return toAgent(intent ? recorder.take(intent, () => takeStep(page, call, run)) : run(), page);
    };
  }

  /** An agent that tidies up is judged on the page that it had reached. Later tasks need the browser, so that stays. */
  async function close(target: object, page: Page, run: () => unknown): Promise<unknown> {
    await recorder.beforeClosingTab().catch(ignore);
    return target === page.context().browser() ? page.context().close() : run();
  }

  /** Unwraps what comes from the agent. Its event listeners are given wrapped pages too. */
  function fromAgent(arg: unknown, method: string, page: Page): unknown {
    if (typeof arg !== 'function') return (canDrive(arg) && originals.get(arg)) || arg;
    if (!/^(on|once|off|(add|remove|prepend)Listener)$/.test(method)) return arg;
    const listener = proxies.get(arg) ?? ((event: unknown) => (arg as Method)(toAgent(event, page)));
    proxies.set(arg, listener);
    return listener;
  }

  async function takeStep(page: Page, call: PlaywrightCall, run: () => unknown): Promise<unknown> {
    tabs.followsNewTabs = true;
    tabs.switchTo(page);
    notices.refusal = undefined;
    const { inputs } = inputMonitor;
    const [outcome] = await untilAborted(signal, Promise.allSettled([runChecked(call, run)]));
    const hasFailed = outcome.status === 'rejected';
    const error = await recorder.record({
      describe: () => describeCall(call)!({ inputs, hasFailed, scrub: passwords.scrub }),
      error: hasFailed ? reasonOf(outcome.reason) : undefined,
    });
    if (outcome.status === 'fulfilled' && !error) return outcome.value;
    throw hasFailed && outcome.reason instanceof errors.TimeoutError ? outcome.reason : new ActionError(error);
  }

  async function runChecked(call: PlaywrightCall, run: () => unknown): Promise<unknown> {
    const [first] = call.args;
    // A path is relative to the project's `baseURL`, and its request is checked like any other.
    if (call.method === 'goto' && typeof first === 'string' && URL.canParse(first))
      await requireReachable(session, first);
    if (call.method === 'goBack' || call.method === 'goForward') {
      const way = call.method === 'goBack' ? 'back' : 'forward';
      if (!(await addressInHistory(tabs.current, way)))
        inputMonitor.checkLater(async () => `There is no page to go ${way} to.`);
    }
    return TYPING_METHODS.has(call.method) ? typeChecked(session, call, run) : run();
  }

  /** Most scripts only read. One that clicks, types or navigates is a step. */
  async function runScript(page: Page, run: () => unknown): Promise<unknown> {
    signal.throwIfAborted();
    const before = { url: page.url(), inputs: inputMonitor.inputs.length };
    const result = await run();
    const hasActed =
      inputMonitor.inputs.length > before.inputs ||
      notices.refusal ||
      tabs.of(page).navigation ||
      page.url() !== before.url;
    if (!hasActed) return result;
    recorder.begin();
    tabs.switchTo(page);
    await recorder.record({
      describe: () => `run a script${inputMonitor.describeInputs() && ` to ${inputMonitor.describeInputs()}`}`,
    });
    return result;
  }

  return (page) => toAgent(page, page) as Page;
}
