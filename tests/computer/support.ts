import type { Agent, AgentContext } from '../../agents/agent.ts';
import type { AgentBrowser } from '../../agents/browser/actions.ts';
import { claudeComputerUse, geminiComputerUse, gptComputerUse } from '../../agents/shipped.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { createModel } from '../../models/providers.ts';
import type { ToolCall } from '../support/provider/index.ts';

export const navigate = (url: string): ToolCall => ({ name: 'navigate', input: { url } });
export const computer = (...actions: object[]): ToolCall => ({ name: 'computer', input: { actions } });

/** The width and height in a JPEG's frame header. */
export function sizeOf(jpeg: Buffer) {
  let at = 2;
  while (jpeg[at + 1] !== 0xc0 && jpeg[at + 1] !== 0xc2) at += 2 + jpeg.readUInt16BE(at + 2);
  return { width: jpeg.readUInt16BE(at + 7), height: jpeg.readUInt16BE(at + 5) };
}

/** As a model would, these name a place by its share of the screenshot that they were sent. */
type Click = (across: number, down: number, screenshot: { width: number; height: number }) => ToolCall;
const claudeClick: Click = (x, y, { width, height }) => ({
  name: 'left_click',
  input: { coordinate: [Math.round(x * width), Math.round(y * height)] },
});
const gptClick: Click = (x, y, { width, height }) =>
  computer({ type: 'click', button: 'left', x: Math.round(x * width), y: Math.round(y * height) });
const geminiClick: Click = (x, y) => ({ name: 'click', input: { x: Math.round(x * 1000), y: Math.round(y * 1000) } });

export const CLAUDE = { agent: claudeComputerUse, model: DEFAULT_MODELS.anthropic, click: claudeClick };
export const GPT = { agent: gptComputerUse, model: DEFAULT_MODELS.openai, click: gptClick };
export const GEMINI = { agent: geminiComputerUse, model: DEFAULT_MODELS.gemini, click: geminiClick };
export const AGENTS = [CLAUDE, GPT, GEMINI];

export function run(
  { agent, model }: { agent: Agent; model: string },
  browser: AgentBrowser,
  more: Partial<AgentContext> = {},
) {
  const { signal } = new AbortController();
  const context = { instruction: 'Do it.', browser, page: browser.page, maxSteps: 40, signal, reportUsage() {} };
  return agent.run({ ...context, model: createModel(model), ...more });
}
