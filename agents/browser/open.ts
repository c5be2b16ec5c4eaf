import type { Page } from '@playwright/test';
import { InputError } from '../../data/errors.ts';
import type { Block } from '../../data/run/records.ts';
import { act } from './act.ts';
import type { AgentBrowser, Observation } from './actions.ts';
import { ignore, untilAborted } from './deadline.ts';
import { DirectDriving } from './direct.ts';
import { PageEvents } from './events.ts';
import { addressRule } from './guards/addresses.ts';
import { guardRequests, guardWebSockets, type NetworkGuard, systemResolver } from './guards/network.ts';
import { Passwords } from './guards/passwords.ts';
import { Notices } from './notices.ts';
import { navigate } from './perform.ts';
import { type OnStep, Recorder } from './recorder.ts';
import type { Rig } from './rig.ts';
import { Tabs } from './tabs.ts';
import { Witness } from './witness.ts';
import { reasonOf } from './words.ts';

export interface BrowserOptions {
  page: Page;
  /** Its host and port are allowed, even if private. */
  startUrl?: string;
  maxSteps: number;
  allowedHosts: readonly string[];
  allowPurchases: boolean;
  signal: AbortSignal;
  onStep: OnStep;
  /** The browser's debugging address, if it was launched with one for this episode alone. */
  cdpUrl?: string;
  /** How long a page gets to settle or to answer: 5 s unless given. Navigations get six times as long. */
  patienceMs?: number;
}

export interface RecordedBrowser extends AgentBrowser {
  /** Masks every password seen so far, such as in the agent's answer. */
  scrub: (text: string) => string;
  /** Records what the agent left unrecorded and stops it from acting. Gives the wall that it ended before, if any. */
  finish(): Promise<{ block?: Block }>;
}

/** Sets the guards and the recorder on a page's context, then opens the start page as step 0. */
export async function openBrowser(options: BrowserOptions): Promise<RecordedBrowser> {
  const rig = await rigUp(options);
  const { tabs, witness, notices, signal } = rig;
  const recorder = new Recorder(rig, options.maxSteps, options.onStep);
  const direct = new DirectDriving(rig, recorder);
  let isShared = false;
  let finishing: Promise<{ block?: Block }> | undefined;

  await openStartPage(rig, recorder, options.startUrl);

  async function record(action: string, thought?: string, tabUrl?: string): Promise<Observation> {
    recorder.begin();
    const named = [tabs.current.page, ...tabs.pages.toReversed()].find((page) => page.url() === tabUrl);
    if (named) tabs.switchTo(named);
    // The words are the agent's own, so the judge also gets what the page really received.
    const describe = (): string => {
      if (witness.account()) notices.add(`Seen in the page: ${witness.account()}.`);
      return action;
    };
    return untilAborted(signal, recorder.report({ describe, thought, completed: 1 }));
  }

  async function cdpUrl(): Promise<string> {
    if (!options.cdpUrl) throw new InputError('This browser has no debugging port. Set `needsCdp: true` on the agent.');
    followOutsider(rig);
    isShared = true;
    return options.cdpUrl;
  }

  async function finish(): Promise<{ block?: Block }> {
    return { block: await recorder.close({ wasHandedOver: isShared || direct.wasUsed }) };
  }

  return {
    get page() {
      return direct.wrap(tabs.current.page);
    },
    observe: () => untilAborted(signal, recorder.observe()),
    act: (actions, thought) => untilAborted(signal, act(rig, recorder, [actions].flat(), thought)),
    record,
    cdpUrl,
    scrub: rig.passwords.scrub,
    finish: () => (finishing ??= finish()),
  };
}

async function rigUp(options: BrowserOptions): Promise<Rig> {
  const { signal, page, startUrl, allowedHosts, allowPurchases, patienceMs = 5000 } = options;
  const context = page.context();
  const browser = context.browser();
  if (browser?.browserType().name() !== 'chromium') {
    throw new InputError(
      "The agents' browser and its guards need Chromium. Set `browserName: 'chromium'` in this project.",
    );
  }
  const startHost = startUrl && /^https?:/i.test(startUrl) ? [startUrl] : [];
  const rule = addressRule([...allowedHosts, ...startHost], systemResolver());
  const notices = new Notices();
  const passwords = new Passwords();
  const tabs = new Tabs(page, notices);
  const witness = new Witness(passwords, notices);
  const events = new PageEvents(context, { notices, scrub: passwords.scrub, allowPurchases, patienceMs });

  const browserSession = await browser.newBrowserCDPSession();
  // A page goes on running after its episode, so its requests stay guarded until the context closes.
  context.once('close', () => void browserSession.detach().catch(ignore));
  const isOurs: NetworkGuard['isOurs'] = (contextId) => Boolean(options.cdpUrl) || tabs.isOwnContext(contextId);
  const guard: NetworkGuard = { rule, allowPurchases, notices, isOurs };
  await tabs.watchTargets(browserSession);
  await Promise.all([
    guardRequests(browserSession, guard),
    guardWebSockets(context, guard),
    witness.install(context, allowPurchases),
  ]);
  return {
    tabs,
    witness,
    events,
    notices,
    passwords,
    addressRule: rule,
    patienceMs,
    navigationMs: 6 * patienceMs,
    signal,
  };
}

async function openStartPage(rig: Rig, recorder: Recorder, startUrl: string | undefined): Promise<void> {
  try {
    if (startUrl) await untilAborted(rig.signal, navigate(rig, startUrl));
  } catch (cause) {
    rig.signal.throwIfAborted();
    const reason = rig.notices.refusal ?? reasonOf(cause);
    throw new Error(rig.passwords.scrub(`The start page ${startUrl} could not be opened: ${reason}`));
  }
  await recorder.note({ describe: () => `open ${startUrl ?? rig.tabs.current.page.url()}` });
}

/** Another process tells us nothing of its tabs, so we stay with the one that last opened, navigated or got input. */
function followOutsider({ tabs, witness }: Rig): void {
  tabs.followsNewTabs = true;
  tabs.followsNavigation = true;
  witness.onInput = (page) => tabs.switchTo(page);
}
