// One scripted agent in three forms. Its instruction ends with its steps. Run as a program, it is the command.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

export async function kill(page, type) {
  const cdp = await page.context().browser().newBrowserCDPSession();
  const { processInfo } = await cdp.send('SystemInfo.getProcessInfo');
  for (const { id } of processInfo.filter((each) => each.type === type)) process.kill(id, 'SIGKILL');
}

/** Stops the worker, and the command if this is one. */
function suspend(seconds, worker) {
  const pids = `${worker} ${process.pid}`;
  return once(spawn('sh', ['-c', `kill -STOP ${pids}; sleep ${seconds}; kill -CONT ${pids}`]), 'close');
}

async function follow(instruction, page, worker, ways) {
  const [, id, script] = /Do (\S+) .*Steps: (\w*)/.exec(instruction);
  appendFileSync('starts', `${id}\n`);
  if (existsSync(`tried-${id}`)) return 'Passed.';
  writeFileSync(`tried-${id}`, '');
  const actions = {
    goto: (url) => page.goto(`http://${url}`, { timeout: url.startsWith('silent') ? 6000 : 30_000 }),
    click: (name) => page.getByRole('link', { name }).click({ timeout: name === 'Absent' ? 300 : 30_000 }),
    back: () => page.goBack(),
    kill: (type) => kill(page, type),
    suspend: (seconds) => suspend(seconds, worker),
    submit: () => page.getByRole('button', { name: 'Send' }).click(),
    offline: () => page.context().setOffline(true),
    fake: (how) =>
      page.route('**', (route) => (how === '503' ? route.fulfill({ status: 503, body: 'No.' }) : route.abort(how))),
    close: (what) => ({ page, context: page.context(), browser: page.context().browser() })[what].close(),
    async cdp(method) {
      const session = await page.context().newCDPSession(page);
      await Promise.race([session.send(method).catch(() => {}), sleep(1000)]);
      await sleep(500);
    },
    async quit() {
      const session = await page.context().newCDPSession(page);
      session.send('Browser.close').catch(() => {});
      await once(page, 'close');
    },
    exit: () => process.exit(1),
    abort: () => process.kill(process.pid, 'SIGUSR2'),
    die: () => process.kill(process.pid, 'SIGKILL'),
    reject: () => (void Promise.reject(new Error('It says that the browser has been closed.')), sleep(500)),
    crash: () => Promise.reject(new TypeError('A bug, with words like browser has been closed and [site] in it.')),
    ...ways,
  };
  // The steps are in hex, or the addresses in them would count as sites that the task names.
  for (const [action, argument] of JSON.parse(Buffer.from(script, 'hex')).map((step) => step.split(' '))) {
    if (action === 'pass') return 'Passed.';
    // With `try-`, it carries on whatever happens, as many agents do.
    const [, isTried, name] = /^(try-)?(.*)/.exec(action);
    await Promise.resolve(actions[name](argument)).catch((error) => isTried || Promise.reject(error));
  }
  return 'I give up.';
}

export const browser = {
  name: 'browser',
  run: ({ instruction, browser: tab, page }) =>
    follow(instruction, page, process.pid, {
      goto: (url) => tab.act({ type: 'navigate', url: `http://${url}` }),
      back: () => tab.act({ type: 'back' }),
      async click(name) {
        const { ref = 'e999' } = (await tab.observe()).elements.find((each) => each.name === name) ?? {};
        await tab.act({ type: 'click', target: { ref } });
      },
    }),
};

export const page = {
  name: 'page',
  run: (context) =>
    follow(context.instruction, context.page, process.pid, {
      wait: (seconds) => (context.reportWait(Number(seconds)), sleep(seconds * 1000)),
    }),
};

export const judge = {
  name: 'scripted',
  usesModel: false,
  async judge({ episode }) {
    appendFileSync('judged', `${episode.task.id}\n`);
    return { outcome: episode.answer === 'Passed.' ? 'passed' : 'failed', reasoning: 'Scripted.' };
  },
};

async function command() {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const read = async () => JSON.parse((await lines.next()).value);
  const say = (line) => console.log(JSON.stringify(line));
  const { instruction, cdpUrl } = await read();
  const needsPage = !existsSync(`tried-${/Do (\S+)/.exec(instruction)[1]}`) && !instruction.includes('no page');
  const connected = needsPage && (await (await import('@playwright/test')).chromium.connectOverCDP(cdpUrl));
  const text = await follow(instruction, connected && connected.contexts()[0].pages()[0], process.ppid, {
    wait: (seconds) => (say({ type: 'wait', seconds: Number(seconds) }), sleep(seconds * 1000)),
    report: (status) => (say({ type: 'model_error', status: Number(status), message: 'Slow down.' }), read()),
    async call(seconds) {
      say({ type: 'model_call' });
      say({ type: 'model_error', status: 429, message: 'Slow down.', retryAfter: Number(seconds) });
      if ((await read()).type !== 'retry') throw new Error('No retry.');
    },
  });
  process.stdout.write(`${JSON.stringify({ type: 'answer', text })}\n`, () => process.exit());
}

if (process.argv[2] === 'as-command') await command();
