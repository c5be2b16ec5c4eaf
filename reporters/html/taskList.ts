import { html, type Content, type Markup } from '../../util/markup.ts';
import { oneLine } from '../../util/names.ts';
import { OUTCOMES } from '../../data/run/results.ts';
import type { ExamKey } from '../../data/sample/exam/key.ts';
import { totalCost } from '../summary/cost.ts';
import { distinct, dollars, NONE, plural } from '../format.ts';
import { episodeKey, failureTypeOf, humanLabelOf, successOf, type ResultRow } from '../summary/resultRow.ts';
import { count, groupBy } from '../stats/basics.ts';
import { byDomain } from '../summary/summary.ts';
import { isFree } from '../tables/costTables.ts';
import { examFlags, examPill } from './exam.ts';
import type { CheckedVerdict } from '../summary/judges.ts';
import { verdictChoices } from './comparisons.ts';
import { pill, scrollingTable, tasksAddress } from './components.ts';

const TEXT_LIMIT = 600;

const DISAGREEMENTS = { people: 'judge and people disagree', judges: 'judges disagree', tie: 'people tied' };

function flagsOf(row: ResultRow): string[] {
  const opinions = row.verdicts.flatMap((verdict) => successOf(verdict) ?? []);
  const label = humanLabelOf(row);
  return [
    label !== undefined && opinions.includes(!label) && DISAGREEMENTS.people,
    opinions.includes(true) && opinions.includes(false) && DISAGREEMENTS.judges,
    row.labels.length > 0 && label === undefined && DISAGREEMENTS.tie,
    row.task.unverified === true && 'unverified',
    row.testError !== undefined && 'its test failed',
    failureTypeOf(row),
  ].filter((flag) => typeof flag === 'string');
}

/** For each menu, the choices that match a row. A menu's name is its parameter in the page's address. */
type Facets = Record<'agent' | 'domain' | 'site' | 'outcome' | 'flag' | 'verdict', string[]>;

function facetsOf({ project, task, outcome }: ResultRow, flag: string[], checked: CheckedVerdict[] = []): Facets {
  const verdict = checked.flatMap(verdictChoices);
  return { agent: [project], domain: [task.domain], site: task.sites, outcome: [outcome], flag, verdict };
}

const outcomeRank = (name: string): number => OUTCOMES.findIndex((outcome) => outcome === name);

const MENUS: { name: keyof Facets; all: string; order?: (a: string, b: string) => number }[] = [
  { name: 'agent', all: 'All agents' },
  { name: 'domain', all: 'All domains', order: byDomain },
  { name: 'site', all: 'All sites' },
  { name: 'outcome', all: 'All outcomes', order: (a, b) => outcomeRank(a) - outcomeRank(b) },
  { name: 'flag', all: 'Any remark' },
  { name: 'verdict', all: 'Any verdict' },
];

/** A menu that cannot narrow the list is hidden, until an address sets it. */
function menus(facets: Facets[]): Content {
  return MENUS.map(({ name, all, order }) => {
    const values = distinct(facets.flatMap((each) => each[name])).sort(order);
    const options = values.map((value) => html`<option value="${value}">${value}</option>`);
    const narrows = values.some((value) => facets.some((each) => !each[name].includes(value)));
    return html`<select name="${name}" aria-label="${name}" ${!narrows && 'hidden'}>
      <option value="">${all}</option>
      ${options}
    </select>`;
  });
}

function taskRow(row: ResultRow, facets: Facets, exam?: ExamKey): Markup {
  const { project, task, repeat, outcome, steps, answer, error } = row;
  const cost = totalCost([row.cost]);
  const reply = oneLine(error ?? answer ?? '', TEXT_LIMIT);
  const cells = [
    html`<a href="#episode-${episodeKey(row)}">#${task.id}</a
      >${repeat > 0 && html`<small>repeat ${repeat + 1}</small>`}`,
    [html`<p>${oneLine(task.instruction, TEXT_LIMIT)}</p>`, html`<small>${reply}</small>`],
    html`${project}<small>${task.domain}</small>`,
    [exam ? examPill(exam, row) : pill(outcome), facets.flag.map((flag) => html`<small>${flag}</small>`)],
    steps ?? NONE,
    isFree(cost) ? NONE : dollars(cost.usd),
  ];
  return html`<tr hidden data-facets="${JSON.stringify(facets)}">
    ${cells.map((cell) => html`<td>${cell}</td>`)}
  </tr>`;
}

/** Rows start hidden, so that the browser lays out only those that the page's script then shows. */
export function taskList(rows: ResultRow[], comparisons: CheckedVerdict[], exam?: ExamKey): Markup {
  const compared = groupBy(comparisons, ({ row }) => row);
  const byTask = [...groupBy(rows, ({ task }) => task.id).values()].flat();
  const flagsOn = exam ? examFlags(exam, rows) : flagsOf;
  const listed = byTask.map((row) => ({ row, facets: facetsOf(row, flagsOn(row), compared.get(row)) }));
  const titles = ['Task', 'Instruction and answer', 'Agent', 'Outcome', 'Steps', 'Cost'];
  const head = titles.map((title) => html`<th>${title}</th>`);
  const body = listed.map(({ row, facets }) => taskRow(row, facets, exam));
  const filters = menus(listed.map(({ facets }) => facets));
  return html`<div class="card">
    <form id="filters" autocomplete="off">
      <input type="search" name="text" placeholder="Search tasks" aria-label="Search tasks" />${filters}
      <button id="clear" type="button" hidden>Clear</button>
      <small id="matches" role="status"></small>
    </form>
    ${scrollingTable(html`id="task-list"`, head, body)}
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
      ? html`<a class="button" href="${tasksAddress({ flag })}">${plural(episodes, 'episode')} where ${flag}</a>`
      : [];
  });
  return links.length > 0 && html`<div class="counts">${links}</div>`;
}
