import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { html, Markup, type Content } from '../../data/markup.ts';
import { packagePath } from '../../data/paths.ts';
import { caveatsOf } from '../caveats.ts';
import { integer, plural } from '../format.ts';
import { PAPER_TABLES } from '../paper.ts';
import { describeProvenance } from '../provenance.ts';
import type { Row } from '../rows.ts';
import { count } from '../stats/basics.ts';
import { isScored } from '../../data/run/results.ts';
import { ranked, type Summary } from '../summary.ts';
import { tableOf } from '../table.ts';
import { effortTable } from '../tables/cost.ts';
import { detailTables } from '../tables/index.ts';
import { headline } from '../tables/scores.ts';
import { breakdown, confusionMatrix, leaderboard } from './charts.ts';
import { card, facts, noteList, pill, tableCard } from './parts.ts';
import { disagreementLinks, taskList } from './taskList.ts';

const ID_LIMIT = 20;
const STYLES = ['page.css', 'charts.css', 'tasks.css'];

function agreementCharts(summary: Summary): Content {
  const withPeople = Object.entries(summary.humanLabels?.judges ?? {}).map(([judge, confusion]) =>
    confusionMatrix(judge, 'People', confusion),
  );
  const withGoal = ranked(summary).flatMap(([agent, { goalAgreement = {} }]) =>
    Object.entries(goalAgreement).map(([judge, confusion]) =>
      confusionMatrix(`${judge} on ${agent}`, 'Goal check', confusion),
    ),
  );
  if (withPeople.length + withGoal.length > 0) return html`<div class="columns">${withPeople}${withGoal}</div>`;
  return false;
}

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
  return [html`<div class="columns">${cards}</div>`, excluded.length > 0 && tableCard(table)];
}

const PAPER = [
  html`<p class="lede">
    For reference only. The Ego2Web paper (arXiv 2603.22529) measured these on the official dataset with other models
    and other prompts, so they say nothing of this run or its judge.
  </p>`,
  PAPER_TABLES.slice(0, 1).map(tableCard),
  html`<div class="columns">${PAPER_TABLES.slice(1).map(tableCard)}</div>`,
];

function sections(summary: Summary, rows: Row[]): { id: string; title: string; body: Content }[] {
  const tables = detailTables(summary);
  const isEgo2Web = Object.values(summary.agents).some(({ provenance }) => provenance.dataset.benchmark === 'ego2web');
  const agreement = [
    !summary.humanLabels && NO_LABELS,
    disagreementLinks(rows),
    agreementCharts(summary),
    tables.agreement.map(tableCard),
  ];
  return [
    {
      id: 'scores',
      title: 'Scores',
      body: [
        leaderboard(summary),
        noteList(caveatsOf(summary, ID_LIMIT), 'caveats'),
        breakdown(summary),
        tables.scores.map(tableCard),
      ],
    },
    { id: 'agreement', title: 'Agreement', body: agreement },
    { id: 'cost', title: 'Steps and cost', body: [effortTable(summary), ...tables.cost].map(tableCard) },
    { id: 'tasks', title: 'Tasks', body: taskList(rows) },
    { id: 'setup', title: 'Set-up', body: setup(summary) },
    ...(isEgo2Web ? [{ id: 'paper', title: "The paper's figures", body: PAPER }] : []),
  ];
}

function masthead(summary: Summary, rows: Row[]): Markup {
  const scored = `${integer(count(rows, isScored))} of ${plural(rows.length, 'episode')} scored`;
  const files = ['summary.json', 'results.csv', 'summary.md'].map((file) => html`<a href="${file}">${file}</a>`);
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
function securityPolicy(script: string): string {
  const hash = createHash('sha256').update(script).digest('base64');
  const local = "'self' file:";
  return `default-src 'none'; img-src ${local} data:; media-src ${local}; style-src 'unsafe-inline'; script-src ${local} 'sha256-${hash}'`;
}

export function reportPage(summary: Summary, rows: Row[]): string {
  const style = STYLES.map((name) => fs.readFileSync(packagePath('reporters/html', name), 'utf8')).join('');
  const script = fs.readFileSync(packagePath('dist/reporters/html/client.js'), 'utf8').replaceAll('\r', '');
  const parts = sections(summary, rows);
  return String(
    html`<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <meta http-equiv="Content-Security-Policy" content="${securityPolicy(script)}" />
          <link rel="icon" href="data:," />
          <title>${headline(summary)}</title>
          ${new Markup(`<style>${style}</style>`)}
        </head>
        <body>
          ${masthead(summary, rows)}
          <nav>${parts.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
          <main>
            ${parts.map(
              ({ id, title, body }) =>
                html`<section id="${id}" class="stack">
                  <h2>${title}</h2>
                  ${body}
                </section>`,
            )}
          </main>
          ${EPISODE_DIALOG} ${new Markup(`<script type="module">${script}</script>`)}
        </body>
      </html>`,
  );
}
