import { randomBytes } from 'node:crypto';
import type { BrowserContext, Frame, Page } from '@playwright/test';
import { z } from 'zod';
import { ifAnswered, ignore } from './deadline.ts';
import type { Passwords } from './guards/passwords.ts';
import { PURCHASE_LABEL, purchaseRefusal } from './guards/purchases.ts';
import type { Notices } from './notices.ts';
import { watchActivity } from './page/activity.ts';
import { type PageFacts, readFacts } from './page/facts.ts';
import { identify } from './page/identify.ts';
import { type Report, watchInputs } from './page/inputs.ts';
import { keepEval } from './page/keepEval.ts';
import { drawSelectsInPage } from './page/selects.ts';
import { CAPTCHA_FRAME, CAPTCHA_SELECTOR } from './walls.ts';
import { nameOf } from './words.ts';

const MOST_DEEDS = 40;

/** A page can call the binding too, so a report is checked like any other input. */
const reportSchema: z.ZodType<Report> = z.union([
  z.object({ kind: z.literal('password'), field: z.string().max(40), value: z.string().max(1000) }),
  z.object({
    kind: z.enum(['click', 'type', 'key', 'select', 'purchase', 'captcha']),
    role: z
      .string()
      .regex(/^[a-z ]{1,20}$/)
      .catch('generic'),
    name: z.string().max(300),
    isPassword: z.boolean(),
  }),
]);

/** Input that a page received. */
export interface Deed {
  kind: 'click' | 'type' | 'key' | 'select';
  /** Such as `button "Add to cart"`. */
  element: string;
  isPassword: boolean;
  frame: Frame;
}

/** Our end of the script that runs in every frame: it sees what is done there, whoever does it. */
export class Witness {
  /** Since the last step was recorded. */
  deeds: Deed[] = [];
  onInput: ((page: Page) => void) | undefined;
  readonly #name = `_${randomBytes(6).toString('hex')}`;
  readonly #script = `window[Symbol.for('${this.#name}')]`;
  readonly #passwords: Passwords;
  readonly #notices: Notices;

  constructor(passwords: Passwords, notices: Notices) {
    this.#passwords = passwords;
    this.#notices = notices;
  }

  /** Stays for the life of the context, so that nothing is bought after an agent has been stopped either. */
  async install(context: BrowserContext, allowPurchases: boolean): Promise<void> {
    const rules = `{
      purchaseLabel: ${allowPurchases ? 'undefined' : String(PURCHASE_LABEL)},
      captchaFrame: ${String(CAPTCHA_FRAME)},
      captchaSelector: ${JSON.stringify(CAPTCHA_SELECTOR)},
    }`;
    const source = `if (!${this.#script}) {
      const send = window.${this.#name};
      const inputs = (${String(watchInputs)})(${rules}, ${String(identify)}, (report) => void send(report).catch(() => {}));
      ${this.#script} = { inputs, quiet: (${String(watchActivity)})() };
      (${String(drawSelectsInPage)})();
      (${String(keepEval)})();
    }`;
    await context.exposeBinding(this.#name, ({ frame }, report: unknown) => this.#receive(frame, report));
    await context.addInitScript(source);
    await Promise.all(
      context.pages().flatMap((page) => page.frames().map((frame) => frame.evaluate(source).catch(ignore))),
    );
  }

  async quiet(frame: Frame, ms: number): Promise<void> {
    await frame.evaluate(`${this.#script}?.quiet(${ms})`);
  }

  async facts(frame: Frame): Promise<PageFacts> {
    const call = `(${String(readFacts)})(${String(CAPTCHA_FRAME)}, ${JSON.stringify(CAPTCHA_SELECTOR)})`;
    return frame.evaluate<PageFacts>(call);
  }

  /** Learns passwords that were never typed, such as those a page fills in. Gives false if the frame would not tell. */
  async learnPasswords(frame: Frame, ms: number): Promise<boolean> {
    const fields = await ifAnswered(
      ms,
      frame.evaluate<[string, string][] | undefined>(`${this.#script}?.inputs.passwords()`),
    );
    for (const [field, value] of fields ?? []) this.#passwords.update(field, value);
    return fields !== undefined;
  }

  async hasPasswordFocus(frames: Frame[], ms: number): Promise<boolean> {
    const ask = (frame: Frame): Promise<unknown> =>
      ifAnswered(ms, frame.evaluate(`${this.#script}?.inputs.hasPasswordFocus()`));
    return (await Promise.all(frames.map(ask))).includes(true);
  }

  async markChallenge(frame: Frame, isChallenge: boolean): Promise<void> {
    await frame.evaluate(`if (${this.#script}) ${this.#script}.inputs.isChallenge = ${isChallenge}`);
  }

  /** The deeds in words, for steps that we did not take ourselves. */
  account(): string {
    const verbs = { click: 'click', type: 'type into', key: 'press a key in', select: 'choose in' };
    const typedInto = new Set(this.deeds.filter(({ kind }) => kind === 'type').map(({ element }) => element));
    const told = this.deeds.filter(({ kind, element }) => kind !== 'key' || !typedInto.has(element));
    return told.map(({ kind, element }) => `${verbs[kind]} ${element}`).join(', then ');
  }

  #receive(frame: Frame, sent: unknown): void {
    const report = reportSchema.safeParse(sent).data;
    if (!report) return;
    if (report.kind === 'password') return this.#passwords.update(report.field, report.value);
    const { kind, role, name, isPassword } = report;
    const element = nameOf({ role, name: this.#passwords.scrub(name) });
    if (kind === 'purchase') return this.#notices.refuse(purchaseRefusal(`to use ${element}`));
    if (kind === 'captcha') {
      return this.#notices.refuse(
        'Refused to work on a CAPTCHA: these are never solved here. Go another way, or stop.',
      );
    }
    const isKnown = this.deeds.some((deed) => deed.kind === kind && deed.element === element);
    if (!isKnown && this.deeds.length < MOST_DEEDS) this.deeds.push({ kind, element, isPassword, frame });
    this.onInput?.(frame.page());
  }
}
