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
import { clock, decimal, dotted, plural } from '../format.ts';
import { restartFacts } from '../summary/tries.ts';
import { judgesOf } from '../summary/judges.ts';
import { episodeKey, isSameJudge, type ResultRow } from '../summary/resultRow.ts';
import { attemptCostTable, isFree } from '../tables/costTables.ts';
import type { PartFiles } from '../reportCache.ts';
import { TranscriptView } from './transcript/view.ts';
import { addressOf, card, facts, noteList, pill, prose, tableCard } from './components.ts';
import { pageExcerpts } from '../../data/run/pageText/excerpts.ts';

/** A longer excerpt of a page starts folded. */
const OPEN_EXCERPT = 600;

function picture(address: string, description: string): Markup {
  return html`<a href="${address}" target="_blank"><img src="${address}" alt="${description}" loading="lazy" /></a>`;
}

function fold(summary: Content, body: Content, isOpen = false): Markup {
  const contents = html`<summary>${summary}</summary>
    ${body}`;
  return isOpen ? html`<details open>${contents}</details>` : html`<details>${contents}</details>`;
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

function answerCard({ task, episode, error, outcome, restarts }: TaskResult, { testError }: ResultRow): Markup {
  const { block, ending, endingDetail } = episode ?? {};
  return card(episode ? 'Answer' : 'No episode', [
    episode && prose(episode.answer ?? 'The agent gave no answer.'),
    outcome === 'missing' && prose('This task has not finished. Resume the run, or add its shard to the merge.'),
    error && html`<div class="problem">${prose(error.message)}</div>`,
    facts([
      ['Ending', [ending, endingDetail].filter(Boolean).join(': ')],
      ['Saw the clue', episode?.sawClue !== undefined && (episode.sawClue ? 'yes' : 'no')],
      ['Wall', block && `${block.kind} at ${block.url}: ${block.evidence}`],
      ['Rewritten as', episode?.instruction !== task.instruction && episode?.instruction],
      ['Meant', task.persona?.explicitInstruction],
      ['Its test failed', testError],
      ...restartFacts(restarts),
    ]),
  ]);
}

const scoreFacts = (scores: Record<string, number> = {}): [string, Content][] =>
  Object.entries(scores).map(([name, score]) => [name, decimal(score, 2)]);

function verdictCard(verdict: Verdict, result: TaskResult): Markup {
  const isScoring = verdict === result.verdict;
  const named = judgesOf(result.verdicts).find(({ judge }) => isSameJudge(judge, verdict.judge));
  const { judge, outcome, reasoning, keyPoints = [], failureType, scores, rawReply, screenshots = [] } = verdict;
  const seen = screenshots.map(
    ({ step, score, summary, kept }) => `Step ${step}, ${score} of 5, ${kept ? 'kept' : 'dropped'}: ${summary}`,
  );
  return card(isGoalCheck(judge) ? 'Goal check' : `${judge.isCheck ? 'Your check' : 'Judge'}: ${named?.label}`, [
    html`<div class="counts">
      ${pill(outcome)}<small>${isScoring ? 'decides the outcome' : 'stands beside the outcome'}</small>
    </div>`,
    prose(reasoning),
    pointList(
      keyPoints.map(({ text, met, reason }) => [met, met ? 'met' : 'not met', html`${text}<small>${reason}</small>`]),
    ),
    facts([
      ['First faulty step', verdict.firstFaultyStep?.toString()],
      ['No longer possible?', verdict.impossible],
      ['Failure type', failureType && `${failureType} (model-labelled)`],
      ...scoreFacts(scores),
    ]),
    rawReply !== undefined && fold('The unreadable reply', prose(rawReply)),
    seen.length > 0 && fold('How it rated the screenshots', noteList(seen)),
  ]);
}

function labelsCard(labels: Label[]): Content {
  const list = pointList(
    labels.map(({ annotator, success, note, scores }) => [
      success,
      success ? 'success' : 'failure',
      [annotator, note && prose(note), facts(scoreFacts(scores))],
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

function stepItem(result: TaskResult, step: Step, transcript: TranscriptView): Markup {
  const screenshot = result.attempt.screenshotPath(step);
  const words = [
    html`<strong>${step.action}</strong><small>${dotted([step.title, step.url])}</small>`,
    step.thought && html`<blockquote title="The agent's own words">${prose(step.thought)}</blockquote>`,
    step.error && html`<div class="problem">${prose(step.error)}</div>`,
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
    look.thought && html`<blockquote title="The agent's own words">${prose(look.thought)}</blockquote>`,
    stored.length < look.pictures.length && NO_FOOTAGE,
  ];
  return html`<li class="look">
    <span class="index" aria-hidden="true">▸</span>
    <div>
      ${words}
      <div class="${look.tool}">${pictures}</div>
    </div>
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
    !isFree(cost) && tableCard(attemptCostTable(cost)),
  ];
  return html`${heading(row, exam)}
    <div class="columns">
      <div class="stack">${findings}</div>
      ${stepsCard(result, transcript)}
    </div>`;
}

/**
 * Writes an episode's files in `report/`. They are scripts, because a page opened from disk may load scripts but may
 * not fetch. The page listens for their events.
 */
export function writeEpisodeScripts(
  files: PartFiles,
  out: RunFolder,
  result: TaskResult,
  row: ResultRow,
  exam?: ExamKey,
): void {
  const key = episodeKey(row);
  const transcript = new TranscriptView(result, out, key, files);
  const detail = JSON.stringify({ key, view: String(episodeView(result, row, transcript, exam)) });
  files.write(out.path('report', `${key}.js`), `dispatchEvent(new CustomEvent('episode', { detail: ${detail} }));\n`);
  const calls = transcript.script();
  if (calls) files.write(out.path('report', `${key}-transcript.js`), calls);
}
