import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Dialog, Download, Page } from '@playwright/test';
import { ignore, LATE, within } from '../../../util/timeouts.ts';
import { asksToConfirmPurchase, purchaseRefusal } from '../guards/purchases.ts';
import type { Notices } from './notices.ts';
import { closeTab } from './closeTab.ts';
import { quote, reasonOf } from '../record/words.ts';

interface EventOptions {
  notices: Notices;
  scrub: (text: string) => string;
  allowPurchases: boolean;
  pageTimeoutMs: number;
}

/** Answers dialogs and follows downloads, so that neither holds the agent up, and tells what became of each. */
export class PageEvents {
  readonly #options: EventOptions;
  readonly #underWay = new Set<Promise<void>>();

  constructor(context: BrowserContext, options: EventOptions) {
    this.#options = options;
    const watchChoosers = (page: Page): unknown =>
      page.on('filechooser', () => options.notices.add('The page asked for a file to upload.'));
    context.pages().forEach(watchChoosers);
    context.on('page', watchChoosers);
    context.on('dialog', (dialog) => this.#track(this.#answer(dialog)));
    context.on('download', (download) => this.#track(this.#follow(download)));
  }

  /** Resolves once everything so far has its notice. */
  async waitForNotices(): Promise<void> {
    await Promise.all(this.#underWay);
  }

  #track(work: Promise<void>): void {
    const tracked: Promise<void> = work.catch(ignore).then(() => void this.#underWay.delete(tracked));
    this.#underWay.add(tracked);
  }

  async #answer(dialog: Dialog): Promise<void> {
    const { notices, scrub, allowPurchases } = this.#options;
    const type = dialog.type();
    const text = quote(scrub(dialog.message()), 500);
    if (type === 'confirm' && !allowPurchases && asksToConfirmPurchase(dialog.message())) {
      notices.refuse(purchaseRefusal(`to confirm ${text}`));
      return dialog.dismiss();
    }
    // An agent with a dialog listener of its own gets to answer first.
    await sleep(0);
    const accepted = type === 'prompt' ? `accepted with ${quote(dialog.defaultValue())}` : 'accepted';
    const answer = await dialog.accept(dialog.defaultValue()).then(
      () => accepted,
      () => 'answered by the agent',
    );
    const what = type === 'beforeunload' ? 'asked whether to leave the page' : `said ${text}`;
    notices.add(`A dialog (${type}) ${what} and was ${answer}.`);
  }

  async #follow(download: Download): Promise<void> {
    const { notices, pageTimeoutMs } = this.#options;
    const name = quote(download.suggestedFilename());
    const told = download.failure().then(async (failure) => {
      if (failure) return notices.add(`The download of ${name} failed: ${reasonOf(failure)}.`);
      // A remote browser keeps its files to itself.
      const file = await download.path().then(stat).catch(ignore);
      notices.add(`Downloaded ${name}${file ? ` (${file.size} bytes)` : ''}.`);
    });
    if ((await within(pageTimeoutMs, told)) === LATE)
      notices.add(`The download of ${name} has begun, but not finished.`);
    // Chrome closes a tab that was opened only for a download. The headless shell leaves it open, with no document.
    const from = download.page();
    for (const tab of from
      .context()
      .pages()
      .filter((page) => page.url() === '')) {
      if (tab === from || (await tab.opener()) === from) await closeTab(tab);
    }
  }
}
