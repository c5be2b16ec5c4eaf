// Runs inside report.html, where it fills a transcript's fold when that is opened. It is inlined, so it imports nothing.

declare global {
  interface WindowEventMap {
    transcript: CustomEvent<{ key: string; data: string }>;
  }
}

interface Folds {
  blocks: string[];
  /** For each fold, the positions of its blocks. */
  folds: number[][];
}

/** Only the last episode's, so that reading many does not fill the memory. */
let loaded: { key: string; folds: Promise<Folds> } | undefined;

function inflate(base64: string): Promise<Folds> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json() as Promise<Folds>;
}

/** By a script element, because a page opened from disk may not fetch. */
function load(key: string): Promise<Folds> {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement('script'), { src: `report/${key}-transcript.js` });
    const receive = ({ detail }: WindowEventMap['transcript']): void => {
      if (detail.key === key) resolve(inflate(detail.data));
    };
    // A script has run by the time that it has loaded, so the promise is still open only if it is missing or damaged.
    const end = (): void => {
      removeEventListener('transcript', receive);
      script.remove();
      reject(new Error('The script gave no transcript.'));
    };
    addEventListener('transcript', receive);
    script.addEventListener('load', end);
    script.addEventListener('error', end);
    document.head.append(script);
  });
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

export {};
