import { setTimeout as sleep } from 'node:timers/promises';
import { imageSize } from 'image-size';
import type { Block } from '../../../data/run/records.ts';
import { ifAnswered, ignore, LATE, within } from '../../../util/timeouts.ts';
import { tryOrUndefined } from '../../../util/tryOrUndefined.ts';
import { addressRefusal } from '../guards/network.ts';
import type { OutlineEntry } from './outline.ts';
import type { PageFacts } from '../page/facts.ts';
import { inPage } from '../session/pageScript.ts';
import { type Extent, readOutline } from './readOutline.ts';
import type { BrowserSession } from '../session/session.ts';
import { settle, stopLoading } from '../session/settle.ts';
import type { Tab } from '../session/tab.ts';
import { findWall, mayClearByItself } from './walls.ts';
import { machineFault } from '../../../data/run/faults.ts';

/** Blobs are files that a web page made, and Chromium's error page stands in for one that failed. */
const SHOWABLE = /^(https?:|blob:https?:|about:blank|chrome-error:|$)/;
const MOST_TRIES = 4;
const JPEG_QUALITY = 70;

/** The current tab at one moment. */
export interface PageCapture {
  url: string;
  facts: PageFacts;
  screenshot?: Buffer;
  entries: OutlineEntry[];
  block?: Block;
}

export type ObservePage = (extent?: Extent) => Promise<PageCapture>;

/** Captures the agent's tab, after recovering from a hang or a crash. Throws if the browser or the network is gone. */
export function pageObserver(session: BrowserSession): ObservePage {
  const { tabs, health, notices, pageTimeoutMs, navigationTimeoutMs, signal } = session;
  let last: PageCapture | undefined;
  let lastFailure: Tab['failure'];

  async function captureSettled(extent: Extent): Promise<PageCapture> {
    let hangs = 0;
    let reopened = false;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      await settle(session);
      const tab = tabs.current;
      const view = tab.isGone ? undefined : await capture(tab, extent).catch(ignore);
      if (view && view !== LATE) return view;
      if (view === LATE && !tab.navigation && ++hangs === 1) {
        notices.add('The page stopped responding, so its script was stopped.');
        await ifAnswered(pageTimeoutMs, tab.send('Runtime.terminateExecution'));
      } else if (tab.hasCrashed || (view === LATE && !tab.navigation)) {
        await replaceTab(tab.hasCrashed && !reopened);
        reopened = true;
      }
    }
    // The page never stops navigating, so its loading is stopped.
    await tabs.leaveClosedTab();
    await stopLoading(tabs.current, pageTimeoutMs);
    const view = await capture(tabs.current, extent).catch(ignore);
    if (view && view !== LATE) return view;
    await replaceTab(false);
    const blank = await capture(tabs.current, extent);
    if (!blank || blank === LATE) throw machineFault('The browser stopped responding during the task.');
    return blank;
  }

  async function replaceTab(reopen: boolean): Promise<void> {
    const url = tabs.current.page.url();
    const fate = tabs.current.hasCrashed ? 'crashed' : 'could not be brought to rest';
    await tabs.replaceCurrent();
    notices.add(`The page at ${url} ${fate}, and was ${reopen ? 'opened again in a new' : 'replaced by a blank'} tab.`);
    if (reopen) await tabs.current.page.goto(url, { waitUntil: 'commit', timeout: navigationTimeoutMs }).catch(ignore);
  }

  /** Gives undefined, or throws, if the page changed during the capture. */
  async function capture(tab: Tab, extent: Extent): Promise<PageCapture | undefined | typeof LATE> {
    const { page } = tab;
    const url = page.url();
    if (!SHOWABLE.test(url)) {
      notices.refuse(addressRefusal(url.slice(0, 100), 'only http and https addresses can be opened'));
      await page.goto('about:blank', { timeout: pageTimeoutMs });
      return undefined;
    }
    // Nothing else is asked of the page until it has answered, so that our own slow work is never taken for a hang.
    const reading = within(navigationTimeoutMs, inPage(page.mainFrame(), 'facts'));
    const picturing = takeScreenshot(tab, navigationTimeoutMs);
    const facts = await reading;
    if (facts === LATE) return LATE;
    const [screenshot, entries] = await Promise.all([picturing, readOutline(session, tab, extent, facts.elementCount)]);
    if (facts.isLoading) notices.add('The page says that it is still loading.');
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
  async function waitOutCheck(facts: PageFacts): Promise<boolean> {
    if (!mayClearByItself(facts)) return false;
    for (const deadline = Date.now() + 2 * pageTimeoutMs; Date.now() < deadline && !signal.aborted;) {
      await sleep(250);
      const now = await ifAnswered(pageTimeoutMs, inPage(tabs.current.page.mainFrame(), 'facts'));
      if (!now || !mayClearByItself(now)) return true;
    }
    return false;
  }

  async function addNotices({ url, facts, block }: PageCapture): Promise<void> {
    const isChallenge = block?.kind === 'captcha';
    if (isChallenge || last?.block?.kind === 'captcha') {
      await ifAnswered(pageTimeoutMs, inPage(tabs.current.page.mainFrame(), 'markChallenge', isChallenge));
    }
    const { status = 0, failure } = tabs.current;
    if (url === last?.url && !failure === !lastFailure) return;
    lastFailure = failure;
    if (failure) await health.requireNetwork(failure);
    if (facts.contentType === 'application/pdf')
      notices.add("A PDF is on show in the browser's viewer. It was not downloaded.");
    if (status >= 400 && !block) notices.add(`The site answered with HTTP ${status}.`);
    else if (failure && !block) notices.add(`The page could not be loaded: ${failure.reason}.`);
  }

  return async (extent = 'screen') => {
    let view = await captureSettled(extent);
    const wasWaitedFor = view.url === last?.url && mayClearByItself(last.facts);
    if (view.block && !wasWaitedFor && (await waitOutCheck(view.facts))) view = await captureSettled(extent);
    if (view.block) health.visits.sawWall(view.url);
    await addNotices(view);
    return (last = view);
  };
}

/** Maps and players rewrite their address all the time without being another page. */
function withoutQuery(url: string): string {
  return url.replace(/[?#@].*/s, '');
}

/** A JPEG of the viewport in CSS pixels, or undefined if none can be had in time. */
async function takeScreenshot(tab: Tab, ms: number): Promise<Buffer | undefined> {
  // Playwright's own screenshot waits for fonts, which may never arrive.
  const shot = await ifAnswered(ms, tab.send('Page.captureScreenshot', { format: 'jpeg', quality: JPEG_QUALITY }));
  const jpeg = shot && Buffer.from(shot.data, 'base64');
  const viewport = tab.page.viewportSize();
  const size = jpeg && tryOrUndefined(() => imageSize(jpeg));
  if (!jpeg || (size && size.width === viewport?.width && size.height === viewport.height)) return jpeg;
  // A window on a dense display gives device pixels, and only the session that emulates the viewport may scale them.
  return ifAnswered(
    ms,
    tab.page.screenshot({ type: 'jpeg', quality: JPEG_QUALITY, scale: 'css', caret: 'initial', timeout: ms }),
  );
}
