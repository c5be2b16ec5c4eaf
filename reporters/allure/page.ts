// The changes that Allure's page needs and that no setting gives.
import fs from 'node:fs';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { writeAtomically } from '../../util/files.ts';
import { packagePath } from '../../util/paths.ts';

/** Allure's page always loads an analytics script, whatever its settings say. */
const ANALYTICS = /<script async src="https:\/\/www\.googletagmanager\.com[^]*?<\/script>\s*<script>[^]*?<\/script>/;

/** Allure shows an attachment only after a click of its own. This opens a step's pictures with the step. */
const OPEN_PICTURES = `
  const opened = new WeakSet();
  new MutationObserver(() => {
    for (const row of document.querySelectorAll('[data-testid=test-result-step] [data-testid=test-result-attachment]')) {
      if (opened.has(row) || !/^(Screenshot|Look|Evidence clip|Records)\\b/.test(row.querySelector('button > :last-child')?.textContent)) continue;
      opened.add(row);
      if (row.children.length === 1) row.querySelector('button').click();
    }
  }).observe(document.documentElement, { childList: true, subtree: true });`;

/** Allure's own links must be absolute, and its frame for a description may open none. So the page opens ours. */
const OPEN_LINKS = `
  document.addEventListener('load', ({ target }) => {
    for (const link of target.contentDocument?.querySelectorAll('a[href^="run/"]') ?? [])
      link.addEventListener('click', (event) => (event.preventDefault(), open(link.href)));
  }, true);`;

const OUT_OF_DATE =
  '<p style="margin:0;padding:12px;background:#b42318;color:#fff;font:16px sans-serif">This report is out of date, because ' +
  'the run has changed since it was built. Run <code>npx ego2web report</code> to build it again.</p>';

/** Building takes too long to do after every command, so an earlier report says that it is old. */
export function markAllureOutOfDate(run: RunFolder): void {
  const file = run.path('allure-report', 'index.html');
  const page = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : OUT_OF_DATE;
  if (!page.includes(OUT_OF_DATE)) writeAtomically(file, page.replace(/<body[^>]*>/, `$&${OUT_OF_DATE}`));
}

export function adaptPage(page: string): string {
  const styles = fs.readFileSync(packagePath('reporters/allure/site.css'), 'utf8');
  const head = `<meta name="viewport" content="width=device-width, initial-scale=1">
    <style>${styles}</style>
    <script>{${OPEN_PICTURES}${OPEN_LINKS}}</script>`;
  return page.replace(ANALYTICS, '').replace('</head>', () => `${head}</head>`);
}
