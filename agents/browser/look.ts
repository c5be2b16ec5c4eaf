import { setTimeout as sleep } from 'node:timers/promises';
import type { Block } from '../../data/run/records.ts';
import { ifAnswered, ignore, LATE, within } from './deadline.ts';
import { addressRefusal } from './guards/network.ts';
import type { Entry } from './outline.ts';
import type { PageFacts } from './page/facts.ts';
import { readOutline } from './readOutline.ts';
import type { Rig } from './rig.ts';
import { takeScreenshot } from './screenshot.ts';
import { settle, stopLoading } from './settle.ts';
import type { Tab } from './tab.ts';
import { findWall, mayClearByItself } from './walls.ts';

/** Blobs are files that a web page made, and Chromium's error page stands in for one that failed. */
const SHOWABLE = /^(https?:|blob:https?:|about:blank|chrome-error:|$)/;
const OUR_NETWORK = /ERR_INTERNET_DISCONNECTED|ERR_PROXY_CONNECTION_FAILED/;
const MOST_TRIES = 4;

/** The current tab at one moment. */
export interface View {
  url: string;
  facts: PageFacts;
  screenshot?: Buffer;
  entries: Entry[];
  block?: Block;
}

/** Looks at the agent's tab, first mending whatever stands in the way. Throws if the browser or our network is gone. */
export class Onlooker {
  readonly #rig: Rig;
  #last: View | undefined;

  constructor(rig: Rig) {
    this.#rig = rig;
  }

  /** The outline is left empty unless asked for: an agent that drives the page itself has no use for it. */
  async look({ withOutline }: { withOutline: boolean }): Promise<View> {
    let view = await this.#settledView(withOutline);
    const hasHadItsTime = view.url === this.#last?.url && mayClearByItself(this.#last.facts);
    if (view.block && !hasHadItsTime && (await this.#waitOutCheck(view.facts)))
      view = await this.#settledView(withOutline);
    await this.#remarkOn(view);
    return (this.#last = view);
  }

  async #settledView(withOutline: boolean): Promise<View> {
    const { tabs, notices, patienceMs } = this.#rig;
    let hangs = 0;
    let reopened = false;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      await settle(this.#rig);
      const tab = tabs.current;
      const view = tab.isGone ? undefined : await this.#capture(tab, withOutline).catch(ignore);
      if (view && view !== LATE) return view;
      if (view === LATE && !tab.navigation && ++hangs === 1) {
        notices.add('The page stopped responding, so its script was stopped.');
        await ifAnswered(patienceMs, tab.send('Runtime.terminateExecution'));
      } else if (tab.hasCrashed || (view === LATE && !tab.navigation)) {
        await this.#replaceTab(tab.hasCrashed && !reopened);
        reopened = true;
      }
    }
    // A page that never stops navigating.
    await tabs.leaveClosedTab();
    await stopLoading(tabs.current, patienceMs);
    const view = await this.#capture(tabs.current, withOutline).catch(ignore);
    if (view && view !== LATE) return view;
    await this.#replaceTab(false);
    const blank = await this.#capture(tabs.current, withOutline);
    if (!blank || blank === LATE) throw new Error('The browser stopped responding during the task.');
    return blank;
  }

  async #replaceTab(reopen: boolean): Promise<void> {
    const { tabs, notices, navigationMs } = this.#rig;
    const url = tabs.current.page.url();
    const fate = tabs.current.hasCrashed ? 'crashed' : 'could not be brought to rest';
    await tabs.replaceCurrent();
    notices.add(`The page at ${url} ${fate}, and was ${reopen ? 'opened again in a new' : 'replaced by a blank'} tab.`);
    if (reopen) await tabs.current.page.goto(url, { waitUntil: 'commit', timeout: navigationMs }).catch(ignore);
  }

  /** Gives undefined, or throws, if the page changed under us. */
  async #capture(tab: Tab, withOutline: boolean): Promise<View | undefined | typeof LATE> {
    const { witness, notices, patienceMs } = this.#rig;
    const { page } = tab;
    const url = page.url();
    if (!SHOWABLE.test(url)) {
      notices.refuse(addressRefusal(url.slice(0, 100), 'only http and https addresses can be opened'));
      await page.goto('about:blank', { timeout: patienceMs });
      return undefined;
    }
    const reading = within(patienceMs, witness.facts(page.mainFrame()));
    const capturing = Promise.all([
      takeScreenshot(tab, 2 * patienceMs),
      withOutline ? readOutline(this.#rig, tab) : [],
    ]);
    capturing.catch(ignore);
    const facts = await reading;
    if (facts === LATE) return LATE;
    const [screenshot, entries] = await capturing;
    if (tab.isGone || withoutQuery(page.url()) !== withoutQuery(url)) return undefined;
    if (!screenshot) notices.add('No screenshot could be taken of this page.');
    const shownUrl = tab.failure?.url ?? url;
    return {
      url: shownUrl,
      facts,
      screenshot,
      entries,
      block: findWall({ ...facts, url: shownUrl, status: tab.status }),
    };
  }

  /** Gives true if a "checking your browser" page has let us through. We only wait; we do nothing to pass it. */
  async #waitOutCheck(facts: PageFacts): Promise<boolean> {
    const { tabs, witness, patienceMs, signal } = this.#rig;
    if (!mayClearByItself(facts)) return false;
    for (const deadline = Date.now() + 2 * patienceMs; Date.now() < deadline && !signal.aborted;) {
      await sleep(250);
      const now = await ifAnswered(patienceMs, witness.facts(tabs.current.page.mainFrame()));
      if (!now || !mayClearByItself(now)) return true;
    }
    return false;
  }

  async #remarkOn({ url, facts, block }: View): Promise<void> {
    const { tabs, witness, notices, patienceMs } = this.#rig;
    const isChallenge = block?.kind === 'captcha';
    if (isChallenge || this.#last?.block?.kind === 'captcha') {
      await ifAnswered(patienceMs, witness.markChallenge(tabs.current.page.mainFrame(), isChallenge));
    }
    const { status = 0, failure } = tabs.current;
    if (failure && OUR_NETWORK.test(failure.reason)) throw new Error(`The browser has no network: ${failure.reason}.`);
    if (url === this.#last?.url) return;
    if (facts.contentType === 'application/pdf')
      notices.add("A PDF is on show in the browser's viewer. It was not downloaded.");
    if (status >= 400 && !block) notices.add(`The site answered with HTTP ${status}.`);
    else if (failure && !block) notices.add(`The page could not be loaded: ${failure.reason}.`);
  }
}

/** Maps and players rewrite their address all the time without being another page. */
function withoutQuery(url: string): string {
  return url.replace(/[?#@].*/s, '');
}
