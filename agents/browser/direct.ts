import { errors, type Page } from '@playwright/test';
import { ActionError } from './actions.ts';
import { untilAborted } from './deadline.ts';
import { type Call, describeCall, SCRIPT_METHODS } from './describeCall.ts';
import { typedPassword } from './directPasswords.ts';
import { requireReachable } from './perform.ts';
import type { Recorder } from './recorder.ts';
import type { Rig } from './rig.ts';
import { reasonOf } from './words.ts';

type Method = (...args: unknown[]) => unknown;

/** Every Playwright object that can act on a page, or lead to one that can, has one of these methods. */
const DRIVING_METHODS = ['locator', 'newPage', 'newContext', 'asElement', 'insertText', 'wheel', 'tap'];

/**
 * Hands an agent Playwright's own objects behind proxies, which make each action a recorded step.
 * The harness keeps the originals, so nothing that it does is recorded twice.
 */
export class DirectDriving {
  readonly #rig: Rig;
  readonly #recorder: Recorder;
  readonly #proxies = new WeakMap<object, object>();
  readonly #originals = new WeakMap<object, object>();
  /** Whether the agent has called anything on the page. */
  wasUsed = false;

  constructor(rig: Rig, recorder: Recorder) {
    this.#rig = rig;
    this.#recorder = recorder;
  }

  wrap(page: Page): Page {
    return this.#outward(page, page) as Page;
  }

  /** Wraps what goes to the agent. `page` is the tab that it came from. */
  #outward(value: unknown, page: Page): unknown {
    if (value instanceof Promise) return value.then((result) => this.#outward(result, page));
    if (Array.isArray(value) && value.some(canDrive)) return value.map((item) => this.#outward(item, page));
    if (!canDrive(value)) return value;
    const home = 'bringToFront' in value ? (value as Page) : page;
    const proxy =
      this.#proxies.get(value) ?? new Proxy(value, { get: (target, key) => this.#member(target, key, home) });
    this.#proxies.set(value, proxy);
    this.#originals.set(proxy, value);
    return proxy;
  }

  #member(target: object, key: string | symbol, page: Page): unknown {
    const member: unknown = Reflect.get(target, key);
    if (typeof key !== 'string' || key === 'constructor' || key.startsWith('_')) return member;
    if (typeof member !== 'function') return this.#outward(member, page);
    return (...given: unknown[]) => {
      this.wasUsed = true;
      const args = given.map((arg) => this.#inward(arg, key, page));
      const run = (): unknown => (member as Method).apply(target, args);
      const call: Call = { target, method: key, args };
      if (SCRIPT_METHODS.has(key)) return this.#outward(this.#script(page, run), page);
      return this.#outward(describeCall(call) ? this.#step(page, call, run) : run(), page);
    };
  }

  /** Unwraps what comes from the agent, and sees to it that its listeners get wrapped pages too. */
  #inward(arg: unknown, method: string, page: Page): unknown {
    if (typeof arg !== 'function') return (canDrive(arg) && this.#originals.get(arg)) || arg;
    if (!/^(on|once|off|(add|remove|prepend)Listener)$/.test(method)) return arg;
    const listener = this.#proxies.get(arg) ?? ((event: unknown) => (arg as Method)(this.#outward(event, page)));
    this.#proxies.set(arg, listener);
    return listener;
  }

  async #step(page: Page, call: Call, run: () => unknown): Promise<unknown> {
    const { tabs, witness, notices, passwords, signal } = this.#rig;
    this.#recorder.begin();
    tabs.followsNewTabs = true;
    tabs.switchTo(page);
    notices.refusal = undefined;
    const { deeds } = witness;
    const [outcome] = await untilAborted(signal, Promise.allSettled([this.#checked(call, run)]));
    const hasFailed = outcome.status === 'rejected';
    const error = await this.#recorder.note({
      describe: () => describeCall(call)!({ deeds, hasFailed, scrub: passwords.scrub }),
      error: hasFailed ? reasonOf(outcome.reason) : undefined,
    });
    if (outcome.status === 'fulfilled' && !error) return outcome.value;
    throw hasFailed && outcome.reason instanceof errors.TimeoutError ? outcome.reason : new ActionError(error);
  }

  async #checked(call: Call, run: () => unknown): Promise<unknown> {
    const [first] = call.args;
    // A path is relative to the project's `baseURL`, and its request is checked like any other.
    if (call.method === 'goto' && typeof first === 'string' && URL.canParse(first))
      await requireReachable(this.#rig, first);
    return (await typedPassword(this.#rig, call)) ? undefined : run();
  }

  /** Most scripts only read. One that clicks, types or navigates is a step. */
  async #script(page: Page, run: () => unknown): Promise<unknown> {
    const { tabs, witness, notices, signal } = this.#rig;
    signal.throwIfAborted();
    const before = { url: page.url(), deeds: witness.deeds.length };
    const result = await run();
    const hasActed =
      witness.deeds.length > before.deeds || notices.refusal || tabs.of(page).navigation || page.url() !== before.url;
    if (!hasActed) return result;
    this.#recorder.begin();
    tabs.switchTo(page);
    await this.#recorder.note({ describe: () => `run a script${witness.account() && ` to ${witness.account()}`}` });
    return result;
  }
}

function canDrive(value: unknown): value is object {
  return (
    typeof value === 'object' &&
    value !== null &&
    DRIVING_METHODS.some((name) => typeof Reflect.get(value, name) === 'function')
  );
}
