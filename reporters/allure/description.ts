// The top of a task's page: all that it takes to understand a failure without a click.
import fs from 'node:fs';
import { formatSpan } from '../../data/tasks/dataset/clues.ts';
import { isGoalCheck, judgeLabel } from '../../data/run/attempt.ts';
import { readEvidence } from '../../data/run/evidence.ts';
import { inSeconds } from '../../data/run/looks.ts';
import type { Verdict } from '../../data/run/records.ts';
import { stepsOf, type TaskResult } from '../../data/run/results.ts';
import { html, Markup, type Content } from '../../util/markup.ts';
import { oneLine } from '../../util/names.ts';
import { packagePath } from '../../util/paths.ts';
import { dotted, plural } from '../format.ts';
import { attemptFacts, NOT_FINISHED, verdictFacts, type Fact } from '../summary/facts.ts';
import { episodeKey, type ResultRow } from '../summary/resultRow.ts';
import { givenFacts } from './sections.ts';
import { addressInReport } from './stored.ts';

/** Puts an attachment among the results, and gives its name there. A file that is absent gets none. */
export interface Attach {
  file(file: string): string | undefined;
  text(text: string): string;
}

/** Longer texts are whole in the steps below. */
const LONGEST_TEXT = 600;
const SEARCHES_SHOWN = 3;
const RECORDS_SHOWN = 3;

const NO_FOOTAGE =
  "The footage is not in this folder, so the clue's clip and frames and the pictures of any looks are left out.";

let styles: Markup | undefined;

function panel(title: string, content: Content): Markup {
  return html`<section>
    <h4>${title}</h4>
    ${content}
  </section>`;
}

function factList(facts: Fact[]): Markup[] {
  return givenFacts(facts).map(({ name, value }) => html`<p><b>${name}:</b> ${oneLine(value, LONGEST_TEXT)}</p>`);
}

/** The middle frame is large, and any other takes its place while the pointer or the focus is on it. */
function cluePanel({ run, task, episode }: TaskResult, attach: Attach): Content {
  const frames = (readEvidence(run, task)?.frames ?? []).flatMap(({ seconds, path }) => {
    const source = attach.file(path);
    return source ? { address: addressInReport(source), alt: `The video at ${inSeconds(seconds)}` } : [];
  });
  const middle = frames[Math.floor(frames.length / 2)];
  if (!middle) return task.video && episode && panel('The clue', html`<p>${NO_FOOTAGE}</p>`);
  const strip = frames.map(
    ({ address, alt }) =>
      html`<span tabindex="0"
        ><img src="${address}" alt="${alt}" /><img class="large" src="${address}" alt=""
      /></span>`,
  );
  const spans = task.video?.clues.map(formatSpan).join(', ') || 'the whole video';
  return panel(
    `The clue, ${spans}`,
    html`<div class="clue">
      <img class="large" src="${middle.address}" alt="${middle.alt}" />
      <div class="strip">${strip}</div>
    </div>`,
  );
}

function historyPanel({ task, episode }: TaskResult): Content {
  if (!episode || !(task.persona || task.history || episode.retrievals?.length)) return false;
  const searches = episode.retrievals ?? [];
  const shown = searches.slice(0, SEARCHES_SHOWN).map(
    ({ query, records }) =>
      html`<p><b>${oneLine(query, 160)}</b> <small>${plural(records.length, 'record')}</small></p>
        ${records.slice(0, RECORDS_SHOWN).map((record) => html`<p><small>${oneLine(record, 160)}</small></p>`)}`,
  );
  const more = searches.length - shown.length;
  return panel('Searches of the history', [
    searches.length === 0 && html`<p>The agent made none.</p>`,
    shown,
    more > 0 && html`<p>And ${more} more, among the steps below.</p>`,
  ]);
}

function lastPagePanel(result: TaskResult, attach: Attach): Content {
  const step = stepsOf(result).findLast(({ screenshot }) => screenshot);
  const source = step && attach.file(result.attempt.screenshotPath(step) ?? '');
  if (!step || !source) return false;
  const address = oneLine(dotted([step.title, step.url]), LONGEST_TEXT);
  return panel(`The last screenshot, after step ${step.index}`, [
    html`<img class="large" src="${addressInReport(source)}" alt="The page after step ${step.index}" />`,
    html`<p class="address" title="${address}">${address}</p>`,
  ]);
}

function verdictPanel(verdict: Verdict): Markup {
  const { judge, outcome, keyPoints = [], reasoning, rawReply } = verdict;
  const points = keyPoints
    .toSorted((a, b) => Number(a.met) - Number(b.met))
    .map(({ text, met, reason }) =>
      met ? html`<p class="met">✓ ${text}</p>` : html`<p class="problem"><b>✗ ${text}</b><br />${reason}</p>`,
    );
  const name = isGoalCheck(judge) ? 'Goal check' : `${judge.isCheck ? 'Your check' : 'Judge'} ${judgeLabel(judge)}`;
  const facts = factList([['Reasoning', reasoning], ...verdictFacts(verdict), ['Its last reply', rawReply]]);
  return panel(`${name}: ${outcome}`, [points, facts]);
}

function endFacts(result: TaskResult, { labels, testError }: ResultRow): Fact[] {
  const others = result.verdicts.filter((verdict) => verdict !== result.verdict);
  const opinions = labels.map(({ annotator, success }) => `${annotator} ${success ? 'passed' : 'failed'}`);
  return [
    ...attemptFacts(result, testError),
    ['Saw the clue', result.episode?.sawClue === false && 'no, none of its frames was in the clue span'],
    ['Other verdicts', others.map(({ judge, outcome }) => `${judgeLabel(judge)} ${outcome}`).join(', ')],
    ['Human labels', opinions.join(', ')],
  ];
}

/** What a task that has no verdict needs, or the wall that a blocked one met. */
export function obstacleOf({ outcome, episode, error, verdict }: TaskResult): string | undefined {
  const block = outcome === 'blocked' && episode?.block;
  if (block) return `Blocked (${block.kind}) at ${block.url}: ${block.evidence}`;
  if (outcome === 'error') return error?.owner ? `[${error.owner}] ${error.message}` : error?.message;
  if (outcome === 'unjudged' && !verdict) return 'The scoring judge has not judged this episode. Run `ego2web judge`.';
  if (outcome !== 'missing') return undefined;
  return error ? `${NOT_FINISHED}\n${error.message}` : NOT_FINISHED;
}

/** `name` is the page's title, and `note` is the description that the spec gave its test. */
export function descriptionHtml(
  result: TaskResult,
  row: ResultRow,
  attach: Attach,
  name: string,
  note?: string,
): string {
  const { task, episode, verdict } = result;
  styles ??= new Markup(fs.readFileSync(packagePath('reporters/allure/description.css'), 'utf8').replace(/\s+/g, ' '));
  const problem = obstacleOf(result);
  const pictures = [cluePanel(result, attach), lastPagePanel(result, attach)];
  const history = historyPanel(result);
  const meant = task.persona?.explicitInstruction;
  // Allure drops a style sheet that comes before the first element.
  return String(
    html`<div class="task">
      <style>
        ${styles}
      </style>
      ${!name.includes(task.instruction) && html`<p class="instruction">${task.instruction}</p>`}
      ${factList([
        ['User', task.persona?.user],
        ['Meant', meant !== task.instruction && meant],
      ])}
      ${problem && html`<p class="problem">${oneLine(problem, LONGEST_TEXT)}</p>`}
      <div class="columns">${pictures[0] || history}${pictures[1]}</div>
      ${factList([
        ['Answer', episode && (episode.answer ?? `none (${episode.ending})`)],
        ['It ended with', episode?.endingDetail],
      ])}
      ${verdict && verdictPanel(verdict)}${factList(endFacts(result, row))}${pictures[0] && history}
      <p><a href="run/report.html#episode-${episodeKey(row)}">Open this episode with its transcript</a></p>
      ${note && html`<p>${note}</p>`}
    </div>`,
  );
}
