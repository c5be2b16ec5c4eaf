import fs from 'node:fs';
import { formatSpan } from '../../data/tasks/dataset/clues.ts';
import type { Label } from '../../data/run/labels/store.ts';
import { html, type Content, type Markup } from '../../util/markup.ts';
import type { ExamKey } from '../../data/sample/exam/key.ts';
import { examCard, examPill } from './exam.ts';
import { isGoalCheck } from '../../data/run/attempt.ts';
import { readEvidence } from '../../data/run/evidence.ts';
import { describeLook, inSeconds, picturePath, type Look } from '../../data/run/looks.ts';
import type { Retrieval, Step, Verdict } from '../../data/run/records.ts';
import { looksOf, stepsOf, type TaskResult } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { totalCost } from '../summary/cost.ts';
import { clock, dotted, plural } from '../format.ts';
import { attemptFacts, NOT_FINISHED, scoresInWords, screenshotRatings, verdictFacts } from '../summary/facts.ts';
import { judgesOf } from '../summary/judges.ts';
import { episodeKey, isSameJudge, type ResultRow } from '../summary/resultRow.ts';
import { attemptCostTable, isFree } from '../tables/costTables.ts';
import type { PartFiles } from '../reportCache.ts';
import { TranscriptView } from './transcript/view.ts';
import { addressOf, card, facts, noteList, pill, problem, prose, tableCards } from './components.ts';
import { pageExcerpts } from '../../data/run/pageText/excerpts.ts';

/** A longer excerpt of a page starts folded. */
const OPEN_EXCERPT = 600;

function picture(address: string, description: string): Markup {
  return html`<a href="${address}" target="_blank"><img src="${address}" alt="${description}" loading="lazy" /></a>`;
}

function fold(summary: Content, body: Content, isOpen = false): Markup {
  return html`<details ${isOpen && 'open'}>
    <summary>${summary}</summary>
    ${body}
  </details>`;
}

/** Each point stands beside a pill that says whether it is good. */
function pointList(points: [isGood: boolean, word: string, point: Content][]): Content {
  const items = points.map(
    ([isGood, word, point]) =>
      html`<li>
        ${pill(isGood ? 'passed' : 'failed', word)}
        <div>${point}</div>
      </li>`,
  );
  return (
    items.length > 0 &&
    html`<ul class="points">
      ${items}
    </ul>`
  );
}

const NO_FOOTAGE = html`<small>The footage is not in this folder.</small>`;

function evidenceCard(result: TaskResult): Content {
  const evidence = readEvidence(result.run, result.task);
  const spans = result.task.video?.clues.map(formatSpan).join(', ');
  const title = spans ? `Video evidence, ${spans}` : 'Video evidence';
  if (!evidence) return result.task.video && result.episode && card(title, NO_FOOTAGE);
  const frames = evidence.frames.map((frame) =>
    picture(addressOf(result, frame.path), `Frame at ${clock(frame.seconds)}`),
  );
  return card(title, [
    html`<video src="${addressOf(result, evidence.clip.path)}" controls muted preload="metadata"></video>`,
    html`<div class="frames">${frames}</div>`,
  ]);
}

function answerCard(result: TaskResult, { testError }: ResultRow): Markup {
  const { task, episode, error, outcome } = result;
  const { block, ending, endingDetail, sawClue } = episode ?? {};
  return card(episode ? 'Answer' : 'No episode', [
    episode && prose(episode.answer ?? 'The agent gave no answer.'),
    outcome === 'missing' && prose(NOT_FINISHED),
    error && problem(error.message),
    facts([
      ['Ending', [ending, endingDetail].filter(Boolean).join(': ')],
      ['Saw the clue', sawClue !== undefined && (sawClue ? 'yes' : 'no')],
      ['Wall', block && `${block.kind} at ${block.url}: ${block.evidence}`],
      ['Meant', task.persona?.explicitInstruction],
      ...attemptFacts(result, testError),
    ]),
  ]);
}

function verdictCard(verdict: Verdict, result: TaskResult): Markup {
  const role = verdict === result.verdict ? 'decides the outcome' : 'stands beside the outcome';
  const named = judgesOf(result.verdicts).find(({ judge }) => isSameJudge(judge, verdict.judge));
  const { judge, outcome, reasoning, keyPoints = [], rawReply } = verdict;
  const ratings = screenshotRatings(verdict);
  return card(isGoalCheck(judge) ? 'Goal check' : `${judge.isCheck ? 'Your check' : 'Judge'}: ${named?.label}`, [
    html`<div class="counts">${pill(outcome)}<small>${role}</small></div>`,
    prose(reasoning),
    pointList(
      keyPoints.map(({ text, met, reason }) => [met, met ? 'met' : 'not met', html`${text}<small>${reason}</small>`]),
    ),
    facts(verdictFacts(verdict)),
    rawReply !== undefined && fold('The unreadable reply', prose(rawReply)),
    ratings.length > 0 && fold('How it rated the screenshots', noteList(ratings)),
  ]);
}

function labelsCard(labels: Label[]): Content {
  const list = pointList(
    labels.map(({ annotator, success, note, scores }) => [
      success,
      success ? 'success' : 'failure',
      [annotator, note && prose(note), facts([['Scores', scoresInWords(scores)]])],
    ]),
  );
  return list && card('Human labels', list);
}

function retrievalsCard(retrievals: Retrieval[] = []): Content {
  const items = retrievals.map(({ afterStep, query, method, records }) => {
    const detail = `after step ${afterStep} · ${method} · ${plural(records.length, 'record')}`;
    return fold(html`${query}<small>${detail}</small>`, noteList(records));
  });
  return retrievals.length > 0 && card('Searches of the history', items);
}

function pageTextCard({ episode }: TaskResult): Content {
  const excerpts = episode ? pageExcerpts(episode) : [];
  const items = excerpts.map(({ title, text }) => fold(title, prose(text), text.length <= OPEN_EXCERPT));
  return items.length > 0 && card('What the pages said', items);
}

const thoughtOf = ({ thought }: Step | Look): Content =>
  thought && html`<blockquote title="The agent's own words">${prose(thought)}</blockquote>`;

function stepItem(result: TaskResult, step: Step, transcript: TranscriptView): Markup {
  const screenshot = result.attempt.screenshotPath(step);
  const words = [
    html`<strong>${step.action}</strong><small>${dotted([step.title, step.url])}</small>`,
    thoughtOf(step),
    step.error && problem(step.error),
    noteList(step.notices),
    transcript.beforeStep(step.index),
  ];
  const image = screenshot && picture(addressOf(result, screenshot), `The page after step ${step.index}`);
  return html`<li>
    <span class="index">${step.index}</span>
    <div>${words}${image}</div>
  </li>`;
}

function lookItem(result: TaskResult, look: Look): Markup {
  const stored = look.pictures.filter(({ file }) => fs.existsSync(picturePath(result.attempt, file)));
  const pictures = stored.map(({ seconds, file }) => {
    const address = addressOf(result, picturePath(result.attempt, file));
    return html`<figure>
      ${picture(address, `The video at ${inSeconds(seconds)}`)}<small>${inSeconds(seconds)}</small>
    </figure>`;
  });
  const words = [
    html`<strong>${describeLook(look)}</strong><small>A look at the video, which takes no step</small>`,
    thoughtOf(look),
    stored.length < look.pictures.length && NO_FOOTAGE,
    html`<div class="${look.tool}">${pictures}</div>`,
  ];
  return html`<li class="look">
    <span class="index" aria-hidden="true">▸</span>
    <div>${words}</div>
  </li>`;
}

function stepsCard(result: TaskResult, transcript: TranscriptView): Content {
  const steps = stepsOf(result);
  if (steps.length === 0) return false;
  const looks = looksOf(result);
  const looksAfter = ({ index }: Step): Markup[] =>
    looks.filter(({ afterStep }) => afterStep === index).map((look) => lookItem(result, look));
  const items = steps.map((step) => [stepItem(result, step, transcript), looksAfter(step)]);
  const list = html`<ol class="steps">
    ${items} ${transcript.afterStep(steps.at(-1)!.index)}
  </ol>`;
  return card('Steps', list);
}

function heading(row: ResultRow, exam?: ExamKey): Markup {
  const { project, task, repeat, outcome, steps, seconds } = row;
  const details = [
    `#${task.id}`,
    repeat > 0 && `repeat ${repeat + 1}`,
    project,
    task.domain,
    task.persona?.user,
    task.unverified && 'unverified task',
    steps !== undefined && plural(steps, 'step'),
    seconds !== undefined && clock(seconds),
  ];
  return html`<header>
    <div class="counts">${exam ? examPill(exam, row) : pill(outcome)}<small>${dotted(details)}</small></div>
    <h2>${task.instruction}</h2>
  </header>`;
}

function episodeView(result: TaskResult, row: ResultRow, transcript: TranscriptView, exam?: ExamKey): Markup {
  // In an exam the scoring verdict is the truth, which has its own card.
  const others = result.verdicts.filter((verdict) => verdict !== result.verdict);
  const verdicts = result.verdict && !exam ? [result.verdict, ...others] : others;
  const cost = totalCost([row.cost]);
  const searches = retrievalsCard(result.episode?.retrievals);
  const hasVideo = result.task.video !== undefined;
  const findings = [
    exam && examCard(exam, row, exam.origins ? undefined : result.verdict?.keyPoints?.[0]?.text),
    evidenceCard(result),
    // The clue and the retrieved records together say what the task means, so they stand together.
    hasVideo && searches,
    answerCard(result, row),
    verdicts.map((verdict) => verdictCard(verdict, result)),
    labelsCard(row.labels),
    transcript.card(),
    pageTextCard(result),
    !hasVideo && searches,
    !isFree(cost) && tableCards([attemptCostTable(cost)]),
  ];
  return html`${heading(row, exam)}
    <div class="columns">
      <div class="stack">${findings}</div>
      ${stepsCard(result, transcript)}
    </div>`;
}

/** Writes an episode's files in `report/`, as scripts that `loadScript` can read. */
export function writeEpisodeScripts(
  files: PartFiles,
  out: RunFolder,
  result: TaskResult,
  row: ResultRow,
  exam?: ExamKey,
): void {
  const key = episodeKey(row);
  const write = (name: string, event: string, content: object): void => {
    const detail = JSON.stringify({ key, ...content });
    files.write(out.path('report', name), `dispatchEvent(new CustomEvent('${event}', { detail: ${detail} }));\n`);
  };
  const transcript = new TranscriptView(result, out, key, files);
  write(`${key}.js`, 'episode', { view: String(episodeView(result, row, transcript, exam)) });
  const data = transcript.packedFolds();
  if (data) write(`${key}-transcript.js`, 'transcript', { data });
}
