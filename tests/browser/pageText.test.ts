import { expect, test } from 'vitest';
import { webJudge } from '../../judge/webJudge.ts';
import { webVoyagerJudge } from '../../judge/webVoyager.ts';
import { savedEpisode, scriptedModel } from '../judge/support.ts';
import { visit } from './support.ts';

const filler = (count: number) =>
  Array.from({ length: count }, (_, n) => `<p>Filler paragraph number ${n}.</p>`).join('');
const towns = Array.from(
  { length: 80 },
  (_, n) => `<tr><th scope=row><a href=/t${n}>Town ${n}</a><td><td>${n + 1},204`,
);
const ARTICLE = `<h1>Valley</h1><p>The <a href=/river>river</a> is long.</p><label>Key <input type=password value=hunter2hunter2></label>
  ${filler(60)}<h2><a href=#census>Census</a> of 1991</h2>
  <table><tr><th>Town<th>Mayor<th>Inhabitants</tr>${towns.join('')}</table>
  <table><tr><td>Founded<td>1204</tr></table>${filler(60)}`;
const CONTEXT = /# Census (\[ref=\w+\] )?of 1991\n\| Town \| Mayor \| Inhabitants \|\n\|---\|\n/;

async function verdictRequest(recorded: object, judge?: Parameters<ReturnType<typeof savedEpisode>['judge']>[1]) {
  const model = scriptedModel();
  await savedEpisode({ answer: 'It had 71204 inhabitants.', ...recorded }).judge(model, judge);
  return model.at('verdict')[0]!.text;
}

test('a fact that was read off screen reaches the verdict with its heading and table header', async () => {
  const { act, steps } = await visit(ARTICLE);
  const { result } = await act({ type: 'read', find: 'town 70' });
  expect(result).toMatch(new RegExp(`^${CONTEXT.source}\\| Town 70 \\[ref=\\w+\\] \\|  \\| 71,204 \\|`));
  const { screenText, readText } = steps[1]!;
  expect(screenText).toMatch(/^# Valley\nThe river is long\./);
  expect(screenText).not.toMatch(/71,204|hunter2/);

  const last = { screenText, readText };
  expect(await verdictRequest({ last })).toMatch(
    new RegExp(`Read at step 2">\\n${CONTEXT.source}\\| Town 70 \\|  \\| 71,204`),
  );
  for (const baseline of [webJudge, webVoyagerJudge])
    expect(await verdictRequest({ last }, baseline)).not.toContain('Census');
  expect((await act({ type: 'read', find: 'founded' })).result).toMatch(/^# Census .*of 1991\n\| Founded \| 1204 \|/);
});

test('the text on screen stands under a heading and header that have scrolled away', async () => {
  const { act, steps, page } = await visit(ARTICLE);
  await act({ type: 'scroll', dx: 0, dy: (await page.getByText('Town 30').boundingBox())!.y });
  expect(steps[1]!.screenText).toMatch(new RegExp(`^${CONTEXT.source}\\| Town (29|30) `));
});

test("an agent that reads by its own means leaves the last page's text, of which the judge gets a passage", async () => {
  const { browser, steps } = await visit(ARTICLE);
  await browser.page.getByText('Filler paragraph number 0.').first().click();
  const { lastPageText } = await browser.finish();
  expect(steps[1]!.screenText).toContain('# Valley');
  expect(lastPageText).not.toContain('hunter2');
  expect(lastPageText).toContain('| Town 79 |');
  const request = await verdictRequest({ lastPageText });
  expect(request).toMatch(new RegExp(`${CONTEXT.source}\\| Town 69 .*\\n\\| Town 70 \\|  \\| 71,204`));
  expect(request).not.toContain('Town 40');
});
