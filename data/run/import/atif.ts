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

/** A step without recorded calls gets no count of 0, because the agent may have made calls that we did not see. */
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

/** What one trajectory is made from. `pictures` gathers the files that it names. */
interface Source {
  result: TaskResult;
  episode: Episode;
  transcript: Transcript;
  pictures: ExportedFiles['pictures'];
}

function image({ pictures }: Source, file: string): AtifContent {
  const [name, extension] = [`images/${path.basename(file)}`, path.extname(file).slice(1)];
  pictures.set(name, file);
  const type = ['png', 'webp', 'gif'].includes(extension) ? extension : 'jpeg';
  return { type: 'image', source: { media_type: `image/${type}`, path: name } };
}

function toolUse(id: string, name: string, input: object, content: AtifContent[]): Record<string, unknown> {
  return {
    tool_calls: [{ tool_call_id: id, function_name: name, arguments: input }],
    observation: { results: [{ source_call_id: id, content }] },
  };
}

function contentOf(source: Source, piece: Piece): AtifContent {
  if ('text' in piece) return text(piece.text);
  const file = piece.type === 'picture' && pathOf(source.result.run, source.transcript, piece);
  return file && fs.existsSync(file) ? image(source, file) : text(`[${piece.type} ${piece.hash}]`);
}

/** The system prompt and the first message as they were sent, or the instruction if no call was kept. */
function openingSteps(source: Source, first: Call | undefined): AtifStep[] {
  const { instruction, startedAt } = source.episode;
  const [system, user] = ['system', 'user'].map((role) => first?.messages.find((each) => each.role === role)?.pieces);
  // A call that comes before the browsing, or an agent's own first call, may be about something else.
  const isTask = user && wordsOf(user).includes(instruction);
  const task = isTask ? user.map((piece) => contentOf(source, piece)) : instruction;
  return [
    ...(system && isTask ? [{ source: 'system', message: wordsOf(system) } as const] : []),
    { source: 'user', timestamp: startedAt, message: task },
  ];
}

function browserStep(source: Source, step: Step): AtifStep {
  const { index, action, thought, error, notices, url, title, readText, screenText } = step;
  const screenshot = source.result.attempt.screenshotPath(step);
  const report = [error && `Failed: ${error}`, ...notices, `Now at ${url}`, title, readText ?? screenText];
  const content = [text(report.filter(Boolean).join('\n')), ...(screenshot ? [image(source, screenshot)] : [])];
  // The harness opens the start page, and not the agent.
  if (index === 0) return { source: 'system', message: action, observation: { results: [{ content }] } };
  const calls = callsBefore(source.transcript, index);
  return {
    source: 'agent',
    message: wordsOf(calls.at(-1)?.reply ?? []),
    reasoning_content: thought,
    ...modelFields(calls),
    ...toolUse(`step-${index}`, 'browser', { action }, content),
    extra: { step: index, url },
  };
}

function lookStep(source: Source, look: Look, number: number): AtifStep {
  const { tool, thought, pictures } = look;
  const input = (tool === 'watch' ? watchSchema : zoomSchema).parse(look);
  const files = pictures.map(({ file }) => picturePath(source.result.attempt, file));
  // A copy of a run without its footage has none of them.
  const images = files.filter((file) => fs.existsSync(file)).map((file) => image(source, file));
  const use = toolUse(`look-${number}`, tool, input, [text(describeLook(look)), ...images]);
  return { source: 'agent', message: '', reasoning_content: thought, ...use };
}

export function toAtif(result: TaskResult, episode: Episode, { setup }: PlannedProject): ExportedFiles {
  const {
    id,
    project,
    task,
    repeat,
    steps,
    looks = [],
    answer,
    ending,
    endingDetail,
    durationMs,
    retrievals,
  } = episode;
  const { outcome, verdicts } = result;
  const source: Source = { result, episode, transcript: readTranscript(result.attempt.dir), pictures: new Map() };
  const calls = source.transcript.calls.filter(({ purpose }) => purpose === 'agent');
  const lastCalls = callsBefore(source.transcript, (steps.at(-1)?.index ?? 0) + 1);
  const looksAfter = ({ index }: Step): AtifStep[] =>
    looks.flatMap((look, at) => (look.afterStep === index ? lookStep(source, look, at + 1) : []));
  const all: AtifStep[] = [
    ...openingSteps(source, calls[0]),
    ...steps.flatMap((step) => [browserStep(source, step), ...looksAfter(step)]),
    { source: 'agent', message: answer ?? '', ...modelFields(lastCalls), extra: { ending } },
  ];
  const totals = Object.entries(metricsOf(calls)).map(([name, figure]) => [`total_${name}`, figure]);
  const document = {
    schema_version: 'ATIF-v1.8',
    session_id: id,
    trajectory_id: id,
    agent: {
      name: setup.agent,
      version: setup.details['agent version'] ?? 'unknown',
      model_name: episode.reportedModels[0] ?? setup.model,
      extra: { project, setup },
    },
    steps: all.map((step, at) => ({ step_id: at + 1, ...step })),
    notes: NOTES,
    final_metrics: { ...Object.fromEntries(totals), total_steps: all.length },
    extra: { task, repeat, outcome, ending, endingDetail, durationMs, retrievals, verdicts },
  };
  return { name: 'trajectory.json', document, pictures: source.pictures };
}
