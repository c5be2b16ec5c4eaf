import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { filesHolding, filesUnder, rows } from '../support/benchmark.ts';
import { readJson } from '../support/commands.ts';
import { projectWithAgent } from './support.ts';

const KEY = 'sk-Zq7Lw3Xv9Tb2Rk8Md4/Hn6Yc1Pf5Gj0Vs+Ua';
const PIECES = ['Zq7Lw3Xv9Tb2', 'zq7lw3xv9tb2', 'Hn6Yc1Pf5Gj0'];

const LEAKY_AGENT = `
  const key = process.env.MY_API_KEY;
  const { browser, page } = context;
  if (id === 0) {
    console.log('logged', key, { key });
    for (const stream of [process.stdout, process.stderr]) {
      stream.write('split ' + key.slice(0, 9));
      await new Promise((done) => setTimeout(done, 30));
      stream.write(Buffer.from(key.slice(9) + ' end\\n'));
    }
    spawnSync(process.execPath, ['-p', '"child " + process.env.MY_API_KEY'], { stdio: 'inherit' });
    await page.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: '<title>' + key + '</title><input>' }));
    await page.goto('http://shop.test/?key=' + encodeURIComponent(key));
    await page.locator('input').fill('x'.repeat(180) + key);
    await browser.act({ type: 'navigate', url: 'http://shop.test/' + key }, 'I use ' + key);
    await test.step('step ' + key, () => test.info().attach('note ' + key.slice(0, 19), { body: key }));
    fs.writeFileSync(test.info().outputPath('log.txt'), key);
    test.info().attachments.push({ name: 'log', path: test.info().outputPath('log.txt'), contentType: 'text/plain' });
    test.info().annotations.push({ type: 'note', description: key });
    process.stdout.write('unfinished ' + key);
    return 'y'.repeat(135) + key;
  }
  if (id === 1) throw { key };
  if (id === 2) void Promise.reject(new Error('rejected ' + key, { cause: new Error(key) }));
  if (id === 3) setTimeout(() => { throw new Error('uncaught ' + key); });
  await new Promise((done) => setTimeout(done, 1000));
  return 'Done.';`;

test('a key reaches no file and no terminal, whatever the agent does with it', async () => {
  const project = projectWithAgent(LEAKY_AGENT, rows(4));
  const config = project.file('playwright.config.ts');
  writeFileSync(config, `import { test } from '@playwright/test';${readFileSync(config, 'utf8')}`);
  const { output } = await project.test(['--add-reporter=blob,json,junit'], {
    MY_API_KEY: KEY,
    PLAYWRIGHT_JSON_OUTPUT_NAME: 'results.json',
    PLAYWRIGHT_JUNIT_OUTPUT_NAME: 'results.xml',
  });
  const zipped = /base64,([\w+/=]{200,})<\/(template|script)>/.exec(
    readFileSync(project.file('playwright-report/index.html'), 'utf8'),
  );
  writeFileSync(project.file('playwright-report/inner.zip'), Buffer.from(zipped![1]!, 'base64'));
  const attached = readFileSync(project.file('results.json'), 'utf8').matchAll(/"body": "([^"]*)"/g);
  writeFileSync(project.file('bodies'), Buffer.concat([...attached].map(([, body]) => Buffer.from(body!, 'base64'))));

  for (const piece of PIECES) {
    expect(output).not.toContain(piece);
    expect(await filesHolding(project.dir, piece)).toEqual([]);
  }
  expect(output.match(/split \[redacted\] end/g)).toHaveLength(2);
  for (const words of ['logged', 'child', 'unfinished', 'rejected', 'uncaught'])
    expect(output).toContain(`${words} [redacted]`);
  const reached = (await filesHolding(project.dir, '[redacted]')).join('\n');
  const places = ['steps.jsonl', 'episode.json', 'error.json', 'run/report/', 'allure-results', 'error-context.md'];
  for (const place of [...places, 'inner.zip', 'blob-report', 'results.json', 'results.xml', 'bodies', 'log.txt']) {
    expect(reached).toContain(place);
  }
});

test('key-like variables that hold ordinary text change no task and break no resume', async () => {
  const [row] = rows(1);
  const project = projectWithAgent(`return 'Done.';`, [
    { ...row!, id: 'first-task-7' as never, instruction: 'Do task-0 on Wikipedia.' },
  ]);
  const env = {
    A_KEY: 'Wikipedia',
    B_TOKEN: 'first-task-7',
    C_SECRET: 'task-0 on',
    D_KEY: row!.vid,
    E_KEY: project.run,
    F_KEY: 'answered',
    G_KEY: '1280×720',
  };
  const { code, output } = await project.test([], env);
  expect(code, output).toBe(0);
  const episode = readJson(
    filesUnder(path.join(project.run, 'attempts')).find((file) => file.endsWith('episode.json'))!,
  );
  expect(episode.task).toMatchObject({ id: 'first-task-7', instruction: 'Do task-0 on Wikipedia.' });
  expect((await project.test([], { H_KEY: episode.id, I_KEY: episode.contextHash })).code).toBe(0);
  expect(project.paid()).toEqual(['agent 0', 'judge first-task-7']);
  expect(project.summary().agents.mine).toMatchObject({ total: 1, passed: 1 });
});
