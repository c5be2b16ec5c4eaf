import type { Agent } from '../agent.ts';
import { followPolicy } from '../loop.ts';
import { claudeTool } from './claude.ts';
import { geminiTool } from './gemini.ts';
import { gptTool } from './gpt.ts';
import { computerPolicy } from './policy.ts';
import type { ComputerTool } from './tool.ts';

function computerAgent(name: string, tool: ComputerTool): Agent {
  return { name, run: async (context) => followPolicy(context, computerPolicy(context, tool)) };
}

export const claudeComputerUse: Agent = computerAgent('claude-computer-use', claudeTool);
export const gptComputerUse: Agent = computerAgent('gpt-computer-use', gptTool);
export const geminiComputerUse: Agent = computerAgent('gemini-computer-use', geminiTool);
