// Runs inside report.html, where it filters the task list and opens episodes. It is inlined, so it imports nothing.

declare global {
  interface WindowEventMap {
    episode: CustomEvent<{ key: string; view: string }>;
  }
}

const PAGE_SIZE = 50;
const EPISODE_LINK = /^#episode-([0-9a-f]+)$/;

function find<T extends Element>(selector: string, kind: new () => T): T {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The report has no ${selector}.`);
}

const form = find('#filters', HTMLFormElement);
const more = find('#more', HTMLButtonElement);
const dialog = find('#episode', HTMLDialogElement);
const view = find('#episode article', HTMLElement);

const entries = [...document.querySelectorAll<HTMLElement>('#task-list tbody tr')].map((row) => ({
  row,
  link: row.querySelector('a')?.hash ?? '',
  text: [...row.children].map((cell) => cell.textContent.toLowerCase()).join(' '),
  facets: JSON.parse(row.dataset.facets ?? '{}') as Record<string, string[]>,
}));
let matches = entries;
let shown = PAGE_SIZE;

function showMatches(): void {
  const visible = new Set(matches.slice(0, shown));
  for (const entry of entries) entry.row.hidden = !visible.has(entry);
  more.hidden = shown >= matches.length;
  find('#matches', HTMLOutputElement).value = `${matches.length} of ${entries.length}`;
}

function applyFilters(): void {
  const words = find('#filters input', HTMLInputElement).value.toLowerCase().split(/\s+/);
  const menus = [...form.querySelectorAll('select')].filter(({ value }) => value !== '');
  matches = entries.filter(
    ({ text, facets }) =>
      words.every((word) => text.includes(word)) && menus.every(({ name, value }) => facets[name]?.includes(value)),
  );
  shown = PAGE_SIZE;
  showMatches();
}

/** The address names the open episode, so that it can be bookmarked and sent. */
function followAddress(): void {
  const key = EPISODE_LINK.exec(location.hash)?.[1];
  if (!key) return dialog.close();
  const position = matches.findIndex(({ link }) => link === location.hash);
  find('#position', HTMLElement).textContent = position < 0 ? '' : `${position + 1} of ${matches.length}`;
  const script = Object.assign(document.createElement('script'), { src: `report/${key}.js` });
  script.addEventListener('load', () => script.remove());
  script.addEventListener('error', () => {
    view.textContent = `report/${key}.js is missing. Keep report.html in its folder, or run \`ego2web report\` again.`;
  });
  document.head.append(script);
  if (!dialog.open) dialog.showModal();
}

function move(by: number): void {
  const next = matches[matches.findIndex(({ link }) => link === location.hash) + by];
  if (next) location.replace(next.link);
}

function showOnly(flag: string): void {
  form.reset();
  find('#filters [name=flag]', HTMLSelectElement).value = flag;
  applyFilters();
}

addEventListener('episode', ({ detail }) => {
  if (location.hash !== `#episode-${detail.key}`) return;
  view.innerHTML = detail.view;
  view.scrollTop = 0;
});
addEventListener('hashchange', followAddress);
addEventListener('keydown', (event) => {
  if (!dialog.open || event.target instanceof HTMLVideoElement || event.altKey || event.metaKey) return;
  if (event.key === 'ArrowLeft') move(-1);
  if (event.key === 'ArrowRight') move(1);
});
dialog.addEventListener('close', () => {
  if (dialog.open) return;
  view.replaceChildren();
  if (EPISODE_LINK.test(location.hash)) history.replaceState(null, '', location.pathname);
});
dialog.addEventListener('click', ({ target }) => target === dialog && dialog.close());
find('#close', HTMLButtonElement).addEventListener('click', () => dialog.close());
find('#previous', HTMLButtonElement).addEventListener('click', () => move(-1));
find('#next', HTMLButtonElement).addEventListener('click', () => move(1));
form.addEventListener('input', applyFilters);
form.addEventListener('submit', (event) => event.preventDefault());
more.addEventListener('click', () => {
  shown *= 2;
  showMatches();
});
for (const { row, link } of entries) {
  row.addEventListener('click', ({ target }) => {
    if (!(target instanceof HTMLAnchorElement) && getSelection()?.isCollapsed) location.hash = link;
  });
}
for (const link of document.querySelectorAll<HTMLElement>('[data-flag]')) {
  link.addEventListener('click', () => showOnly(link.dataset.flag ?? ''));
}

applyFilters();
followAddress();

export {};
