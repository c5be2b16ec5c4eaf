// Each judge against people and against each check. A matrix and the task list's filter are made from the same
// comparisons, so a cell opens exactly the episodes that it counts.
import { html, type Content, type Markup } from '../../util/markup.ts';
import { capitalised, decimal, integer, listed, percent, plural } from '../format.ts';
import { PEOPLE, type CheckedVerdict } from '../summary/judges.ts';
import { groupBy } from '../stats/basics.ts';
import { confusionOf } from '../stats/confusion.ts';
import { card, headedRow, tasksAddress } from './components.ts';

const said = (success: boolean): string => (success ? 'passed' : 'failed');

const cellName = ({ judge, against, verdict, reference }: CheckedVerdict): string =>
  `${judge} ${said(verdict)}, ${against} ${said(reference)}`;

const disagreementName = ({ judge, against }: CheckedVerdict): string => `${judge} disagrees with ${against}`;

/** The choices of the list's verdict menu that find the episode. They are part of links, so their words must stay. */
export function verdictChoices(comparison: CheckedVerdict): string[] {
  return [cellName(comparison), ...(comparison.verdict === comparison.reference ? [] : [disagreementName(comparison)])];
}

function roleOf(comparisons: CheckedVerdict[]): Markup {
  const agents = [...groupBy(comparisons, ({ row }) => row.project)];
  const scored = agents.filter(([, [first]]) => first?.decides).map(([agent]) => agent);
  if (scored.length === 0) return html`<span class="pill">does not change the score</span>`;
  const whose = scored.length < agents.length && ` of ${listed(scored)}`;
  return html`<span class="pill decides">decides the score${whose}</span>`;
}

/** As in summary.json, people's labels are pooled over agents, and a check is taken agent by agent. */
const agentOf = ({ against, row }: CheckedVerdict): string | undefined =>
  against === PEOPLE ? undefined : row.project;

/** The comparisons all have one judge and one reference. */
function matrix(comparisons: CheckedVerdict[]): Markup {
  const first = comparisons[0]!;
  const agent = agentOf(first);
  const { n, rate, kappa, fp, fn } = confusionOf(comparisons);
  const address = (verdict: string): string => tasksAddress({ agent, verdict });
  const cell = (verdict: boolean, reference: boolean): Markup => {
    const { length } = comparisons.filter((each) => each.verdict === verdict && each.reference === reference);
    const name = cellName({ ...first, verdict, reference });
    const label = `${plural(length, 'episode')}: ${name}`;
    const link = html`<a href="${address(name)}" aria-label="${label}">${integer(length)}</a>`;
    return html`<td class="${verdict === reference ? 'same' : 'differs'}" style="--share:${percent(length / n)}">
      ${length > 0 ? link : 0}
    </td>`;
  };
  const reference = capitalised(first.against.replace(/^the (check) .*|^the /, '$1'));
  const row = (verdict: boolean): Markup =>
    headedRow(`Judge: ${said(verdict)}`, [cell(verdict, true), cell(verdict, false)]);
  const titles = ['success', 'failure'].map((finding) => html`<th>${reference}: ${finding}</th>`);
  const misses =
    fp + fn > 0 && html`<a href="${address(disagreementName(first))}">${plural(fp + fn, 'disagreement')}</a>`;
  return card(`${first.judge} and ${first.against}${agent === undefined ? '' : `, on ${agent}`}`, [
    html`<div class="counts">${roleOf(comparisons)}${misses}</div>`,
    html`<div class="confusion">
      <div class="rate">
        <strong>${percent(rate)}</strong><small>agree, of ${integer(n)}</small><small>kappa ${decimal(kappa, 3)}</small>
      </div>
      <table>
        ${headedRow('', titles)}${row(true)}${row(false)}
      </table>
    </div>`,
  ]);
}

export function judgeMatrices(comparisons: CheckedVerdict[]): Content {
  const groups = groupBy(comparisons, (each) => JSON.stringify([each.against, each.judge, agentOf(each)]));
  const cards = [...groups.values()].map(matrix);
  return cards.length > 0 && html`<div class="columns">${cards}</div>`;
}
