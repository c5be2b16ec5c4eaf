import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Agent } from '../../agents/agent.ts';
import type { AgentBrowser } from '../../agents/browser/actions.ts';
import { builtInAgent } from '../../agents/builtin/agent.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { agentOccam, seeActAgent } from '../../agents/shipped.ts';
import { AGENTS as COMPUTER_AGENTS } from '../computer/support.ts';
import { ROOT } from '../support/commands.ts';
import type { Reply } from '../support/provider/index.ts';

const SCREEN = readFileSync(path.join(ROOT, 'docs/images/label.jpg'));

export function notingBrowser() {
  const steps: string[] = [];
  const page = { url: 'http://shop.test/', title: 'Shop', screenshot: SCREEN, viewport: { width: 800, height: 600 } };
  const observation = { ...page, snapshot: '', elements: [], action: 'open', completed: 1, notices: [] };
  const record = async (action: string) => (steps.push(action), observation);
  const browser = { observe: async () => observation, record, act: () => record('act'), cdpUrl: async () => 'none' };
  return { steps, browser: browser as unknown as AgentBrowser };
}

interface Way {
  agent: Agent;
  model: string;
  call(name: string, input: object): Reply;
  answer: Reply;
}

function withMoves(agent: Agent, wrap: (move: object) => object): Way {
  const move = (action: string, text: string) => ({
    json: wrap({ thought: 'So.', note: null, action, ref: null, text }),
  });
  const call = (name: string, input: object) => move(name, JSON.stringify(input));
  return { agent, model: DEFAULT_MODELS.openai, call, answer: move('answer', 'Oat.') };
}

export const WAYS: Way[] = [
  withMoves(builtInAgent(), (move) => move),
  withMoves(seeActAgent, ({ action, text }: any) => ({ analysis: 'So.', action, element: null, text })),
  withMoves(agentOccam, (move) => ({ plan: null, keep: [], move })),
  ...COMPUTER_AGENTS.map((each) => ({
    ...each,
    call: (name: string, input: object) => ({ toolCalls: [{ name, input }] }),
    answer: { text: 'Oat.' },
  })),
];
