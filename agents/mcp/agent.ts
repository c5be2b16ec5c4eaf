import type { Agent } from '../agent.ts';
import { programAgent, type CommandAgentOptions } from '../command/agent.ts';

/** Any MCP client as an agent. Its command is started for each task, with the server's address in `EGO2WEB_MCP_URL`. */
export function mcpAgent(options: CommandAgentOptions): Agent {
  const { settings, ...agent } = programAgent('mcpAgent', options);
  return {
    ...agent,
    usesModel: false,
    run: async (context) => (await import('./run.ts')).runClient(settings, context),
  };
}
