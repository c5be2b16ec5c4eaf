import type { Agent } from './agent.ts';
import type { ComputerTool } from './computer/tool.ts';

// The agents beside the built-in one. A config names them all, so each loads its code only when it runs.

function loadedOnUse(load: () => Promise<Pick<Agent, 'run'>>): Agent['run'] {
  return async (context) => (await load()).run(context);
}

function computerAgent(name: string, load: () => Promise<ComputerTool>): Agent {
  return { name, run: async (context) => (await import('./computer/policy.ts')).run(context, await load()) };
}

export const offlineAgent: Agent = {
  name: 'offline',
  usesModel: false,
  run: loadedOnUse(() => import('./offline/agent.ts')),
};

export const seeActAgent: Agent = { name: 'seeact', run: loadedOnUse(() => import('./seeact/agent.ts')) };

export const agentOccam: Agent = { name: 'agent-occam', run: loadedOnUse(() => import('./occam/agent.ts')) };

export const browserUseAgent: Agent = {
  name: 'browser-use',
  needsCdp: true,
  check: async () => (await import('./browser-use/agent.ts')).requireBrowserUse(),
  run: loadedOnUse(() => import('./browser-use/agent.ts')),
};

export const claudeComputerUse = computerAgent('claude-computer-use', () => import('./computer/claude.ts'));

export const gptComputerUse = computerAgent('gpt-computer-use', () => import('./computer/gpt.ts'));

export const geminiComputerUse = computerAgent('gemini-computer-use', () => import('./computer/gemini.ts'));
