// The rows of a task's page. Allure and Playwright's own report and trace all show these.
import { pageExcerpts } from '../../data/run/pageText/excerpts.ts';
import { judgeLabel, type Attempt } from '../../data/run/attempt.ts';
import { readEvidence } from '../../data/run/evidence.ts';
import { describeLook, inSeconds, picturePath, type Look } from '../../data/run/looks.ts';
import type { Episode, Retrieval, Step, Verdict } from '../../data/run/records.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import type { Timing } from '../../data/run/timing.ts';
import type { Task } from '../../data/tasks/task.ts';
import { screenshotRatings, verdictFacts, type Fact } from '../summary/facts.ts';

export interface Section {
  title: string;
  /** Absent if all went well. Only a judge's finding is `failed`. */
  status?: 'failed' | 'broken';
  /** Why it has that status. */
  problem?: string;
  timing?: Timing;
  facts?: Fact[];
  /** Their names are unique within a task. */
  files?: { name: string; path: string }[];
  texts?: { name: string; text: string }[];
  sections?: Section[];
}

export const CONTENT_TYPES: Record<string, string> = { '.jpg': 'image/jpeg', '.png': 'image/png', '.mp4': 'video/mp4' };

export const LONGEST_TITLE = 160;

export function timesOf(timing: Timing | undefined): { start?: number; stop?: number } {
  const start = Date.parse(timing?.startedAt ?? '');
  return timing && !Number.isNaN(start) ? { start, stop: start + Math.round(timing.durationMs) } : {};
}

export const givenFacts = (facts: Fact[] = []): { name: string; value: string }[] =>
  facts.flatMap(([name, value]) => (value ? { name, value } : []));

export function evidenceSections(run: RunFolder, task: Task): Section[] {
  const evidence = readEvidence(run, task);
  if (!evidence) return [];
  const frames = evidence.frames.map(({ seconds, path }, index) => ({
    name: `Frame ${index + 1}, at ${seconds.toFixed(1)} s`,
    path,
  }));
  const files = [{ name: 'Evidence clip', path: evidence.clip.path }, ...frames];
  return [{ title: 'Evidence: the clue span, as the judge gets it', files }];
}

function stepSection(attempt: Attempt, step: Step, isFirstFault: boolean): Section {
  const { index, action, error, thought, notices, title, url, timing } = step;
  const screenshot = attempt.screenshotPath(step);
  return {
    title: `Step ${index}: ${action}${error ? ' (failed)' : ''}`,
    status: isFirstFault ? 'failed' : error ? 'broken' : undefined,
    problem: [isFirstFault && 'The judge found the first mistake here.', error].filter(Boolean).join('\n'),
    timing,
    facts: [
      ['Agent', thought],
      ['Notices', notices.join('\n')],
      ['Now at', [title, url].filter(Boolean).join(' · ')],
    ],
    files: screenshot ? [{ name: `Screenshot ${index}`, path: screenshot }] : [],
  };
}

function lookSection(attempt: Attempt, look: Look, number: number): Section {
  return {
    title: `Look ${number}: ${describeLook(look)}`,
    timing: look.timing,
    facts: [['Agent', look.thought]],
    files: look.pictures.map(({ seconds, file }, index) => ({
      name: `Look ${number}.${index + 1}, at ${inSeconds(seconds)}`,
      path: picturePath(attempt, file),
    })),
  };
}

function searchSection({ afterStep, query, method, records }: Retrieval): Section {
  return {
    title: `History search after step ${afterStep}: ${query}`,
    facts: [['Method', method]],
    texts: [{ name: 'Records', text: records.join('\n') || 'No record was found.' }],
  };
}

/** What the agent did, in order. An attempt that never finished has only its steps. */
export function actionSections(
  attempt: Attempt,
  { steps, looks = [], retrievals = [] }: Pick<Episode, 'steps' | 'looks' | 'retrievals'>,
  firstFaultyStep?: number,
): Section[] {
  const placed = [
    ...steps.map((step) => ({ at: step.index, section: stepSection(attempt, step, step.index === firstFaultyStep) })),
    ...retrievals.map((retrieval) => ({ at: retrieval.afterStep, section: searchSection(retrieval) })),
    ...looks.map((look, index) => ({ at: look.afterStep, section: lookSection(attempt, look, index + 1) })),
  ];
  return placed.sort((a, b) => a.at - b.at).map(({ section }) => section);
}

/** The answer took the time between the last step or look and the end of the episode. */
function answerTiming({ steps, looks = [], startedAt, durationMs }: Episode): Timing | undefined {
  const ends = [...steps, ...looks].flatMap(({ timing }) =>
    timing ? Date.parse(timing.startedAt) + timing.durationMs : [],
  );
  if (ends.length === 0) return undefined;
  const start = Math.max(...ends);
  const rest = Date.parse(startedAt) + durationMs - start;
  return rest >= 0 ? { startedAt: new Date(start).toISOString(), durationMs: rest } : undefined;
}

export function endingSections(episode: Episode): Section[] {
  const { answer, ending, endingDetail } = episode;
  const answered: Section = {
    title: answer === null ? `No answer (${ending})` : `Answer: ${answer}`,
    timing: answerTiming(episode),
    facts: [
      ['Answer', answer ?? undefined],
      ['It ended with', endingDetail],
    ],
  };
  const text = pageExcerpts(episode)
    .map((excerpt) => `${excerpt.title}\n${excerpt.text}`)
    .join('\n\n');
  if (!text) return [answered];
  return [answered, { title: 'What the pages said, as the judge gets it', texts: [{ name: 'Page text', text }] }];
}

export function verdictSection(verdict: Verdict): Section {
  const { judge, outcome, reasoning, keyPoints = [], rawReply } = verdict;
  const ratings = screenshotRatings(verdict);
  return {
    title: `Verdict of ${judge.isCheck ? 'your check ' : ''}${judgeLabel(judge)}: ${outcome}`,
    status: ({ passed: undefined, failed: 'failed', unjudged: 'broken' } as const)[outcome],
    facts: [['Reasoning', reasoning], ...verdictFacts(verdict), ['Its last reply', rawReply]],
    sections: keyPoints.map(({ text, met, reason }) =>
      met ? { title: text, facts: [['Why', reason]] } : { title: text, status: 'failed', problem: reason },
    ),
    texts: ratings.length > 0 ? [{ name: 'Screenshot scores', text: ratings.join('\n') }] : [],
  };
}
