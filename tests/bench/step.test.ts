import { expect, test } from 'vitest';
import { named, sharedBrowser, visit } from '../browser/support.ts';

const WARM_UP = 3;
const STEPS = 25;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** Four elements a row. Each click changes the page. */
function shop(elements: number, style = '') {
  const rows = Array.from(
    { length: elements / 4 },
    (_, n) => `<li><a href="/item/${n}">Item ${n}</a> <span>costs ${n} coins</span> <button>Add ${n}</button>`,
  );
  return `<style>${style}</style><p>In the cart: <b id=count>0</b></p><ul onclick="count.textContent++">${rows.join('')}</ul>`;
}

async function milliseconds(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

test.each([
  [40, 1.15],
  [500, 1.15],
  [5000, 1.1],
])('a step on a page of %i elements takes at most %d times a bare script', async (elements, target) => {
  const { click, origin, page } = await visit(shop(elements), { maxSteps: WARM_UP + STEPS });
  const bare = await (await sharedBrowser()).newPage();
  await bare.goto(origin);
  const ref = /button "Add 3" \[ref=(\w+)\]/.exec(await bare.ariaSnapshot({ mode: 'ai' }))![1]!;
  const bareStep = async () => {
    await bare.getByRef(ref).click();
    await bare.screenshot({ type: 'jpeg', quality: 70, scale: 'css', caret: 'initial' });
    await bare.ariaSnapshot({ mode: 'ai', boxes: true });
  };

  // In turns, so that both meet the same load.
  const times = { ours: [] as number[], bare: [] as number[] };
  for (let step = 0; step < WARM_UP + STEPS; step++) {
    times.ours.push(await milliseconds(() => click('Add 3')));
    times.bare.push(await milliseconds(bareStep));
  }
  for (const clicked of [page, bare]) expect(await clicked.locator('#count').innerText()).toBe(`${WARM_UP + STEPS}`);
  await bare.close();

  const [ours, theirs] = [median(times.ours.slice(WARM_UP)), median(times.bare.slice(WARM_UP))];
  console.log(
    `${elements} elements: ${ours.toFixed(0)} ms a step, bare ${theirs.toFixed(0)} ms, ratio ${(ours / theirs).toFixed(2)}`,
    `(target ${target}: ${ours / theirs <= target ? 'met' : 'missed'})`,
  );
  expect(ours / theirs).toBeLessThanOrEqual(target);
});

test.each([
  ['a list', ''],
  ['five columns', 'ul { columns: 5; list-style: none }'],
])(
  '5,000 elements as %s take at most 12,000 characters, with every control on screen in them',
  async (layout, style) => {
    const { first, page } = await visit(shop(5000, style));
    const raw = await page.ariaSnapshot({ mode: 'ai', boxes: true });
    const onScreen = await page
      .locator('a, button')
      .evaluateAll((controls) =>
        controls
          .filter((control) => control.getBoundingClientRect().top < innerHeight - 1)
          .map(({ textContent }) => textContent),
      );
    console.log(
      `As ${layout}: ${first.snapshot.length} characters for ${onScreen.length} controls on screen, of ${raw.length} raw`,
    );
    expect(first.snapshot.length).toBeLessThanOrEqual(12_000);
    expect(onScreen.length).toBeGreaterThan(50);
    for (const name of onScreen) expect(first.snapshot).toContain(`"${name}" [ref=${named(first, name).ref}]`);
  },
);
