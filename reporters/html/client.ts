// Runs inside report.html, where it filters the task list and opens episodes.
// The address holds all state: its query is the filter, and its hash names a section or the open episode.
import { loadScript } from './loadScript.ts';

const PAGE_SIZE = 50;
const EPISODE_LINK = /^#episode-([0-9a-f]+)$/;

function find<T extends Element>(selector: string, kind: new () => T): T {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The report has no ${selector}.`);
}

const form = find('#filters', HTMLFormElement);
const search = find('#filters input', HTMLInputElement);
const menus = [...form.querySelectorAll('select')];
const clear = find('#clear', HTMLButtonElement);
const more = find('#more', HTMLButtonElement);
const dialog = find('#episode', HTMLDialogElement);
const view = find('#episode article', HTMLElement);
const [previous, next] = [find('#previous', HTMLButtonElement), find('#next', HTMLButtonElement)];

const entries = [...document.querySelectorAll<HTMLElement>('#task-list tbody tr')].map((row) => ({
  row,
  link: row.querySelector('a')?.hash ?? '',
  text: [...row.children].map((cell) => cell.textContent.toLowerCase()).join(' '),
  facets: JSON.parse(row.dataset.facets ?? '{}') as Record<string, string[]>,
}));
let matches = entries;
let shown = PAGE_SIZE;
let appliedQuery: string | undefined;
let isClosing = false;

const state = (): { isFromList?: boolean; shown?: number } => history.state ?? {};
const position = (): number => matches.findIndex(({ link }) => link === location.hash);

function showMatches(): void {
  const visible = new Set(matches.slice(0, shown));
  for (const entry of entries) entry.row.hidden = !visible.has(entry);
  // A reload then shows as many rows, and the browser finds the reader's place again.
  history.replaceState({ ...state(), shown }, '');
  more.hidden = shown >= matches.length;
  find('#matches', HTMLElement).textContent = `${matches.length} of ${entries.length}`;
}

/** A link may name a choice that this report no longer has. The menu still shows it, to explain the empty list. */
function choose(menu: HTMLSelectElement, value: string): void {
  if (![...menu.options].some((option) => option.value === value)) menu.add(new Option(value, value));
  menu.value = value;
  if (value !== '') menu.hidden = false;
}

function applyFilter(): void {
  shown = (appliedQuery === undefined && state().shown) || PAGE_SIZE;
  appliedQuery = location.search;
  const query = new URLSearchParams(location.search);
  const text = query.get(search.name) ?? '';
  if (search.value !== text) search.value = text;
  for (const menu of menus) choose(menu, query.get(menu.name) ?? '');
  const words = text.toLowerCase().split(/\s+/);
  const chosen = menus.filter(({ value }) => value !== '');
  matches = entries.filter(
    (entry) =>
      words.every((word) => entry.text.includes(word)) &&
      chosen.every(({ name, value }) => entry.facets[name]?.includes(value)),
  );
  clear.hidden = text === '' && chosen.length === 0;
}

async function openEpisode(key: string): Promise<void> {
  const index = position();
  find('#position', HTMLElement).textContent = index < 0 ? '' : `${index + 1} of ${matches.length}`;
  previous.ariaDisabled = String(index <= 0);
  next.ariaDisabled = String(index === matches.length - 1);
  if (!dialog.open) dialog.showModal();
  const loaded = await loadScript<{ view: string }>(`${key}.js`, 'episode', key).catch(() => undefined);
  if (location.hash !== `#episode-${key}`) return;
  if (loaded) view.innerHTML = loaded.view;
  else
    view.textContent = `report/${key}.js is missing. Keep report.html in its folder, or run \`ego2web report\` again.`;
  view.scrollTop = 0;
}

function followAddress(): void {
  isClosing = false;
  if (location.search !== appliedQuery) applyFilter();
  const key = EPISODE_LINK.exec(location.hash)?.[1];
  if (key) void openEpisode(key);
  else dialog.close();
  showMatches();
}

function replaceAddress(address: string | URL): void {
  history.replaceState(history.state, '', address);
  followAddress();
}

/** A filtered address points at the list, so that whoever is sent it lands there. */
function saveFilter(): void {
  const address = new URL(location.href);
  for (const { name, value } of [search, ...menus]) {
    if (value === '') address.searchParams.delete(name);
    else address.searchParams.set(name, value);
  }
  address.hash = 'tasks';
  replaceAddress(address);
}

/** Notes how an episode's history entry was reached, which decides how it is closed. */
function markEntry(isFromList: boolean): void {
  if (EPISODE_LINK.test(location.hash) && state().isFromList === undefined)
    history.replaceState({ ...state(), isFromList }, '');
}

/** An episode that was opened from the list is closed by going back, so that it leaves no entry for Back to land on. */
function closeEpisode(): void {
  if (isClosing || !EPISODE_LINK.test(location.hash)) return;
  isClosing = true;
  while (shown <= position()) shown *= 2;
  if (state().isFromList) return history.back();
  const row = matches[position()]?.row;
  history.replaceState(null, '', location.pathname + (clear.hidden ? location.search : `${location.search}#tasks`));
  followAddress();
  row?.scrollIntoView({ block: 'center' });
}

function move(by: number): void {
  const entry = matches[position() + by];
  if (entry && !isClosing) replaceAddress(entry.link);
}

// It also fires when a link changes the hash.
addEventListener('popstate', () => {
  markEntry(!dialog.open);
  followAddress();
});
addEventListener('keydown', (event) => {
  // In a video or a transcript the arrows seek or scroll, and with another key they select text.
  const isTaken =
    (event.target as Element).closest('video, pre') || event.altKey || event.metaKey || event.shiftKey || event.ctrlKey;
  if (!dialog.open || isTaken) return;
  if (event.key === 'ArrowLeft') move(-1);
  if (event.key === 'ArrowRight') move(1);
});
dialog.addEventListener('cancel', (event) => {
  event.preventDefault();
  closeEpisode();
});
dialog.addEventListener('close', () => {
  if (!dialog.open) view.replaceChildren();
});
dialog.addEventListener('click', ({ target }) => target === dialog && closeEpisode());
find('#close', HTMLButtonElement).addEventListener('click', closeEpisode);
previous.addEventListener('click', () => move(-1));
next.addEventListener('click', () => move(1));
form.addEventListener('input', saveFilter);
form.addEventListener('submit', (event) => event.preventDefault());
clear.addEventListener('click', () => {
  form.reset();
  saveFilter();
});
more.addEventListener('click', () => {
  shown *= 2;
  showMatches();
});
for (const { row, link } of entries) {
  row.addEventListener('click', ({ target }) => {
    if (!(target instanceof HTMLAnchorElement) && getSelection()?.isCollapsed) location.hash = link;
  });
}
// These links work as they are, but would load the whole page again.
for (const link of document.querySelectorAll<HTMLAnchorElement>('a[href^="?"]')) {
  link.addEventListener('click', (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (link.href !== location.href) history.pushState(null, '', link.href);
    followAddress();
    find('#tasks', HTMLElement).scrollIntoView();
  });
}

markEntry(false);
followAddress();
