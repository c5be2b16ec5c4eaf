import { html, type Content, type Markup } from '../../data/util/markup.ts';
import { oneLine } from '../../data/util/names.ts';
import { OUTCOMES } from '../../data/run/results.ts';
import { totalCost } from '../cost.ts';
import { distinct, dollars, NONE, plural } from '../format.ts';
import { failureTypeOf, successOf, votesOf, type ResultRow } from '../resultRow.ts';
import { humanLabel } from '../stats/agreement.ts';
import { count, groupBy } from '../stats/basics.ts';
import { byDomain } from '../summary.ts';
import { isFree } from '../tables/costTables.ts';
import { episodeKey } from './episode.ts';
import { pill } from './components.ts';

const TEXT_LIMIT = 600;

const DISAGREEMENTS = { people: 'judge and people disagree', judges: 'judges disagree', tie: 'people tied' };

function flagsOf(row: ResultRow): string[] {
  const opinions = row.verdicts.flatMap((verdict) => successOf(verdict) ?? []);
  const label = humanLabel(votesOf(row));
  return [
    label !== undefined && opinions.includes(!label) && DISAGREEMENTS.people,
    opinions.includes(true) && opinions.includes(false) && DISAGREEMENTS.judges,
    row.labels.length > 0 && label === undefined && DISAGREEMENTS.tie,
    row.task.unverified === true && 'unverified',
    failureTypeOf(row),
  ].filter((flag) => typeof flag === 'string');
}

/** The menus above the list. `valuesOf` gives the choices that match a row. */
const FILTERS: Record<
  string,
  { all: string; valuesOf: (row: ResultRow) => string[]; order?: (a: string, b: string) => number }
> = {
  agent: { all: 'All agents', valuesOf: ({ project }) => [project] },
  domain: { all: 'All domains', valuesOf: ({ task }) => [task.domain], order: byDomain },
  site: { all: 'All sites', valuesOf: ({ task }) => task.sites },
  outcome: {
    all: 'All outcomes',
    valuesOf: ({ outcome }) => [outcome],
    order: (a, b) => outcomeRank(a) - outcomeRank(b),
  },
  flag: { all: 'Any remark', valuesOf: flagsOf },
};

const outcomeRank = (name: string): number => OUTCOMES.findIndex((outcome) => outcome === name);

function menus(rows: ResultRow[]): Content {
  return Object.entries(FILTERS).map(([name, { all, valuesOf, order }]) => {
    const values = distinct(rows.flatMap(valuesOf)).sort(order);
    const options = values.map((value) => html`<option value="${value}">${value}</option>`);
    const narrows = values.length > (name === 'flag' ? 0 : 1);
    return (
      narrows &&
      html`<select name="${name}" aria-label="${name}">
        <option value="">${all}</option>
        ${options}
      </select>`
    );
  });
}

function taskRow(row: ResultRow): Markup {
  const { project, task, repeat, outcome, steps, answer, error } = row;
  const cost = totalCost([row.cost]);
  const facets = Object.fromEntries(Object.entries(FILTERS).map(([name, { valuesOf }]) => [name, valuesOf(row)]));
  const cells = [
    html`<a href="#episode-${episodeKey(row)}">#${task.id}</a>${repeat > 0 && html`<small>repeat ${repeat}</small>`}`,
    [
      html`<p>${oneLine(task.instruction, TEXT_LIMIT)}</p>`,
      html`<small>${oneLine(error ?? answer ?? '', TEXT_LIMIT)}</small>`,
    ],
    html`${project}<small>${task.domain}</small>`,
    [pill(outcome), flagsOf(row).map((flag) => html`<small>${flag}</small>`)],
    steps ?? NONE,
    isFree(cost) ? NONE : dollars(cost.usd),
  ];
  return html`<tr hidden data-facets="${JSON.stringify(facets)}">
    ${cells.map((cell) => html`<td>${cell}</td>`)}
  </tr>`;
}

/** Rows start hidden, so that the browser lays out only those that the page's script then shows. */
export function taskList(rows: ResultRow[]): Markup {
  const byTask = [...groupBy(rows, ({ task }) => task.id).values()].flat();
  const titles = ['Task', 'Instruction and answer', 'Agent', 'Outcome', 'Steps', 'Cost'];
  return html`<div class="card">
    <form id="filters">
      <input type="search" name="text" placeholder="Search tasks" aria-label="Search tasks" />${menus(rows)}
      <output id="matches"></output>
    </form>
    <div class="scroll">
      <table id="task-list">
        <thead>
          <tr>
            ${titles.map((title) => html`<th>${title}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${byTask.map(taskRow)}
        </tbody>
      </table>
    </div>
    <button id="more" hidden>Show more</button>
    <noscript>The task list needs JavaScript. results.csv holds the same rows.</noscript>
  </div>`;
}

/** Each link narrows the list to one kind of disagreement. */
export function disagreementLinks(rows: ResultRow[]): Content {
  const flags = rows.flatMap(flagsOf);
  const links = Object.values(DISAGREEMENTS).flatMap((flag) => {
    const episodes = count(flags, (each) => each === flag);
    return episodes > 0
      ? html`<a class="button" href="#tasks" data-flag="${flag}">${plural(episodes, 'episode')} where ${flag}</a>`
      : [];
  });
  return links.length > 0 && html`<div class="counts">${links}</div>`;
}
