import type { BrowserContext, CDPSession, Page, Request } from '@playwright/test';
import { machineFault } from '../../../data/run/faults.ts';
import { ignore, LATE, within } from '../../../util/timeouts.ts';
import { frameOf } from './requests.ts';
import { closeTab, Tab } from './tab.ts';
import type { Notices } from './notices.ts';
import { ActionError } from '../actions.ts';

/** The open tabs, and which of them the agent is on. */
export class Tabs {
  /** While set, a new tab counts as the agent's doing and is followed. Any other is a pop-up, and is left aside. */
  followsNewTabs = false;
  /** While set, the agent is taken to be on whichever tab navigates. */
  followsNavigation = false;
  /** The browser's own id of the context, once `watchTargets` has run. */
  contextId: string | undefined;
  readonly #context: BrowserContext;
  readonly #notices: Notices;
  readonly #openingTimeoutMs: number;
  readonly #byPage = new WeakMap<Page, Tab>();
  /** The tabs that the agent has been on, the current one last. */
  #visited: Tab[];
  /** Navigations of tabs that have not been announced yet. */
  readonly #early = new Set<Request>();
  readonly #targets = new Set<string>();
  #isOpeningOwn = false;

  constructor(page: Page, notices: Notices, openingTimeoutMs: number) {
    this.#openingTimeoutMs = openingTimeoutMs;
    this.#context = page.context();
    this.#notices = notices;
    this.#visited = [this.of(page)];
    this.#context.on('page', (opened) => this.#opened(opened));
    this.#context.on('request', (request) => this.#requested(request));
  }

  /** Playwright announces a tab only once its first page arrives. The browser does so at once. */
  async watchTargets(browserCdp: CDPSession): Promise<void> {
    this.contextId = (await this.current.send('Target.getTargetInfo')).targetInfo.browserContextId;
    browserCdp.on('Target.targetCreated', ({ targetInfo: { type, subtype, targetId, browserContextId } }) => {
      if (type === 'page' && !subtype && browserContextId === this.contextId) this.#targets.add(targetId);
    });
    browserCdp.on('Target.targetDestroyed', ({ targetId }) => this.#targets.delete(targetId));
    await browserCdp.send('Target.setDiscoverTargets', { discover: true });
  }

  get current(): Tab {
    return this.#visited.at(-1)!;
  }

  get pages(): Page[] {
    return this.#context.pages();
  }

  get isOneOpening(): boolean {
    return this.#targets.size > this.pages.length && this.#context.browser()!.isConnected();
  }

  /** A browser that is told to close reports the end of each tab. One that is killed cannot. */
  get haveAllEnded(): boolean {
    return this.#targets.size === 0;
  }

  giveUpOnOpening(): void {
    for (const id of [...this.#targets].slice(this.pages.length)) this.#targets.delete(id);
  }

  of(page: Page): Tab {
    const tab = this.#byPage.get(page) ?? new Tab(page);
    this.#byPage.set(page, tab);
    return tab;
  }

  switchTo(page: Page): void {
    if (page === this.current.page || page.isClosed()) return;
    this.#visited = [...this.#visited.filter((tab) => tab.page !== page), this.of(page)];
    page.bringToFront().catch(ignore);
  }

  /** Puts the agent on an open tab if its own has closed. Throws if the browser is gone. */
  async leaveClosedTab(): Promise<void> {
    if (!this.current.page.isClosed()) return;
    const previous = this.#visited.findLast(({ page }) => !page.isClosed())?.page ?? this.pages.at(-1);
    this.switchTo(previous ?? (await this.#openOwn()));
    this.#notices.add(`The tab closed. Now on ${this.current.page.url()}.`);
  }

  /** Swaps the current tab for a blank one. Throws if the browser is gone. */
  async replaceCurrent(): Promise<void> {
    const broken = this.current.page;
    this.switchTo(await this.#openOwn());
    await closeTab(broken);
  }

  async #openOwn(): Promise<Page> {
    this.#isOpeningOwn = true;
    try {
      // Playwright waits for ever if the new tab's process is killed while it starts.
      const page = await within(this.#openingTimeoutMs, this.#context.newPage()).catch((cause: unknown) => {
        // Who closed it is decided once the episode has ended.
        throw new ActionError('The browser has been closed.', { cause });
      });
      if (page === LATE) throw machineFault('The browser could not open a new tab during the task.');
      return page;
    } finally {
      this.#isOpeningOwn = false;
    }
  }

  #requested(request: Request): void {
    if (!request.isNavigationRequest()) return;
    const frame = frameOf(request);
    if (!frame) this.#early.add(request);
    else if (this.followsNavigation && !frame.parentFrame()) this.switchTo(frame.page());
  }

  #opened(page: Page): void {
    const requests = [...this.#early].filter((request) => frameOf(request) === page.mainFrame());
    for (const request of requests) this.#early.delete(request);
    this.of(page).openedWith(requests.at(-1));
    if (this.#isOpeningOwn || page.isClosed()) return;
    const tab = `tab ${this.pages.indexOf(page)}, ${page.url() || 'about:blank'}`;
    if (this.followsNewTabs) this.switchTo(page);
    else this.current.page.bringToFront().catch(ignore);
    this.#notices.add(
      this.followsNewTabs ? `A new tab opened (${tab}).` : `A pop-up opened by itself (${tab}) and was left aside.`,
    );
  }
}
