// Runs inside report.html, where it fills a transcript's fold when that is opened.
import { loadScript } from '../loadScript.ts';

interface Folds {
  blocks: string[];
  /** For each fold, the positions of its blocks. */
  folds: number[][];
}

/** Only the last episode's, so that reading many does not fill the memory. */
let loaded: { key: string; folds: Promise<Folds> } | undefined;

async function load(key: string): Promise<Folds> {
  const { data } = await loadScript<{ data: string }>(`${key}-transcript.js`, 'transcript', key);
  const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json() as Promise<Folds>;
}

async function fill(fold: HTMLDetailsElement, key: string): Promise<void> {
  const body = fold.lastElementChild!;
  if (body.childElementCount > 0) return;
  if (loaded?.key !== key) loaded = { key, folds: load(key) };
  try {
    const { blocks, folds } = await loaded.folds;
    body.innerHTML = folds[Number(fold.dataset.fold)]!.map((position) => blocks[position]).join('');
  } catch {
    loaded = undefined;
    body.textContent = `report/${key}-transcript.js is missing or damaged. Run \`ego2web report\` again.`;
  }
}

// A toggle does not bubble, so it is caught on its way down.
addEventListener(
  'toggle',
  ({ target }) => {
    if (target instanceof HTMLDetailsElement && target.open && target.dataset.transcript) {
      void fill(target, target.dataset.transcript);
    }
  },
  true,
);
