import { createHash } from 'node:crypto';
import fs from 'node:fs';
import type { ExamKey } from '../../data/sample/exam/key.ts';
import { html, Markup, type Content } from '../../util/markup.ts';
import { packagePath } from '../../util/paths.ts';
import { benchmarksIn, type BenchmarkReport } from '../benchmarks.ts';
import { caveatsOf } from '../summary/caveats.ts';
import { integer, plural } from '../format.ts';
import { describeProvenance } from '../summary/provenance.ts';
import type { ResultRow } from '../summary/resultRow.ts';
import { count } from '../stats/basics.ts';
import { isScored } from '../../data/run/results.ts';
import { ranked, type Summary } from '../summary/summary.ts';
import { costTable, isFree } from '../tables/costTables.ts';
import { tableOf } from '../tables/table.ts';
import { detailTables, headline } from '../tables/summaryTables.ts';
import { breakdown, leaderboard } from './charts.ts';
import { judgeMatrices } from './comparisons.ts';
import { examMarks } from './exam.ts';
import { card, facts, noteList, pill, tableCards } from './components.ts';
import { checkedVerdictsOf } from '../summary/judges.ts';
import { disagreementLinks, taskList } from './taskList.ts';

const ID_LIMIT = 20;
const STYLES = ['page.css', 'charts.css', 'tasks.css', 'transcript/style.css'];
/** Each is a module of its own, with its own names. */
const SCRIPTS = ['client.js', 'transcript/client.js'];

const NO_LABELS = html`<p class="lede">
  Nobody has labelled these episodes, so how often people would agree with their verdicts is unknown. To measure it, run
  <code>ego2web label</code> on this folder.
</p>`;

function setup(summary: Summary): Content {
  const agents = ranked(summary);
  const cards = agents.map(([name, { provenance }]) =>
    card(name, facts(Object.entries(describeProvenance(provenance)))),
  );
  const excluded = agents.flatMap(([agent, { excluded: tasks }]) => tasks.map((task) => ({ agent, ...task })));
  const table = tableOf('Excluded tasks', excluded, [
    ['Agent', ({ agent }) => agent],
    ['Task', ({ id }) => `#${id}`],
    ['Reason', ({ reason }) => reason],
  ]);
  return [html`<div class="columns">${cards}</div>`, tableCards([table])];
}

function paperFigures({ note, tables }: NonNullable<BenchmarkReport['paper']>): Content {
  const [first, ...others] = tableCards(tables);
  return [html`<p class="lede">${note}</p>`, first, html`<div class="columns">${others}</div>`];
}

type PageSection = [id: string, title: string, body: Content];

const section = ([id, title, body]: PageSection): Markup =>
  html`<section id="${id}" class="stack">
    <h2>${title}</h2>
    ${body}
  </section>`;

/** The exam tests judges, so its page says nothing of the scripted agent's score or speed. */
function examSections(summary: Summary, rows: ResultRow[], exam: ExamKey): PageSection[] {
  return [
    ['scores', 'Marks', examMarks(exam, rows)],
    ['cost', 'Cost', !isFree(summary.cost) && tableCards([costTable(summary)])],
    ['tasks', 'Episodes', taskList(rows, checkedVerdictsOf(rows), exam)],
    ['setup', 'Set-up', setup(summary)],
  ];
}

function sections(summary: Summary, rows: ResultRow[]): PageSection[] {
  const comparisons = checkedVerdictsOf(rows);
  const tables = detailTables(summary);
  const papers = benchmarksIn(summary).flatMap(({ paper }) => paper ?? []);
  const caveats = noteList(caveatsOf(summary, ID_LIMIT), 'caveats');
  const agreement = [!summary.humanLabels && NO_LABELS, disagreementLinks(rows), judgeMatrices(comparisons)];
  return [
    ['scores', 'Scores', [leaderboard(summary), caveats, breakdown(summary), tableCards(tables.scores)]],
    ['agreement', 'Agreement', [...agreement, tableCards(tables.agreement)]],
    ['cost', 'Steps and cost', tableCards(tables.cost)],
    ['tasks', 'Tasks', taskList(rows, comparisons)],
    ['setup', 'Set-up', setup(summary)],
    ['paper', "The paper's figures", papers.map(paperFigures)],
  ];
}

function pageHeader(summary: Summary, rows: ResultRow[]): Markup {
  const scored = `${integer(count(rows, isScored))} of ${plural(rows.length, 'episode')} scored`;
  const files = ['summary.json', 'results.csv', 'summary.md', 'summary.tex'].map(
    (file) => html`<a href="${file}">${file}</a>`,
  );
  return html`<header>
    <h1>${headline(summary)}</h1>
    <div class="counts">
      ${summary.complete ? pill('passed', 'complete') : pill('error', 'partial')}<small>${scored}</small
      ><span class="files">${files}</span>
    </div>
  </header>`;
}

const EPISODE_DIALOG = html`<dialog id="episode" aria-label="Episode">
  <nav>
    <button id="previous">← Previous</button><button id="next">Next →</button><small id="position"></small>
    <button id="close">Close</button>
  </nav>
  <article tabindex="-1" autofocus></article>
</dialog>`;

/** Whatever the text of an episode holds, the page can reach no network and run no script but ours. */
function securityPolicy(scripts: string[]): string {
  const hashes = scripts.map((script) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`);
  const local = "'self' file:";
  return `default-src 'none'; img-src ${local} data:; media-src ${local}; style-src 'unsafe-inline'; script-src ${local} ${hashes.join(' ')}`;
}

export function reportPage(summary: Summary, rows: ResultRow[], exam?: ExamKey): string {
  const style = STYLES.map((name) => fs.readFileSync(packagePath('reporters/html', name), 'utf8')).join('');
  const scripts = SCRIPTS.map((name) =>
    fs.readFileSync(packagePath('dist/reporters/html', name), 'utf8').replaceAll('\r', ''),
  );
  const all = exam ? examSections(summary, rows, exam) : sections(summary, rows);
  const parts = all.filter(([, , body]) => [body].flat(2).some(Boolean));
  return String(
    html`<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <meta http-equiv="Content-Security-Policy" content="${securityPolicy(scripts)}" />
          <link rel="icon" href="data:," />
          <title>${headline(summary)}</title>
          ${new Markup(`<style>${style}</style>`)}
        </head>
        <body>
          ${pageHeader(summary, rows)}
          <nav>${parts.map(([id, title]) => html`<a href="#${id}">${title}</a>`)}</nav>
          <main>${parts.map(section)}</main>
          ${EPISODE_DIALOG} ${scripts.map((script) => new Markup(`<script type="module">${script}</script>`))}
        </body>
      </html>`,
  );
}
