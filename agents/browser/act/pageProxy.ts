import { errors, type Page } from '@playwright/test';
import { ActionError } from '../actions.ts';
import { untilAborted } from '../../../util/timeouts.ts';
import { UNTRIED } from '../record/describe.ts';
import { type PlaywrightCall, describeCall, SCRIPT_METHODS } from '../record/describeCall.ts';
import { typeChecked, TYPING_METHODS } from './proxyTyping.ts';
import { addressInHistory, requireReachable } from './perform.ts';
import type { Recorder } from '../record/recorder.ts';
import type { BrowserSession } from '../session/session.ts';
import { reasonOf } from '../record/words.ts';
import { canDrive, isPage, isPrivateMember } from '../playwrightInternals.ts';

type Method = (...args: unknown[]) => unknown;

/**
 * Hands an agent Playwright's own objects behind proxies, which make each action a recorded step.
 * The harness keeps the originals, so nothing that it does is recorded twice.
 */
export class PageProxy {
  readonly #session: BrowserSession;
  readonly #recorder: Recorder;
  readonly #proxies = new WeakMap<object, object>();
  readonly #originals = new WeakMap<object, object>();
  /** Whether the agent has called anything on the page. */
  wasUsed = false;

  constructor(session: BrowserSession, recorder: Recorder) {
    this.#session = session;
    this.#recorder = recorder;
  }

  wrap(page: Page): Page {
    return this.#toAgent(page, page) as Page;
  }

  /** Wraps what goes to the agent. `page` is the tab that it came from. */
  #toAgent(value: unknown, page: Page): unknown {
    if (value instanceof Promise) return value.then((result) => this.#toAgent(result, page));
    if (Array.isArray(value) && value.some(canDrive)) return value.map((item) => this.#toAgent(item, page));
    if (!canDrive(value)) return value;
    const home = isPage(value) ? value : page;
    const proxy =
      this.#proxies.get(value) ?? new Proxy(value, { get: (target, key) => this.#member(target, key, home) });
    this.#proxies.set(value, proxy);
    this.#originals.set(proxy, value);
    return proxy;
  }

  #member(target: object, key: string | symbol, page: Page): unknown {
    const member: unknown = Reflect.get(target, key);
    if (typeof key !== 'string' || isPrivateMember(key)) return member;
    if (typeof member !== 'function') return this.#toAgent(member, page);
    return (...given: unknown[]) => {
      this.wasUsed = true;
      const args = given.map((arg) => this.#fromAgent(arg, key, page));
      const run = (): unknown => (member as Method).apply(target, args);
      const call: PlaywrightCall = { target, method: key, args };
      if (SCRIPT_METHODS.has(key)) return this.#toAgent(this.#script(page, run), page);
      const intent = describeCall(call)?.({ ...UNTRIED, scrub: this.#session.passwords.scrub });
      return this.#toAgent(intent ? this.#recorder.take(intent, () => this.#step(page, call, run)) : run(), page);
    };
  }

  /** Unwraps what comes from the agent. Its event listeners are given wrapped pages too. */
  #fromAgent(arg: unknown, method: string, page: Page): unknown {
    if (typeof arg !== 'function') return (canDrive(arg) && this.#originals.get(arg)) || arg;
    if (!/^(on|once|off|(add|remove|prepend)Listener)$/.test(method)) return arg;
    const listener = this.#proxies.get(arg) ?? ((event: unknown) => (arg as Method)(this.#toAgent(event, page)));
    this.#proxies.set(arg, listener);
    return listener;
  }

  async #step(page: Page, call: PlaywrightCall, run: () => unknown): Promise<unknown> {
    const { tabs, inputMonitor, notices, passwords, signal } = this.#session;
    tabs.followsNewTabs = true;
    tabs.switchTo(page);
    notices.refusal = undefined;
    const { inputs } = inputMonitor;
    const [outcome] = await untilAborted(signal, Promise.allSettled([this.#checked(call, run)]));
    const hasFailed = outcome.status === 'rejected';
    const error = await this.#recorder.record({
      describe: () => describeCall(call)!({ inputs, hasFailed, scrub: passwords.scrub }),
      error: hasFailed ? reasonOf(outcome.reason) : undefined,
    });
    if (outcome.status === 'fulfilled' && !error) return outcome.value;
    throw hasFailed && outcome.reason instanceof errors.TimeoutError ? outcome.reason : new ActionError(error);
  }

  async #checked(call: PlaywrightCall, run: () => unknown): Promise<unknown> {
    const [first] = call.args;
    // A path is relative to the project's `baseURL`, and its request is checked like any other.
    if (call.method === 'goto' && typeof first === 'string' && URL.canParse(first))
      await requireReachable(this.#session, first);
    if (call.method === 'goBack' || call.method === 'goForward') {
      const way = call.method === 'goBack' ? 'back' : 'forward';
      if (!(await addressInHistory(this.#session.tabs.current, way)))
        this.#session.inputMonitor.checkLater(async () => `There is no page to go ${way} to.`);
    }
    return TYPING_METHODS.has(call.method) ? typeChecked(this.#session, call, run) : run();
  }

  /** Most scripts only read. One that clicks, types or navigates is a step. */
  async #script(page: Page, run: () => unknown): Promise<unknown> {
    const { tabs, inputMonitor, notices, signal } = this.#session;
    signal.throwIfAborted();
    const before = { url: page.url(), inputs: inputMonitor.inputs.length };
    const result = await run();
    const hasActed =
      inputMonitor.inputs.length > before.inputs ||
      notices.refusal ||
      tabs.of(page).navigation ||
      page.url() !== before.url;
    if (!hasActed) return result;
    this.#recorder.begin();
    tabs.switchTo(page);
    await this.#recorder.record({
      describe: () => `run a script${inputMonitor.describeInputs() && ` to ${inputMonitor.describeInputs()}`}`,
    });
    return result;
  }
}
