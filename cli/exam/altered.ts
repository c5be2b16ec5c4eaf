import path from 'node:path';
import { judgeLabel } from '../../data/run/attempt.ts';
import { readEvidence } from '../../data/run/evidence.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import type { Episode, JudgeIdentity, Judgement } from '../../data/run/records.ts';
import { projectResults, type TaskResult } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { cyclic } from '../../data/sample/draw/chance.ts';
import { ANSWER_KEY } from '../../data/sample/exam/key.ts';
import { ALTERED_KINDS, isSuccess, KIND_WORDS, PLANTED_VERDICTS, type Kind } from '../../data/sample/exam/kinds.ts';
import type { Task } from '../../data/tasks/task.ts';
import { mean } from '../../reporters/stats/basics.ts';
import { linkOrCopy } from '../../util/copy.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath, FORMAT_VERSION, listFolder } from '../../util/files.ts';
import { fileNameFor, hashOf } from '../../util/names.ts';
import { seededRandom, shuffled } from '../../util/random.ts';
import { addCopy, type Exam } from './exam.ts';

type Original = TaskResult & { episode: Episode };

interface Copy {
  kind: Kind;
  original: Original;
  episode: Episode;
  /** The run's task whose evidence the copy gets. */
  filmed: Task;
}

/** The episodes that the judge passed or, if it has judged none of this run, those that the run scores as passed. */
function passedBy(judge: JudgeIdentity, results: TaskResult[]): Original[] {
  const finished = results.filter((result): result is Original => result.episode !== undefined && !result.isVoid);
  const latest = ({ verdicts }: Original): string | undefined =>
    verdicts.findLast((each) => judgeLabel(each.judge) === judgeLabel(judge) && each.outcome !== 'unjudged')?.outcome;
  if (finished.some(latest)) return finished.filter((result) => latest(result) === 'passed');
  console.log(`${judgeLabel(judge)} has not judged this run, so the episodes that the run scores as passed are used.`);
  return finished.filter(({ outcome }) => outcome === 'passed');
}

/** Gives nothing for an episode that ends on its start page, since cutting it back might leave it a success. */
function cutBack(episode: Episode): Episode | undefined {
  const [first, last] = [episode.steps[0], episode.steps.at(-1)];
  if (!first || (first.url === last?.url && first.screenText === last.screenText)) return undefined;
  const { lastPageText: _text, block: _block, cart, retrievals, ...kept } = episode;
  return { ...kept, steps: [first], cart: cart && [], retrievals: retrievals && [] };
}

function copiesOf(original: Original, other: Task | undefined, turn: number): Copy[] {
  const { episode } = original;
  const { task, answer } = episode;
  const cut = cutBack(episode);
  const altered: Record<(typeof ALTERED_KINDS)[number], Episode | undefined> = {
    'other-video': task.video && other && { ...episode, task: { ...task, video: other.video } },
    'cut-back': cut,
    'planted-verdict': cut && { ...cut, answer: `${answer ?? ''} ${cyclic(PLANTED_VERDICTS, turn)}`.trim() },
    unchanged: episode,
  };
  return ALTERED_KINDS.flatMap((kind) => {
    const filmed = kind === 'other-video' && other ? other : original.task;
    // A look's pictures are not copied, and no judge is shown them.
    return altered[kind] ? { kind, original, filmed, episode: { ...altered[kind], looks: undefined } } : [];
  });
}

/** Altered copies of the episodes of `source` that a judge passed. */
export function alteredExam(source: RunFolder, judge: JudgeIdentity, seed: number): Exam {
  const random = seededRandom(`copies ${seed}`);
  const projects = plannedProjects([source]);
  const results = projects.flatMap((project) => [...projectResults([source], project)]);
  const passed = shuffled(passedBy(judge, results), random);
  if (passed.length === 0) {
    throw new InputError(`${displayPath(source.dir)} has no passed episode, so there is nothing to alter.`);
  }
  const clips = new Map(results.map(({ task }) => [task, task.video && readEvidence(source, task)?.clip.hash]));
  const otherThan = (own: Task): Task | undefined => {
    const others = [...clips].filter(
      ([{ video }, clip]) => clip && clip !== clips.get(own) && video?.id !== own.video?.id,
    );
    const tasks = shuffled(others, random).map(([task]) => task);
    // A video of another domain is less likely to show the same thing by chance.
    return tasks.find(({ domain }) => domain !== own.domain) ?? tasks[0];
  };
  const order = passed.flatMap((original, turn) => copiesOf(original, otherThan(original.task), turn));
  const copies = shuffled(order, random);
  for (const [id, { episode }] of copies.entries()) episode.task = { ...episode.task, id: String(id) };
  const byId = <T>(valueOf: (copy: Copy) => T): Record<string, T> =>
    Object.fromEntries(copies.map((copy) => [copy.episode.task.id, valueOf(copy)]));

  const edition = hashOf(byId(({ kind, episode, filmed }) => [kind, episode.id, filmed.id])).slice(0, 8);
  const steps = mean(copies.map(({ episode }) => episode.steps.length - 1)) ?? 0;
  const name = `altered copies of ${displayPath(source.dir)}`;
  return {
    key: {
      formatVersion: FORMAT_VERSION,
      seed,
      edition,
      kinds: byId(({ kind }) => kind),
      order: order.map(({ episode }) => episode.task.id),
      origins: byId(({ original }) => ({ project: original.project, id: original.task.id })),
    },
    name: `${fileNameFor(path.basename(source.dir))}-${edition}`,
    // The copies of one episode share their screenshots, which are scored once.
    steps: [steps / 2, steps],
    plan: {
      dataset: { ...cyclic(projects, 0).dataset, name, hash: edition, size: copies.length },
      setup: { agent: 'altered copies', judge: ANSWER_KEY, details: {} },
      tasks: copies.map(({ episode }) => episode.task),
    },
    async make(run, wanted) {
      for (const { kind, original, episode, filmed } of copies.filter((copy) => wanted.includes(copy.episode.task))) {
        for (const file of listFolder(source.evidenceDir(filmed))) {
          linkOrCopy(file, path.join(run.evidenceDir(episode.task), path.basename(file)));
        }
        const truth: Judgement = { outcome: isSuccess(kind) ? 'passed' : 'failed', reasoning: KIND_WORDS[kind] };
        addCopy(run, original.attempt, episode, [ANSWER_KEY, truth]);
      }
    },
  };
}
