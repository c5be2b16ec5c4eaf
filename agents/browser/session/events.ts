import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Dialog, Download, Page } from '@playwright/test';
import { ignore, LATE, within } from '../../../util/timeouts.ts';
import { asksToConfirmPurchase, purchaseRefusal } from '../guards/purchases.ts';
import type { BrowserSession } from './session.ts';
import { closeTab } from './tab.ts';
import { quote, reasonOf } from '../record/words.ts';

/** Answers dialogs and follows downloads, so that neither holds the agent up, and tells what became of each. */
export function watchEvents(
  context: BrowserContext,
  { notices, passwords, pageTimeoutMs }: Pick<BrowserSession, 'notices' | 'passwords' | 'pageTimeoutMs'>,
  allowPurchases: boolean,
): BrowserSession['waitForNotices'] {
  const underWay = new Set<Promise<void>>();

  function track(work: Promise<void>): void {
    const tracked: Promise<void> = work.catch(ignore).then(() => void underWay.delete(tracked));
    underWay.add(tracked);
  }

  async function answerDialog(dialog: Dialog): Promise<void> {
    const type = dialog.type();
    const text = quote(passwords.scrub(dialog.message()), 500);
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

  async function follow(download: Download): Promise<void> {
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
    const open = from.context().pages();
    for (const tab of open.filter((page) => page.url() === '')) {
      if (tab === from || (await tab.opener()) === from) await closeTab(tab);
    }
  }

  const watchChoosers = (page: Page): unknown =>
    page.on('filechooser', () => notices.add('The page asked for a file to upload.'));
  context.pages().forEach(watchChoosers);
  context.on('page', watchChoosers);
  context.on('dialog', (dialog) => track(answerDialog(dialog)));
  context.on('download', (download) => track(follow(download)));
  return () => Promise.all(underWay);
}
