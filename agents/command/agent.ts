import { existsSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { InputError } from '../../util/errors.ts';
import type { Agent } from '../agent.ts';
import type { runCommand } from './conversation.ts';

export interface CommandAgentOptions {
  /** Recorded with every score. */
  name: string;
  /** Your own label for this state of the agent. It is part of the set-up. */
  version?: string;
  /** The program and its arguments. No shell reads them. */
  command: readonly string[];
  /** Default: the folder in which `playwright test` was started. */
  cwd?: string;
  /** After this long without a line, or half of `maxSeconds` if that is less, the command has hung. Default: 300. */
  silenceSeconds?: number;
  /** Points the providers' variables, such as `OPENAI_BASE_URL` and `OPENAI_API_KEY`, at the task's gateway. */
  gateway?: boolean;
}

const A_LIST = "must be a list of the program and its arguments, such as ['python3', 'agent.py']";
const optionsSchema = z.strictObject({
  name: z.string().min(1),
  version: z.string().optional(),
  command: z.tuple([z.string(A_LIST).min(1, A_LIST)], z.string(), A_LIST),
  cwd: z.string().default('.'),
  silenceSeconds: z.number().positive().default(300),
  gateway: z.boolean().default(false),
});

function canBeFound(program: string, cwd: string): boolean {
  const folders = program === path.basename(program) ? (process.env.PATH ?? '').split(path.delimiter) : [''];
  const endings = process.platform === 'win32' ? ['', '.exe', '.com'] : [''];
  return folders.some((folder) => endings.some((ending) => existsSync(path.resolve(cwd, folder, program + ending))));
}

/** An agent that starts a program, and has `load`'s function talk to it. `maker` is named if the options are wrong. */
function programAgent(maker: string, options: CommandAgentOptions, load: () => Promise<typeof runCommand>): Agent {
  const { data: settings, error } = optionsSchema.safeParse(options);
  if (!settings) throw new InputError(`The options of ${maker} cannot be used.\n${z.prettifyError(error)}`);
  const { name, version, command, cwd } = settings;
  return {
    name,
    version,
    _calls: settings.gateway ? 'gateway' : undefined,
    run: async (context) => (await load())(settings, context),
    async check() {
      if (!existsSync(cwd)) throw new InputError(`The agent "${name}" has the cwd "${cwd}", which does not exist.`);
      if (canBeFound(command[0], cwd)) return;
      throw new InputError(
        `The agent "${name}" runs "${command[0]}", but there is no such program. ` +
          'Give its path, or put it on the PATH, with each argument as its own item of `command`.',
      );
    },
  };
}

/** An agent in any language: a command that is started for each task, and talks in lines of JSON. */
export function commandAgent(options: CommandAgentOptions): Agent {
  const agent = programAgent('commandAgent', options, async () => (await import('./conversation.ts')).runCommand);
  return { ...agent, needsCdp: true };
}

/** Any MCP client as an agent. Its command is started for each task, with the server's address in `EGO2WEB_MCP_URL`. */
export function mcpAgent(options: CommandAgentOptions): Agent {
  const agent = programAgent('mcpAgent', options, async () => (await import('../mcp/run.ts')).runClient);
  return { ...agent, usesModel: false, _calls: agent._calls ?? 'unseen' };
}
