import type { Frame, Page } from '@playwright/test';
import { z } from 'zod';
import { ifAnswered } from '../../../util/timeouts.ts';
import { tryOrUndefined } from '../../../util/tryOrUndefined.ts';
import type { Passwords } from '../guards/passwords.ts';
import { purchaseRefusal } from '../guards/purchases.ts';
import type { Notices } from './notices.ts';
import { inPage } from './pageScript.ts';
import { nameOf, quote } from '../record/words.ts';

/** What our script sends from a frame. A page can send it too, so it is checked like any other input. */
const inputMessageSchema = z.union([
  z.object({ kind: z.literal('check') }),
  z.object({ kind: z.literal('message'), text: z.string().max(200) }),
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

/** Records the input that our script reports from every frame, whoever caused it, and what came of it. */
export class InputMonitor {
  /** The input received since the last step was recorded. */
  inputs: RecordedInput[] = [];
  onInput: ((page: Page) => void) | undefined;
  /** Texts that a page has shown and taken away since the last step was recorded. */
  messages: string[] = [];
  readonly #passwords: Passwords;
  readonly #notices: Notices;
  readonly #checks: EffectCheck[] = [];
  readonly #framesToCheck = new Set<Frame>();

  constructor(passwords: Passwords, notices: Notices) {
    this.#passwords = passwords;
    this.#notices = notices;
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
    const { stuckAs, resetTo, hasReacted, pressedDisabled, keyWentNowhere, wheelAt, ...seen } = await inPage(
      frame,
      'readEffects',
    );
    const shown = (text: string): string => quote(this.#passwords.scrub(text));
    const field = ({ role, name }: { role: string; name: string }): string =>
      nameOf({ role, name: this.#passwords.scrub(name) });
    this.messages.push(...seen.messages);
    if (seen.invalid)
      this.#notices.add(
        `The browser did not send the form, as ${field(seen.invalid)} is invalid: ${shown(seen.invalid.reason)}`,
      );
    for (const { was, now, ...one } of seen.changed)
      this.#notices.add(
        `The ${field(one)} held ${shown(was)}, and ${now ? `now holds ${shown(now)}` : 'is now empty'}.`,
      );
    if (keyWentNowhere) this.#notices.add('Nothing had the focus, so no field or button got the keys.');
    if (wheelAt) {
      // When a frame cannot scroll any further, the wheel scrolls the page around it.
      const times: number[] = [];
      for (let one: Frame | null = frame; one; one = one.parentFrame()) times.push(await inPage(one, 'scrolledAt'));
      if (Math.max(...times) < wheelAt - WHEEL_LAG_MS) this.#notices.add(NOTHING_SCROLLED);
    }
    if (pressedDisabled) return 'It is disabled.';
    const reset = resetTo !== undefined && `The choice did not stay: the list shows ${shown(resetTo)}.`;
    const problem = stuckAs ? `It did not toggle, and is still ${stuckAs}.` : reset;
    // A switch may first ask whether you are sure, and a list may act on a choice and then reset itself.
    if (problem && !hasReacted) return problem;
    if (problem) this.#notices.add(`${problem} But the page did change.`);
    return undefined;
  }

  /** Puts the recorded inputs into words, for steps that the agent took by its own means. */
  describeInputs(): string {
    const verbs = { click: 'click', type: 'type into', key: 'press a key in', select: 'choose in' };
    const typedInto = new Set(this.inputs.filter(({ kind }) => kind === 'type').map(({ element }) => element));
    const told = this.inputs.filter(({ kind, element }) => kind !== 'key' || !typedInto.has(element));
    return told.map(({ kind, element }) => `${verbs[kind]} ${element}`).join(', then ');
  }

  /** Takes a message that our script sent from a frame. */
  receive(frame: Frame, json: unknown): void {
    const message = inputMessageSchema.safeParse(tryOrUndefined(() => JSON.parse(String(json)).value)).data;
    if (!message) return;
    if (message.kind === 'check') return void this.#framesToCheck.add(frame);
    if (message.kind === 'message') return void (this.messages = [...this.messages, message.text].slice(-MAX_INPUTS));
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
