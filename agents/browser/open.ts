import type { Browser, Page } from '@playwright/test';
import { InputError } from '../../util/errors.ts';
import { act } from './act/act.ts';
import type { AgentBrowser, Observation } from './actions.ts';
import { ignore, untilAborted } from '../../util/timeouts.ts';
import { pageProxy } from './act/pageProxy.ts';
import { watchEvents } from './session/events.ts';
import { addressRule, guardRequests, guardWebSockets, type NetworkGuard } from './guards/network.ts';
import { type OnPasswords, Passwords } from './guards/passwords.ts';
import { Notices } from './session/notices.ts';
import { navigate } from './act/perform.ts';
import { type LastPage, Recorder, type RecorderOptions } from './record/recorder.ts';
import type { BrowserSession } from './session/session.ts';
import { Tabs } from './session/tabs.ts';
import { InputMonitor } from './session/inputMonitor.ts';
import { reasonOf } from './record/words.ts';
import { Health } from './session/health.ts';
import { installPageScript } from './session/pageScript.ts';
import { probeWith } from './session/probe.ts';
import { Visits } from './session/visits.ts';
import type { NeededSite } from '../../data/tasks/dataset/neededSites.ts';
import type { Fault } from '../../data/run/faults.ts';

export interface BrowserOptions extends RecorderOptions {
  page: Page;
  /** Its host and port are allowed, even if private. */
  startUrl?: string;
  allowedHosts: readonly string[];
  allowPurchases: boolean;
  signal: AbortSignal;
  onPasswords?: OnPasswords;
  /** The browser's debugging address, if it was launched with one for this episode alone. */
  cdpUrl?: string;
  /** Where sites are probed, if the agent's browser is one that it may close. */
  probeBrowser?: Browser;
  /** How long a page gets to settle or to answer: 5 s unless given. Navigations get six times as long. */
  pageTimeoutMs?: number;
}

export interface RecordedBrowser extends AgentBrowser {
  /** Masks every password seen so far, such as in the agent's answer. */
  scrub: (text: string) => string;
  /** Records what the agent left unrecorded and stops it from acting. Gives what is kept of its last page. */
  finish(): Promise<LastPage>;
  /** Whether no tab is left. */
  isClosed(): boolean;
  /** After `finish`: what kept the agent from working, such as one of these sites being down. */
  outage(sites: NeededSite[]): Promise<Fault | undefined>;
}

/** Sets the guards and the recorder on a page's context, then opens the start page as step 0. */
export async function openBrowser(options: BrowserOptions): Promise<RecordedBrowser> {
  const session = await startSession(options);
  const { tabs, inputMonitor, notices, signal } = session;
  const recorder = new Recorder(session, options);
  let wasHandedOver = false;
  const wrap = pageProxy(session, recorder, () => (wasHandedOver = true));
  let finishing: Promise<LastPage> | undefined;

  await openStartPage(session, recorder, options.startUrl);

  async function record(action: string, thought?: string, tabUrl?: string): Promise<Observation> {
    recorder.begin();
    const named = [tabs.current.page, ...tabs.pages.toReversed()].find((page) => page.url() === tabUrl);
    if (named) tabs.switchTo(named);
    // The words are the agent's own, so the judge also gets what the page really received.
    const describe = (): string => {
      if (inputMonitor.describeInputs()) notices.add(`Seen in the page: ${inputMonitor.describeInputs()}.`);
      return action;
    };
    return { ...(await untilAborted(signal, recorder.recordAndObserve({ describe, thought }))), completed: 1 };
  }

  async function cdpUrl(): Promise<string> {
    if (!options.cdpUrl) throw new InputError('This browser has no debugging port. Set `needsCdp: true` on the agent.');
    // A CDP client does not say which tab it is on, so the one that last opened, navigated or got input is used.
    tabs.followsNewTabs = true;
    tabs.followsNavigation = true;
    inputMonitor.onInput = (page) => tabs.switchTo(page);
    wasHandedOver = true;
    return options.cdpUrl;
  }

  return {
    get page() {
      return wrap(tabs.current.page);
    },
    observe: () => untilAborted(signal, recorder.observe()),
    act: (actions, thought) => untilAborted(signal, act(session, recorder, [actions].flat(), thought)),
    record,
    cdpUrl,
    scrub: session.passwords.scrub,
    finish: () => (finishing ??= recorder.close({ wasHandedOver })),
    isClosed: () => tabs.pages.length === 0,
    outage: (sites) => session.health.fault(sites),
  };
}

async function startSession(options: BrowserOptions): Promise<BrowserSession> {
  const { signal, page, startUrl, allowedHosts, allowPurchases, pageTimeoutMs = 5000 } = options;
  const context = page.context();
  const browser = context.browser();
  if (browser?.browserType().name() !== 'chromium') {
    throw new InputError(
      "The agents' browser and its guards need Chromium. Set `browserName: 'chromium'` in this project.",
    );
  }
  const reachable = startUrl && /^https?:/i.test(startUrl) ? [...allowedHosts, startUrl] : allowedHosts;
  const rule = addressRule(reachable);
  const notices = new Notices();
  const passwords = new Passwords(options.onPasswords);
  const navigationTimeoutMs = 6 * pageTimeoutMs;
  const tabs = new Tabs(page, notices, navigationTimeoutMs);
  const inputMonitor = new InputMonitor(passwords, notices);
  const waitForNotices = watchEvents(context, { notices, passwords, pageTimeoutMs }, allowPurchases);

  const browserCdp = await browser.newBrowserCDPSession();
  // A page goes on running after its episode, so its requests stay guarded until the context closes.
  context.once('close', () => void browserCdp.detach().catch(ignore));
  const isOurs: NetworkGuard['isOurs'] = (contextId) => Boolean(options.cdpUrl) || contextId === tabs.contextId;
  const visits = new Visits(context, pageTimeoutMs);
  const guard: NetworkGuard = { rule, allowPurchases, notices, isOurs, onSent: (url) => visits.sent(url) };
  await tabs.watchTargets(browserCdp);
  await Promise.all([
    guardRequests(browserCdp, guard),
    guardWebSockets(context, guard),
    installPageScript(context, allowPurchases, (frame, json) => inputMonitor.receive(frame, json)),
  ]);
  const health = new Health(tabs, browserCdp, visits, probeWith(options.probeBrowser ?? browser, reachable));
  health.agentHasCdp = Boolean(options.cdpUrl);
  return {
    tabs,
    inputMonitor,
    waitForNotices,
    health,
    notices,
    passwords,
    addressRule: rule,
    pageTimeoutMs,
    navigationTimeoutMs,
    signal,
  };
}

async function openStartPage(session: BrowserSession, recorder: Recorder, startUrl: string | undefined): Promise<void> {
  try {
    if (startUrl) await untilAborted(session.signal, navigate(session, startUrl));
  } catch (cause) {
    session.signal.throwIfAborted();
    const reason = session.notices.refusal ?? reasonOf(cause);
    const message = session.passwords.scrub(`The start page ${startUrl} could not be opened: ${reason}`);
    throw session.notices.refusal ? new InputError(message) : session.health.startPageFault(startUrl!, message);
  }
  await recorder.record({ describe: () => `open ${startUrl ?? session.tabs.current.page.url()}` });
}
