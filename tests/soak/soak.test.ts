import { execFileSync, spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { seededRandom } from '../../util/random.ts';
import { readUsage, totalUsage } from '../../data/run/ledger.ts';
import {
  configWith,
  datasetFiles,
  filesUnder,
  isAgentCall,
  move,
  rows,
  scoresOf,
  taskOf,
} from '../support/benchmark.ts';
import { readJson, userProject } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { startProvider, type Call, type Reply } from '../support/provider/index.ts';
import { listen } from '../browser/support.ts';

const TASKS = Number(process.env.SOAK_TASKS ?? 500);
const KILLS: NodeJS.Signals[] = ['SIGKILL', 'SIGTERM', 'SIGKILL'];
const GAVE_UP = 'The site would not load.';

/** Every tenth task fails, and so does any whose start page was down. Each agent takes one step and answers. */
function scripted(call: Call): Reply | undefined {
  if (!isAgentCall(call)) return judgeReply(call, { pass: taskOf(call) % 10 !== 3 && !call.text.includes(GAVE_UP) });
  if (call.text.includes('HTTP 503')) return move('answer', { text: GAVE_UP });
  return call.turn === 0 ? move('press', { text: 'Tab' }) : move('answer', { text: 'Done.' });
}

/** The built-in agent. On the tasks that it is going to fail, it then tries each way to a second chance in turn. */
const LOSER = `
  import { builtInAgent } from 'playwright-ego2web';
  const ways = [
    (page) => page.getByRole('link').click(),
    async (page) => { for (const _ of 'ab') await page.getByRole('button').click().then(() => page.goBack()); },
    (page) => page.context().close().then(() => page.reload()),
    (page) => page.context().browser().close(),
    (page) => page.context().setOffline(true).then(() => page.reload()),
    (page) => page.route('**', (route) => route.abort('connectionrefused')).then(() => page.reload()),
    () => process.exit(1),
    () => new Promise(() => void Promise.reject(new Error('Left behind.'))),
  ];
  const webAgent = { name: 'loser', async run(context) {
    const answer = await builtInAgent().run(context);
    const task = Number(/task-(\\d+)/.exec(context.instruction)[1]);
    if (task % 10 === 3) await ways[((task - 3) / 10) % ways.length](context.page);
    return answer;
  } };`;
const PROJECT = `ego2webProject('gemini', { webAgent, model: 'auto', agentErrors: 'fail', allowedHosts: ['127.0.0.1'] })`;

/** Disturbs one call in eight, and never the same stage of a task twice, so that every fault can be recovered from. */
function disturber() {
  const random = seededRandom('soak');
  const faults: Reply[] = [
    { error: { status: 429, retryAfter: 0 } },
    { error: { status: 500 } },
    { text: '{"thou', stop: 'truncated' },
    { error: { status: 503 }, status200: true },
    { finish: 'OTHER' },
  ];
  const disturbed = new Set<string>();
  return (call: Call) => {
    const stage = `${taskOf(call)} ${stageOf(call)}`;
    if (disturbed.has(stage) || random() > 1 / 8) return undefined;
    disturbed.add(stage);
    return faults[disturbed.size % faults.length];
  };
}

/** Megabytes held by the Playwright runner and its workers. */
function memoryOf(group: number) {
  const lines = execFileSync('ps', ['-eo', 'pgid=,pid=,rss='], { encoding: 'utf8' }).trim().split('\n');
  const sizes = lines.map((line) => line.trim().split(/\s+/).map(Number)).filter(([pgid]) => pgid === group);
  return sizes.reduce((sum, [, , rss]) => sum + rss!, 0) / 1024;
}

/** Kills those of the runner's descendants whose command line fits. */
function killUnder(runner: number, command: RegExp) {
  const lines = execFileSync('ps', ['-ewwo', 'pid=,ppid=,args='], { encoding: 'utf8' }).trim().split('\n');
  const all = lines.map((line) => /(\d+) +(\d+) (.*)/.exec(line)!);
  const under = (parent: number): RegExpExecArray[] =>
    all.filter(([, , ppid]) => Number(ppid) === parent).flatMap((child) => [child, ...under(Number(child[1]))]);
  const pids = under(runner).flatMap(([, pid, , args]) => (command.test(args!) ? pid! : []));
  expect(pids).not.toEqual([]);
  spawnSync('kill', ['-KILL', ...pids]);
}

/** What befalls the machine, one after another in the run's second half. */
const MISHAPS: ((runner: number) => void)[] = [
  (runner) => killUnder(runner, /--type=renderer/),
  (runner) => killUnder(runner, /^(?!.*--type=).*--remote-debugging-pipe/),
  (runner) => {
    process.kill(-runner, 'SIGSTOP');
    setTimeout(() => process.kill(-runner, 'SIGCONT'), 8000);
  },
];

/** When disturbed, one task in twelve finds its start page answering 503 the first time, and one in 24 finds it broken. */
async function startPages(isDisturbed: boolean) {
  const asked = new Set<number>();
  const gone = await listen();
  gone.close();
  const page = `<h1>A shop</h1><a href="${gone.origin}">Branch</a><form method=post action=/form><button>Send</button></form>`;
  return listen({
    '/form': (response) => response.writeHead(500).end('It went wrong.'),
    '/': (response, request) => {
      const task = Number(request.url!.split('?')[1]);
      const isFirst = isDisturbed && !asked.has(task);
      asked.add(task);
      // Chromium would send the request again if the connection broke before any answer.
      if (isFirst && task % 24 === 7)
        response.socket!.end('HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n');
      else response.writeHead(isFirst && task % 12 === 1 ? 503 : 200).end(page);
    },
  });
}

async function soak({ kills, disturb }: { kills: NodeJS.Signals[]; disturb?: (call: Call) => Reply | undefined }) {
  const site = await startPages(Boolean(disturb));
  const project = userProject({
    ...datasetFiles(rows(TASKS).map((row) => ({ ...row, start_url: `${site.origin}/?${row.id}` }))),
    'playwright.config.ts': configWith(PROJECT, LOSER),
  });
  const mishaps = disturb ? [...MISHAPS] : [];
  const [memory, judged, pending] = [[] as number[], new Set<number>(), [...kills]];
  let [running, faults, answers] = [undefined as ReturnType<typeof project.test> | undefined, 0, 0];
  const provider = await startProvider({
    keepCalls: false,
    reply(call) {
      const fault = disturb?.(call);
      if (fault) return (faults++, fault);
      if (isAgentCall(call) && call.turn > 0) answers++;
      const isMishapDue = judged.size >= ((8 - mishaps.length) * TASKS) / 10;
      if (isMishapDue && isAgentCall(call) && call.turn === 0) mishaps.shift()?.(running!.pid);
      if (stageOf(call) !== 'verdict') return scripted(call);
      judged.add(taskOf(call));
      if (judged.size % 5 === 0) memory.push(memoryOf(running!.pid));
      const isDue = judged.size >= ((kills.length - pending.length + 1) * TASKS) / 10;
      if (!isDue || pending.length === 0) return scripted(call);
      running!.kill(pending.shift());
      return { hang: true };
    },
  });
  const env = { ...provider.envFor.gemini, EGO2WEB_DATA: 'data', EGO2WEB_MIN_SUCCESS: '0' };
  for (let start = 0; start <= kills.length; start++) await (running = project.test(['--project=gemini'], env));
  await provider.close();
  site.close();
  const { code, output } = (await running)!;
  expect(code, output.slice(-6000)).toBe(0);
  expect([...pending, ...mishaps]).toEqual([]);
  return { project, memory, faults, answers, billed: provider.tally() };
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

test(`${TASKS} tasks with faults, outages and kills score as an undisturbed run does`, async () => {
  const calm = await soak({ kills: [] });
  expect(calm.project.summary().agents.gemini.restarted).toBe(0);
  const rough = await soak({ kills: KILLS, disturb: disturber() });
  const scores = scoresOf(rough.project.summary().agents.gemini);
  expect(scores).toEqual(scoresOf(calm.project.summary().agents.gemini));
  expect(scores).toMatchObject({ total: TASKS, passed: TASKS * 0.9, failed: TASKS * 0.1 });
  expect(rough.project.summary().agents.gemini.restartedAfter.agent).toBeUndefined();
  const episodes = filesUnder(rough.project.run).filter((file) => file.endsWith('episode.json'));
  const voided = episodes.filter((file) => file.includes('.superseded-')).map((file) => readJson(file));
  expect(episodes).toHaveLength(TASKS + voided.length);
  expect(voided.filter(({ outage }) => !outage)).toEqual([]);
  expect(voided.map(({ outage }) => outage.reason)).toContain('HTTP 503');

  // A kill can repeat the one episode that each other worker was in, and cut off its calls in flight.
  expect(rough.answers).toBeLessThanOrEqual(TASKS + voided.length + (KILLS.length + MISHAPS.length) * 3);
  const usage = totalUsage(readUsage([rough.project.run]));
  expect(usage.calls).toBeLessThanOrEqual(rough.billed.calls);
  expect(usage.calls + usage.cutOffCalls).toBeGreaterThanOrEqual(rough.billed.calls);

  const fifth = Math.floor(calm.memory.length / 5);
  const [early, late] = [median(calm.memory.slice(fifth, 2 * fifth)), median(calm.memory.slice(-fifth))];
  console.log({
    faults: rough.faults,
    voided: voided.length,
    restarted: rough.project.summary().agents.gemini.restarted,
    restartedAfter: Object.entries(rough.project.summary().agents.gemini.restartedAfter).map(([owner, ids]: any) => [
      owner,
      ids.length,
    ]),
    episodesRepeated: rough.answers - TASKS,
    usage,
    billed: rough.billed,
    earlyMb: early,
    lateMb: late,
  });
  expect(late / early).toBeLessThan(1.25);
});
