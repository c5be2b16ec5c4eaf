// Compiled and never run. Each object is built from the released fields alone, so a new required field fails here, and
// each is read field by field, so a lost one does too. A field with a fixed set of words is read as any string.
import type { Page, PlaywrightTestConfig, Project } from '@playwright/test';
import type { Reporter } from '@playwright/test/reporter';
import * as released from 'playwright-ego2web';
import type { Action, Agent, AgentContext, Ego2WebOptions, Episode, Judge, JudgeInput } from 'playwright-ego2web';
import type { Judgement, Model, ModelReply, ModelRequest, Observation } from 'playwright-ego2web';
import Ego2WebReporter from 'playwright-ego2web/reporter';
import { z } from 'zod';

declare const page: Page;
/** Compiles only if `value` has these fields, with these types, and no required one has become optional. */
export declare function reads<Fields>(): <Value extends Fields>(value: Value & Has<Value, Fields>) => void;
type Has<Value, Fields> = keyof Fields extends keyof Value ? unknown : never;
type Frame = { seconds: number; path: string };
type Usage = { inputTokens: number; cachedInputTokens: number; cacheWriteTokens: number; outputTokens: number };

const [signal, bytes] = [AbortSignal.abort(), Buffer.alloc(0)];
const usage = { inputTokens: 1, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 1 };

export const replies: ModelReply[] = [
  { text: '', stop: 'complete', usage, reportedModel: '' },
  { text: '', stop: 'truncated', usage, reportedModel: '', native: [{}] },
  { text: '', stop: 'refused', usage, reportedModel: '' },
];
export const requests: ModelRequest[] = [
  { messages: [{ role: 'user', parts: [released.image(bytes), released.untrusted('name', 'text')] }] },
  {
    system: released.UNTRUSTED_RULE,
    messages: [
      { role: 'assistant', parts: [{ type: 'text', text: '' }], cache: true, native: [{}] },
      { role: 'user', parts: [{ type: 'image', data: bytes, mimeType: '' }] },
      { role: 'user', parts: [{ type: 'video', path: '', mimeType: '', hash: '' }] },
    ],
    schema: z.object({}),
    tools: [{}],
    maxOutputTokens: 1,
    signal,
    onWait: (_milliseconds: number, _past?: boolean) => {},
    onCutOff() {},
  },
];
const model: Model = { id: '', generate: async () => replies[0]! };
export const videoModel: Model = {
  id: '',
  acceptsVideo: true,
  async generate(request) {
    reads<{ system?: string; schema?: z.ZodType; tools?: unknown[]; maxOutputTokens?: number }>()(request);
    reads<{ signal?: AbortSignal; onWait?: (ms: number, past?: boolean) => void; onCutOff?: () => void }>()(request);
    reads<{ role: 'user' | 'assistant'; cache?: boolean; native?: unknown[] }>()(request.messages[0]!);
    for (const part of request.messages[0]!.parts) {
      if (part.type === 'text') reads<{ text: string }>()(part);
      if (part.type === 'image') reads<{ data: Buffer; mimeType: string }>()(part);
      if (part.type === 'video') reads<{ path: string; mimeType: string; hash: string }>()(part);
    }
    const reply = await model.generate(request);
    reads<{ text: string; stop: string; usage: Usage; reportedModel: string; native?: unknown[] }>()(reply);
    return reply;
  },
};

const [target, point] = [{ ref: 'e1' }, { x: 0, y: 0 }];
export const actions: Action[] = [
  { type: 'navigate', url: '' },
  { type: 'back' },
  { type: 'forward' },
  { type: 'click' },
  { type: 'click', target, button: 'left', count: 2, modifiers: ['Shift'] },
  { type: 'click', target: point, button: 'middle' },
  { type: 'click', button: 'right' },
  { type: 'hover', target },
  { type: 'type', text: '' },
  { type: 'type', target, text: '', clear: true, submit: true },
  { type: 'select', target, option: '' },
  { type: 'scroll', dx: 0, dy: 0 },
  { type: 'scroll', target, dx: 0, dy: 0 },
  { type: 'press', keys: '' },
  { type: 'keyDown', key: '' },
  { type: 'keyUp', key: '' },
  { type: 'mouseDown', target: point },
  { type: 'mouseUp' },
  { type: 'drag', path: [point] },
  { type: 'wait', seconds: 1 },
  { type: 'read' },
  { type: 'read', find: '' },
  { type: 'switchTab', index: 0 },
];

const observation: Observation = {
  url: '',
  title: '',
  viewport: { width: 1, height: 1 },
  snapshot: '',
  elements: [{ ref: '', role: '', name: '' }],
  action: '',
  completed: 0,
  notices: [],
};
const context: AgentContext = {
  instruction: '',
  browser: {
    page,
    observe: async () => observation,
    act: async () => observation,
    record: async () => observation,
    cdpUrl: async () => '',
  },
  page,
  model,
  reportUsage() {},
  maxSteps: 1,
  maxSeconds: 1,
  signal,
};
export const contexts: AgentContext[] = [
  { ...context, history: { search: async (query: string) => [query] } },
  { ...context, video: { perception: 'video', path: '', parts: [] } },
  { ...context, video: { perception: 'keyframes', frames: [{ seconds: 0, path: '' }], parts: [] } },
  { ...context, video: { perception: 'captions', captions: '', parts: [] } },
  { ...context, video: { perception: 'none', parts: [] } },
];
export const agents: Agent[] = [
  released.agentOccam,
  released.browserUseAgent,
  released.claudeComputerUse,
  released.geminiComputerUse,
  released.gptComputerUse,
  released.seeActAgent,
  released.commandAgent({ name: '', command: ['node'] as const }),
  released.commandAgent({ name: '', command: ['node'], cwd: '.', silenceSeconds: 1 }),
  { name: '', async run() {} },
  { name: '', usesModel: false, needsCdp: true, async check() {}, run: (given) => agents[0]!.run({ ...given }) },
];

export async function readContext(given: AgentContext, agent: Agent) {
  reads<{ name: string; usesModel?: boolean; needsCdp?: boolean; check?: () => Promise<void> }>()(agent);
  reads<{ instruction: string; page: Page; maxSteps: number; maxSeconds: number; signal: AbortSignal }>()(given);
  reads<{ id: string; acceptsVideo?: boolean }>()(given.model);
  reads<{ perception: string; path?: string; frames?: Frame[]; captions?: string }>()(given.video!);
  reads<{ search(query: string): Promise<string[]> }>()(given.history!);
  reads<{ page: Page; cdpUrl(): Promise<string> }>()(given.browser);
  given.reportUsage('', usage);
  await given.model.generate({ messages: [{ role: 'user', parts: given.video!.parts }] });
  const { browser } = given;
  const looks = [browser.observe(), browser.act(actions), browser.act(actions[0]!, ''), browser.record('', '', '')];
  for (const seen of await Promise.all([...looks, browser.record('')])) {
    reads<{ url: string; title: string; screenshot?: Buffer; snapshot: string; action: string }>()(seen);
    reads<{ viewport: { width: number; height: number }; completed: number; notices: string[] }>()(seen);
    reads<{ result?: string; error?: string; block?: { kind: string; url: string; evidence: string } }>()(seen);
    reads<{ ref: string; role: string; name: string; url?: string }>()(seen.elements[0]!);
  }
  return (await agent.run(context)) satisfies string | void;
}

const episode: Episode = {
  formatVersion: 1,
  id: '',
  project: '',
  task: { id: '', instruction: '', domain: '', sites: [] },
  repeat: 0,
  instruction: '',
  startedAt: '',
  durationMs: 0,
  steps: [{ index: 0, action: '', notices: [], url: '', title: '' }],
  answer: null,
  ending: 'answered',
  reportedModels: [],
};
export const episodes: Episode[] = [
  { ...episode, ending: 'stopped', block: { kind: 'captcha', url: '', evidence: '' } },
  { ...episode, ending: 'step-limit', block: { kind: 'login', url: '', evidence: '' } },
  { ...episode, ending: 'time-limit', block: { kind: 'bot-refusal', url: '', evidence: '' } },
  { ...episode, ending: 'cost-limit', retrievals: [{ afterStep: 0, query: '', method: '', records: [] }] },
  { ...episode, task: { ...episode.task, video: { id: '', clues: [{ start: 0, end: 1 }] } } },
  { ...episode, task: { ...episode.task, persona: { user: '', level: 2 } } },
];

export function readTask(task: Episode['task']) {
  reads<{ id: string; instruction: string; domain: string; sites: string[]; startUrl?: string }>()(task);
  reads<{ unverified?: boolean; excluded?: string }>()(task);
  reads<{ id: string; clues: { start: number; end: number }[] }>()(task.video!);
  reads<{ user: string; level: number; explicitInstruction?: string }>()(task.persona!);
  reads<{ website?: string; preferences?: string[] }>()(task.persona!);
  if (task.goal?.type === 'page') reads<{ path: string }>()(task.goal);
  if (task.goal?.type === 'cart') reads<{ items: string[] }>()(task.goal);
  if (task.goal?.type === 'answer') reads<{ text: string }>()(task.goal);
}

export function readEpisode(given: Episode) {
  reads<{ formatVersion: number; id: string; project: string; repeat: number; instruction: string }>()(given);
  reads<{ contextHash?: string; startedAt: string; durationMs: number; reportedModels: string[] }>()(given);
  reads<{ answer: string | null; ending: string; endingDetail?: string; cart?: string[] }>()(given);
  reads<{ kind: string; url: string; evidence: string }>()(given.block!);
  reads<{ afterStep: number; query: string; method: string; records: string[] }>()(given.retrievals![0]!);
  reads<{ index: number; action: string; thought?: string; error?: string; notices: string[] }>()(given.steps[0]!);
  reads<{ url: string; title: string; screenshot?: string }>()(given.steps[0]!);
}

export const judgements: Judgement[] = [
  { outcome: 'passed', reasoning: '', keyPoints: [{ text: '', met: true, reason: '' }], scores: { intent: 1 } },
  { outcome: 'failed', reasoning: '', failureType: '', screenshots: [{ step: 0, score: 1, summary: '', kept: true }] },
  { outcome: 'unjudged', reasoning: '', rawReply: '' },
];
const input: JudgeInput = { episode, screenshots: [], model, remember: (_key, _schema, compute) => compute(), signal };
export const inputs: JudgeInput[] = [
  { ...input, screenshots: [{ step: 0, path: '' }], evidence: { clip: { path: '', hash: '' }, frames: [] } },
];
export const judges: Judge[] = [
  released.ego2webJudge,
  released.ego2webJudgeWith({ screenshots: 1, frames: 1 }),
  released.webJudge,
  released.webVoyagerJudge,
  released.actionWiseJudge,
  released.outcomeOnlyJudge,
  { name: '', judge: async () => judgements[0]! },
  { name: '', promptHash: '', usesModel: false, judge: (given) => judges[0]!.judge({ ...given }) },
];

export async function readJudgeInput(given: JudgeInput, judge: Judge) {
  reads<{ name: string; promptHash?: string; usesModel?: boolean }>()(judge);
  reads<{ episode: Episode; screenshots: { step: number; path: string }[]; model: Model }>()(given);
  reads<{ clip: { path: string; hash: string }; frames: Frame[] }>()(given.evidence!);
  reads<{ signal: AbortSignal }>()(given);
  const judgement = await judge.judge(input);
  reads<{ outcome: string; reasoning: string; failureType?: string; rawReply?: string }>()(judgement);
  reads<{ text: string; met: boolean; reason: string }>()(judgement.keyPoints![0]!);
  reads<{ step: number; score: number; summary: string; kept: boolean }>()(judgement.screenshots![0]!);
  reads<{ scores?: Record<string, number> }>()(judgement);
  const ask = () => released.askModel(given, { system: '', parts: [], schema: z.number(), readText: () => undefined });
  return (await given.remember(['key'], z.number(), ask)) satisfies number;
}

export const errors: Error[] = [
  new released.ActionError(''),
  new released.StepLimitError(''),
  new released.ModelError('', { cause: 1 }),
  new released.FatalModelError('') satisfies released.ModelError,
];

const options: Ego2WebOptions = {
  webAgent: agents[0],
  model: '',
  judge: judges[0],
  judgeModel: '',
  captionModel: '',
  perception: 'captions',
  keyframes: 1,
  startUrl: '',
  maxSteps: 1,
  maxSeconds: 1,
  maxUsd: 1,
  maxTaskUsd: 1,
  prices: { 'a/*': { input: 1, output: 1 }, 'a/b': { input: 1, output: 1, cachedInput: 1, cacheWrite: 1 } },
  allowedHosts: [''],
  allowPurchases: true,
};
export const configs: PlaywrightTestConfig[] = [
  released.ego2webConfig(),
  released.ego2webConfig({ data: '', run: '', minSuccess: 0 }),
];
export const projects: Project<Ego2WebOptions>[] = [
  released.ego2webProject(''),
  released.ego2webProject('', { ...options, model, judgeModel: model, captionModel: model }),
  released.persona2webProject(''),
  ...(['no-history', 'on-demand', 'pre-execution', 'explicit-profile'] as const).map((scheme) =>
    released.persona2webProject('', { ...options, scheme, embeddings: '' }),
  ),
  ...released.ego2webProjects(),
  ...released.persona2webProjects(),
  ...released.ablationProjects(''),
  ...released.ablationProjects('', options),
  ...released.schemeProjects(''),
  ...released.schemeProjects('', { ...options, embeddings: '' }),
];
export const reporter: Reporter = new Ego2WebReporter();

for (const task of [...released.ego2webTasks(), ...released.persona2webTasks()]) {
  readTask(task);
  released.test(task.title, task.details, async ({ agent, video, history, hasJudge, page: own }) => {
    reads<{ path: string; frames(count: number): Promise<Frame[]>; contentHash(): Promise<string> }>()(video);
    reads<{ search(query: string): Promise<string[]>; contentHash(): Promise<string> }>()(history);
    const played: Episode = await agent.run(task.instruction, (hasJudge satisfies boolean) ? video : history);
    await released.expect(played).toPassEgo2WebJudge();
    await released.expect(played).not.toPassPersona2WebJudge();
    await released.expect(played).toMeetKeyPoints(['']);
    await released.expect(played).toReachGoal();
    await released.expect(own).toHaveTitle('');
  });
}
