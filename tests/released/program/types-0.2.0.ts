// What version 0.2.0 added to the types. It is compiled and never run, by the rules of types.ts.
import { defineConfig, type PlaywrightTestConfig, type Project } from '@playwright/test';
import * as released from 'playwright-ego2web';
import type { Action, Agent, AgentContext, Ego2WebOptions, Episode, Judge, Judgement } from 'playwright-ego2web';
import type { ModelReply, ModelRequest, Tool } from 'playwright-ego2web';
import { z } from 'zod';
import * as earlier from './types.js';
import { reads } from './types.js';

type Frame = { seconds: number; path: string };
type Timing = { startedAt: string; durationMs: number };
type Box = { seconds: number; x: number; y: number; width: number; height: number };

const [context, episode, reply] = [earlier.contexts[0]!, earlier.episodes[0]!, earlier.replies[0]!];
const frame = { seconds: 0, path: '' };
const box = { seconds: 0, x: 0, y: 0, width: 1, height: 1 };
const timing = { startedAt: '', durationMs: 0 };
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
const RESOLUTIONS = ['low', 'medium', 'high'] as const;

export const requests: ModelRequest[] = [
  ...EFFORTS.map((effort): ModelRequest => ({ messages: [], effort })),
  ...RESOLUTIONS.map((videoResolution): ModelRequest => ({ messages: [], videoResolution })),
  {
    messages: [],
    tier: 'flex',
    onFailedTry: (_problem: string) => {},
    onBilled(billed) {
      reads<{ usage: ModelReply['usage']; tier?: string; ignored?: string[] }>()(billed);
      reads<{ reportedModel?: string; storedTokenHours?: number }>()(billed);
    },
  },
];
export const replies: ModelReply[] = [
  { ...reply, tier: 'flex', ignored: ['effort', 'videoResolution'] },
  ...(['refusal', 'filter', 'output-limit', 'malformed'] as const).map((unreadable) => ({ ...reply, unreadable })),
];

export function readCall(request: ModelRequest, given: ModelReply) {
  reads<{ effort?: string; videoResolution?: string; tier?: string; onFailedTry?: (why: string) => void }>()(request);
  request.onBilled?.({ usage: given.usage });
  request.onBilled?.({ usage: given.usage, tier: 'flex', ignored: [], reportedModel: '', storedTokenHours: 1 });
  reads<{ unreadable?: string; tier?: string; ignored?: string[] }>()(given);
}

export const action: Action = { type: 'scroll', dx: 0, dy: 0, fitsArea: true };

const typedTool: Tool<{ word: string }> = {
  name: '',
  description: '',
  input: z.object({ word: z.string() }),
  step: ({ word }) => word,
  run: async ({ word }, thought) => [{ type: 'text', text: thought ?? word }],
};
export const contexts: AgentContext[] = [
  { ...context, tools: [typedTool, { name: '', description: '', input: z.object({}), run: async () => [] }] as const },
  { ...context, video: { perception: 'rewatch', parts: [], watch: async () => [frame], zoom: async () => frame } },
  { ...context, rules: '', reportWait() {}, duringModelCall: (call) => call(), log() {}, allowCookieConsent: true },
];
export const agents: Agent[] = [
  released.builtInAgent(),
  { ...released.builtInAgent({ instructions: '' }), name: '', version: '' },
  released.commandAgent({ name: '', version: '', command: ['node'] }),
  released.mcpAgent({ name: '', command: ['node'] as const }),
  released.mcpAgent({ name: '', version: '', command: ['node'], cwd: '.', silenceSeconds: 1 }),
];

export async function readContext(given: AgentContext, agent: Agent) {
  reads<{ version?: string }>()(agent);
  reads<{ rules?: string; tools?: readonly Tool[]; allowCookieConsent?: boolean }>()(given);
  reads<{ reportWait?: (seconds: number) => void; log?: (text: string) => void }>()(given);
  reads<{ watch?: (span: { start: number; end: number }) => Promise<Frame[]> }>()(given.video!);
  reads<{ zoom?: (part: Box) => Promise<Frame> }>()(given.video!);
  const tool = given.tools![0]!;
  reads<{ name: string; description: string; input: z.ZodType; step?(input: unknown): string }>()(tool);
  const parts = [...(await tool.run({})), ...(await tool.run({}, ''))];
  const call = () => given.model.generate({ messages: [{ role: 'user', parts }] });
  return (await given.duringModelCall!(call)) satisfies ModelReply;
}

const taken = { afterStep: 0, pictures: [{ seconds: 0, file: '' }] };
export const episodes: Episode[] = [
  { ...episode, task: { ...episode.task, unreadClue: '', history: '', inSpec: true } },
  { ...episode, steps: [{ ...episode.steps[0]!, screenText: '', readText: '', timing }] },
  { ...episode, lastPageText: '', sawClue: true, outage: { owner: 'site', message: '', reason: '', site: '' } },
  { ...episode, looks: [{ ...taken, tool: 'watch', start: 0, end: 1 }] },
  { ...episode, looks: [{ ...taken, ...box, tool: 'zoom', thought: '', timing }] },
  ...(['agent', 'site', 'provider', 'machine', 'harness'] as const).map((owner) => ({
    ...episode,
    outage: { owner, message: '' },
  })),
  ...(['refusal', 'filter', 'safety-confirmation', 'output-limit', 'crash'] as const).map((notableEnding) => ({
    ...episode,
    notableEnding,
  })),
];

export function readEpisode(given: Episode) {
  reads<{ unreadClue?: string; history?: string; inSpec?: boolean }>()(given.task);
  reads<{ screenText?: string; readText?: string; timing?: Timing }>()(given.steps[0]!);
  reads<{ notableEnding?: string; lastPageText?: string; sawClue?: boolean }>()(given);
  reads<{ owner: string; message: string; reason?: string; site?: string }>()(given.outage!);
  const look = given.looks![0]!;
  reads<{ afterStep: number; thought?: string; timing?: Timing }>()(look);
  reads<{ seconds: number; file: string }>()(look.pictures[0]!);
  if (look.tool === 'watch') reads<{ start: number; end: number }>()(look);
  if (look.tool === 'zoom') reads<Box>()(look);
}

export const judgement: Judgement = { outcome: 'failed', reasoning: '', firstFaultyStep: 1, impossible: '' };
export const judge: Judge = released.rubricJudge;
export const readJudgement = (given: Judgement) => reads<{ firstFaultyStep?: number; impossible?: string }>()(given);

const options: Ego2WebOptions[] = [
  { perception: 'rewatch', allowCookieConsent: true, agentErrors: 'fail' },
  { agentErrors: 'error' },
  ...EFFORTS.map((effort) => ({ effort })),
  ...RESOLUTIONS.map((videoResolution) => ({ videoResolution })),
];
export const projects: Project<Ego2WebOptions>[] = options.map((use) => released.ego2webProject('', use));
export const configs: PlaywrightTestConfig[] = [
  released.withEgo2Web({}),
  released.withEgo2Web(defineConfig({ retries: 1 }), { data: '', run: '', minSuccess: 0 }),
];
// The config keeps the types of the user's own options.
export const shop: PlaywrightTestConfig<{ shop: string }> = released.withEgo2Web(
  defineConfig<{ shop: string }>({ use: { shop: '' } }),
);

for (const task of [
  released.ego2webTask({ id: 1, instruction: '', video: new URL('file:///') }),
  released.ego2webTask({ id: '', instruction: '', video: '', clues: '', domain: '', startUrl: '' }),
  released.ego2webTask({ id: '', instruction: '', video: '', clues: ['', { start: 0, end: 1 }] }),
]) {
  earlier.readTask(task);
  released.test(task.title, task.details, async ({ agent, video, history }) => {
    await released.expect(await agent.run(task.instruction, video, history)).toPassEgo2WebJudge();
  });
}
