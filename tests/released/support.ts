// The tests in this folder hold what versions 0.1.0 and 0.2.0 released, through the package's name and commands alone.
// A file with 0.2.0 in its name holds what that version added.
// They allow additions. If one fails, mend the product and not the test.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { authoringReply } from '../support/authoringReplies.ts';
import { filesUnder, isAgentCall, move } from '../support/benchmark.ts';
import { ego2web, readJson, userProject, type Env } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider, type Call, type Reply } from '../support/provider/index.ts';

/** The config and specs that `ego2web init` wrote. As files, the checkout's own config would find and run them. */
const SCAFFOLD: Record<string, string> = readJson(import.meta.dirname, 'scaffold-0.1.0.json');
/** The same as version 0.2.0 wrote them, to pass as a project's `files`. */
export const SCAFFOLD_0_2_0: Record<string, string> = readJson(import.meta.dirname, 'scaffold-0.2.0.json');

/** A file of the program that was written against the release. */
export const programFile = (name: string) => readFileSync(path.join(import.meta.dirname, 'program', name));

/** A user's project with the released config and specs, unless `files` replaces them. */
export function releasedProject(files: Record<string, string | Buffer> = {}) {
  const project = userProject({ ...SCAFFOLD, ...files });
  return {
    ...project,
    ego2web: (args: string[], env?: Env) => ego2web(args, { cwd: project.dir, env }),
    /** Each project's stored plan. An empty shard plans the whole run and starts no browser. */
    async plan(args: string[], env: Env = {}, run = project.run) {
      const { code, output } = await project.test([...args, '--shard=9999/9999'], env);
      if (code !== 0) throw new Error(output);
      const plans = filesUnder(path.join(run, 'plans')).map((file) => readJson(file));
      return Object.fromEntries(plans.map((plan) => [plan.project, plan]));
    },
    /** A project's stored records of one kind, such as `episode.json` or `verdicts`. */
    records: (name: string, kind: string) =>
      filesUnder(path.join(project.run, 'attempts', name))
        .filter((file) => file.split(path.sep).slice(-2).includes(kind))
        .toSorted()
        .map((file) => readJson(file)),
  };
}

/** Gives full marks in the schema of any Persona2Web judge. */
function fullMarks(root: any, schema = root): unknown {
  if (schema.$ref) return fullMarks(root, root.$defs[schema.$ref.split('/').at(-1)]);
  if (schema.properties.grade) return { reason: 'Scripted.', grade: 'full' };
  return Object.fromEntries(Object.entries(schema.properties).map(([key, inner]) => [key, fullMarks(root, inner)]));
}

/** The built-in agent and AgentOccam search the history once if they may, and then answer. */
function agentReply(call: Call): Reply {
  const searches = call.system.includes('search_history') && !call.text.includes("From the user's history");
  const reply = searches ? move('search_history', { text: 'trail shoes' }) : move('answer', { text: 'Done.' });
  return isAgentCall(call) ? reply : { json: { plan: null, keep: [], move: reply.json } };
}

function personaAuthorReply({ system, texts, properties }: Call): Reply | undefined {
  if (!system.includes('made-up users')) return undefined;
  const { user, count = 0, event = 'Noise' } = JSON.parse(texts[0]!);
  const visit = { type: 'visit', website: 'kestrel.example', shows: 'waist' };
  const occurrences = Array.from({ length: count }, (_, n) => ({ actions: [{ ...visit, object: `${event} ${n}` }] }));
  const replies: Record<string, object> = {
    about: { about: `${user} lives in Ohio.`, interests: ['Shops.'] },
    website: {
      website: 'kestrel.example',
      preferences: [
        { name: 'waist', value: '32x32' },
        { name: 'colour', value: 'olive green' },
      ],
    },
    frequent: { frequent: ['Weekly browse'], rare: ['Wedding'] },
    occurrences: { occurrences },
    request: { request: 'Find chinos' },
  };
  return { json: replies[properties[0]!] };
}

/** Plays every model. The judges fail task-1 and pass the rest. */
export function scriptedReply(call: Call): Reply | undefined {
  if (call.properties.includes('intent')) return { json: fullMarks(call.schema) };
  if (call.properties.includes('ref') && isAgentCall(call)) return agentReply(call);
  if (call.properties.includes('move')) return agentReply(call);
  if (call.properties.includes('queries')) return { json: { queries: ['trail shoes'] } };
  if (call.properties.includes('rewritten')) return { json: { findings: '', rewritten: 'The rewritten task.' } };
  if (call.properties.includes('profile')) return { json: { profile: ['Wears EU 44.'] } };
  return judgeReply(call, { pass: !call.text.includes('task-1') }) ?? authoringReply(call) ?? personaAuthorReply(call);
}

/** A loopback provider that closes when the test ends. */
export async function scriptedProvider(options: Parameters<typeof startProvider>[0] = {}) {
  const provider = await startProvider({ reply: scriptedReply, ...options });
  onTestFinished(() => provider.close());
  return provider;
}

/** Waits until `ego2web label` or `ego2web verify` serves its page. */
export async function served(command: ReturnType<typeof ego2web>) {
  let hasEnded = false;
  void command.then(() => (hasEnded = true));
  const stop = () => (hasEnded || command.kill('SIGINT'), command);
  onTestFinished(() => stop().then(() => {}));
  const address = () => /(http:\/\/127\.0\.0\.1:\d+)\S*\s/.exec(command.outputSoFar())?.[1];
  while (!address() && !hasEnded) await new Promise((resolve) => setTimeout(resolve, 50));
  const origin = address();
  if (!origin) throw new Error(command.outputSoFar());
  return {
    origin,
    stop,
    get: async (route: string): Promise<any> => (await fetch(origin + route)).json(),
    put: (route: string, body: unknown) =>
      fetch(origin + route, { method: 'PUT', headers: { origin }, body: JSON.stringify(body) }),
  };
}

/** Starts a loopback shop with one button, and gives its address and the function that closes it. */
export async function startShop() {
  const page = `<title>Shop</title><p>Mugs in stock</p><button onclick="document.title='Ordered'">Place order</button>`;
  const server = createServer((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(page));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return { url, close: () => server.close().closeAllConnections() };
}

/** A config with these projects, given as source text in which `released` is the package. */
export const configOf = (projects: string, run = '{}') => ({
  'playwright.config.ts': `
    import * as released from 'playwright-ego2web';
    export default { ...released.ego2webConfig(${run}), projects: [${projects}] };`,
});
