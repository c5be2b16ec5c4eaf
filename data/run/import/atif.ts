// The Agent Trajectory Interchange Format, version 1.8: https://github.com/harbor-framework/atif
import fs from 'node:fs';
import path from 'node:path';
import { describeLook, picturePath, watchSchema, zoomSchema, type Look } from '../looks.ts';
import type { PlannedProject } from '../projects.ts';
import type { Episode, Step } from '../records.ts';
import type { TaskResult } from '../results.ts';
import type { Call, Piece } from '../transcript/format.ts';
import { callsBefore, pathOf, readTranscript, type Transcript } from '../transcript/read.ts';
import type { ExportedFiles } from './trajectory.ts';

const NOTES =
  'Each agent step is one step of the browser. Its tool call is the action as the harness recorded it, its message ' +
  "is the model's last reply before it, and its metrics add up the calls that led to it.";

type AtifContent = { type: 'text'; text: string } | { type: 'image'; source: { media_type: string; path: string } };
type AtifStep = { source: 'system' | 'user' | 'agent'; message: string | AtifContent[] } & Record<string, unknown>;

const text = (words: string): AtifContent => ({ type: 'text', text: words });
const wordsOf = (pieces: Piece[]): string =>
  pieces.flatMap((each) => (each.type === 'text' ? each.text : [])).join('\n');

/** Undefined unless every call has the figure, so that a part is never given as the whole. */
function total(calls: Call[], figure: (outcome: Required<Call>['outcome']) => number | undefined): number | undefined {
  const figures = calls.flatMap(({ outcome }) => (outcome ? [figure(outcome)] : []));
  const known = figures.filter((each) => each !== undefined);
  return known.length > 0 && known.length === figures.length ? known.reduce((a, b) => a + b) : undefined;
}

function metricsOf(calls: Call[]): Record<string, number | undefined> {
  const count = (name: 'inputTokens' | 'outputTokens' | 'cachedInputTokens'): number | undefined =>
    total(calls, ({ usage }) => usage && Math.round(usage[name]));
  return {
    prompt_tokens: count('inputTokens'),
    completion_tokens: count('outputTokens'),
    cached_tokens: count('cachedInputTokens'),
    cost_usd: total(calls, ({ usd }) => usd),
  };
}

/** Without calls nothing is said of them, because the agent may have made its own. */
function modelFields(calls: Call[]): Record<string, unknown> {
  const last = calls.at(-1);
  if (!last) return {};
  return {
    timestamp: calls[0]?.startedAt,
    model_name: last.outcome?.reportedModel ?? last.model,
    reasoning_effort: last.options.effort,
    llm_call_count: calls.length,
    metrics: metricsOf(calls),
  };
}

/** One episode as a trajectory. `pictures` gathers the files that it names. */
class AtifTrajectory {
  readonly pictures = new Map<string, string>();
  readonly #result: TaskResult;
  readonly #episode: Episode;
  readonly #transcript: Transcript;

  constructor(result: TaskResult, episode: Episode) {
    this.#result = result;
    this.#episode = episode;
    this.#transcript = readTranscript(result.attempt.dir);
  }

  document({ setup }: PlannedProject): object {
    const { id, project, task, repeat, steps, looks = [], reportedModels } = this.#episode;
    const { outcome, verdicts } = this.#result;
    const calls = this.#transcript.calls.filter(({ purpose }) => purpose === 'agent');
    const looksAfter = ({ index }: Step): AtifStep[] =>
      looks.flatMap((look, at) => (look.afterStep === index ? this.#look(look, at + 1) : []));
    const all = [
      ...this.#opening(calls[0]),
      ...steps.flatMap((step) => [this.#step(step), ...looksAfter(step)]),
      this.#ending(),
    ];
    const totals = Object.entries(metricsOf(calls)).map(([name, figure]) => [`total_${name}`, figure]);
    const { ending, endingDetail, durationMs, retrievals } = this.#episode;
    return {
      schema_version: 'ATIF-v1.8',
      session_id: id,
      trajectory_id: id,
      agent: {
        name: setup.agent,
        version: setup.details['agent version'] ?? 'unknown',
        model_name: reportedModels[0] ?? setup.model,
        extra: { project, setup },
      },
      steps: all.map((step, at) => ({ step_id: at + 1, ...step })),
      notes: NOTES,
      final_metrics: { ...Object.fromEntries(totals), total_steps: all.length },
      extra: { task, repeat, outcome, ending, endingDetail, durationMs, retrievals, verdicts },
    };
  }

  /** The system prompt and the first message as they were sent, or the instruction if no call was kept. */
  #opening(first: Call | undefined): AtifStep[] {
    const { instruction, startedAt } = this.#episode;
    const [system, user] = ['system', 'user'].map((role) => first?.messages.find((each) => each.role === role)?.pieces);
    // A call that comes before the browsing, or an agent's own first call, may be about something else.
    const isTask = user && wordsOf(user).includes(instruction);
    const task = isTask ? user.map((piece) => this.#sent(piece)) : instruction;
    return [
      ...(system && isTask ? [{ source: 'system', message: wordsOf(system) } as const] : []),
      { source: 'user', timestamp: startedAt, message: task },
    ];
  }

  #sent(piece: Piece): AtifContent {
    if ('text' in piece) return text(piece.text);
    const file = piece.type === 'picture' && pathOf(this.#result.run, this.#transcript, piece);
    return file && fs.existsSync(file) ? this.#image(file) : text(`[${piece.type} ${piece.hash}]`);
  }

  #step(step: Step): AtifStep {
    const { index, action, thought, error, notices, url, title, readText, screenText } = step;
    const screenshot = this.#result.attempt.screenshotPath(step);
    const report = [error && `Failed: ${error}`, ...notices, `Now at ${url}`, title, readText ?? screenText];
    const content = [text(report.filter(Boolean).join('\n')), ...(screenshot ? [this.#image(screenshot)] : [])];
    // The harness opens the start page, and not the agent.
    if (index === 0) return { source: 'system', message: action, observation: { results: [{ content }] } };
    const calls = callsBefore(this.#transcript, index);
    return {
      source: 'agent',
      message: wordsOf(calls.at(-1)?.reply ?? []),
      reasoning_content: thought,
      ...modelFields(calls),
      ...toolUse(`step-${index}`, 'browser', { action }, content),
      extra: { step: index, url },
    };
  }

  #look(look: Look, number: number): AtifStep {
    const { tool, thought, pictures } = look;
    const input = (tool === 'watch' ? watchSchema : zoomSchema).parse(look);
    const files = pictures.map(({ file }) => picturePath(this.#result.attempt, file));
    // A copy of a run without its footage has none of them.
    const images = files.filter((file) => fs.existsSync(file)).map((file) => this.#image(file));
    const content = [text(describeLook(look)), ...images];
    return {
      source: 'agent',
      message: '',
      reasoning_content: thought,
      ...toolUse(`look-${number}`, tool, input, content),
    };
  }

  #ending(): AtifStep {
    const { answer, ending, steps } = this.#episode;
    const calls = callsBefore(this.#transcript, (steps.at(-1)?.index ?? 0) + 1);
    return { source: 'agent', message: answer ?? '', ...modelFields(calls), extra: { ending } };
  }

  #image(file: string): AtifContent {
    const [name, extension] = [`images/${path.basename(file)}`, path.extname(file).slice(1)];
    this.pictures.set(name, file);
    const type = ['png', 'webp', 'gif'].includes(extension) ? extension : 'jpeg';
    return { type: 'image', source: { media_type: `image/${type}`, path: name } };
  }
}

function toolUse(id: string, name: string, input: object, content: AtifContent[]): Record<string, unknown> {
  return {
    tool_calls: [{ tool_call_id: id, function_name: name, arguments: input }],
    observation: { results: [{ source_call_id: id, content }] },
  };
}

export function toAtif(result: TaskResult, episode: Episode, planned: PlannedProject): ExportedFiles {
  const trajectory = new AtifTrajectory(result, episode);
  return { name: 'trajectory.json', document: trajectory.document(planned), pictures: trajectory.pictures };
}
