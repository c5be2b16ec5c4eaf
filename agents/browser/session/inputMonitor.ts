import { randomBytes } from 'node:crypto';
import type { BrowserContext, Frame, Page } from '@playwright/test';
import { ifAnswered } from '../../../util/timeouts.ts';
import type { Passwords } from '../guards/passwords.ts';
import { CARD_FIELD, PRODUCT_LINK, PURCHASE_LABEL, purchaseRefusal } from '../guards/purchases.ts';
import { runInEveryFrame } from './frames.ts';
import type { Notices } from './notices.ts';
import { watchActivity } from '../page/activity.ts';
import { deepActiveElement } from '../page/element.ts';
import { identifyElement } from '../page/identify.ts';
import { inputMessageSchema, watchInputs } from '../page/inputs.ts';
import { drawSelectsInPage } from '../page/selects.ts';
import { CAPTCHA_FRAME, CAPTCHA_SELECTOR } from '../observe/walls.ts';
import { nameOf, quote } from '../record/words.ts';
import { keepEval } from '../playwrightInternals.ts';
import { type Effects, watchEffects } from '../page/effects.ts';

const MAX_INPUTS = 40;
/** The browser may begin to scroll just before it tells the page of the wheel. */
const WHEEL_LAG_MS = 30;

export const NOTHING_SCROLLED = 'Nothing scrolled: there is no more in that direction.';

/** Says why an action did not take effect, if it did not. */
type EffectCheck = () => Promise<string | undefined>;

/** Input that a page received. */
export interface RecordedInput {
  kind: 'click' | 'type' | 'key' | 'select';
  /** Such as `button "Add to cart"`. */
  element: string;
  isPassword: boolean;
  frame: Frame;
}

/** Installs a script in every frame, and records the input that it reports, whoever caused it. */
export class InputMonitor {
  /** The input received since the last step was recorded. */
  inputs: RecordedInput[] = [];
  onInput: ((page: Page) => void) | undefined;
  readonly #name = `_${randomBytes(6).toString('hex')}`;
  readonly #script = `window[Symbol.for('${this.#name}')]`;
  readonly #passwords: Passwords;
  readonly #notices: Notices;
  readonly #checks: EffectCheck[] = [];
  readonly #framesToCheck = new Set<Frame>();

  constructor(passwords: Passwords, notices: Notices) {
    this.#passwords = passwords;
    this.#notices = notices;
  }

  /** The script stays for the life of the context, so that nothing is bought after an agent has been stopped either. */
  async install(context: BrowserContext, allowPurchases: boolean): Promise<void> {
    const rules = `{
      purchaseLabel: ${allowPurchases ? 'undefined' : String(PURCHASE_LABEL)},
      productLink: ${String(PRODUCT_LINK)},
      cardField: ${String(CARD_FIELD)},
      captchaFrame: ${String(CAPTCHA_FRAME)},
      captchaSelector: ${JSON.stringify(CAPTCHA_SELECTOR)},
    }`;
    const source = `if (!${this.#script}) {
      const binding = window.${this.#name};
      const send = (message) => void binding(message).catch(() => {});
      const watcher = (${String(watchInputs)})(${rules}, ${String(identifyElement)}, ${String(deepActiveElement)}, send);
      const readEffects = (${String(watchEffects)})(() => send({ kind: 'check' }));
      ${this.#script} = { watcher, readEffects, waitForIdle: (${String(watchActivity)})() };
      (${String(drawSelectsInPage)})();
      (${String(keepEval)})();
    }`;
    await context.exposeBinding(this.#name, ({ frame }, message: unknown) => this.#receive(frame, message));
    await runInEveryFrame(context, source);
  }

  async waitForIdle(frame: Frame, ms: number): Promise<void> {
    await frame.evaluate(`${this.#script}?.waitForIdle(${ms})`);
  }

  checkLater(check: EffectCheck): void {
    this.#checks.push(check);
  }

  /** Once the page has settled, says why the last action did not take effect. Lesser findings become notices. */
  async checkEffects(ms: number): Promise<string | undefined> {
    const checks = [
      ...this.#checks.splice(0),
      ...[...this.#framesToCheck].map((frame) => () => this.#checkFrame(frame)),
    ];
    this.#framesToCheck.clear();
    const problems = await Promise.all(checks.map((check) => ifAnswered(ms, check())));
    return problems.find(Boolean);
  }

  async #checkFrame(frame: Frame): Promise<string | undefined> {
    const effectsIn = (one: Frame): Promise<Effects> => one.evaluate(`${this.#script}.readEffects()`);
    const { stuckAs, resetTo, pressedDisabled, keyWentNowhere, wheelAt, scrolledAt } = await effectsIn(frame);
    if (keyWentNowhere) this.#notices.add('Nothing had the focus, so no field or button got the keys.');
    if (wheelAt) {
      // When a frame cannot scroll any further, the wheel scrolls the page around it.
      const times = [scrolledAt];
      for (let outer = frame.parentFrame(); outer; outer = outer.parentFrame())
        times.push((await effectsIn(outer)).scrolledAt);
      if (Math.max(...times) < wheelAt - WHEEL_LAG_MS) this.#notices.add(NOTHING_SCROLLED);
    }
    if (pressedDisabled) return 'It is disabled.';
    if (stuckAs) return `It did not toggle, and is still ${stuckAs}.`;
    if (resetTo !== undefined)
      return `The choice did not stay: the list shows ${quote(this.#passwords.scrub(resetTo))}.`;
    return undefined;
  }

  /** Learns passwords that were never typed, such as those a page fills in. Gives false if the frame would not tell. */
  async learnPasswords(frame: Frame, ms: number): Promise<boolean> {
    const fields = await ifAnswered(
      ms,
      frame.evaluate<[string, string][] | undefined>(`${this.#script}?.watcher.passwords()`),
    );
    for (const [field, value] of fields ?? []) this.#passwords.update(field, value);
    return fields !== undefined;
  }

  async hasPasswordFocus(frames: Frame[], ms: number): Promise<boolean> {
    const ask = (frame: Frame): Promise<unknown> =>
      ifAnswered(ms, frame.evaluate(`${this.#script}?.watcher.hasPasswordFocus()`));
    return (await Promise.all(frames.map(ask))).includes(true);
  }

  async markChallenge(frame: Frame, isChallenge: boolean): Promise<void> {
    await frame.evaluate(`if (${this.#script}) ${this.#script}.watcher.isChallenge = ${isChallenge}`);
  }

  /** Puts the recorded inputs into words, for steps that the agent took by its own means. */
  describeInputs(): string {
    const verbs = { click: 'click', type: 'type into', key: 'press a key in', select: 'choose in' };
    const typedInto = new Set(this.inputs.filter(({ kind }) => kind === 'type').map(({ element }) => element));
    const told = this.inputs.filter(({ kind, element }) => kind !== 'key' || !typedInto.has(element));
    return told.map(({ kind, element }) => `${verbs[kind]} ${element}`).join(', then ');
  }

  #receive(frame: Frame, sent: unknown): void {
    const message = inputMessageSchema.safeParse(sent).data;
    if (!message) return;
    if (message.kind === 'check') return void this.#framesToCheck.add(frame);
    if (message.kind === 'password') return this.#passwords.update(message.field, message.value);
    const { kind, role, name, isPassword } = message;
    const element = nameOf({ role, name: this.#passwords.scrub(name) });
    if (kind === 'purchase') return this.#notices.refuse(purchaseRefusal(`to use ${element}`));
    if (kind === 'captcha') {
      return this.#notices.refuse(
        'Refused to work on a CAPTCHA: these are never solved here. Go another way, or stop.',
      );
    }
    const isKnown = this.inputs.some((input) => input.kind === kind && input.element === element);
    if (!isKnown && this.inputs.length < MAX_INPUTS) this.inputs.push({ kind, element, isPassword, frame });
    this.onInput?.(frame.page());
  }
}
