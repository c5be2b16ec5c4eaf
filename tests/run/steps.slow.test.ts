import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serve } from '../browser/support.ts';
import { projectWithAgent } from '../safety/support.ts';
import { rows } from '../support/benchmark.ts';

/** Writes down each step as it begins and ends, with its text attachments. */
const LISTENER = `import fs from 'node:fs';
  const log = (line) => fs.appendFileSync('heard', line + '\\n');
  export default class {
    onStepBegin(_test, _result, { title, subtitle, params }) { log('began ' + title + ' ' + JSON.stringify([subtitle, params])); }
    onStepEnd(_test, _result, { title, error }) { log((error ? 'failed ' : 'ended ') + title); }
    onTestEnd(_test, { attachments }) { for (const { name, body } of attachments) log(name + ' = ' + (body ?? 'a file')); }
  }`;

test('a reporter hears of each action while the agent works, and never of a password', async () => {
  const { origin } = await serve({ '/': '<label>Secret <input type=password></label><button>Go</button>' });
  const project = projectWithAgent(
    `const { browser, page } = context;
     const heard = async (text) => { while (!fs.readFileSync('heard', 'utf8').includes(text)) await new Promise((done) => setTimeout(done, 50)); };
     const { elements } = await browser.act({ type: 'wait', seconds: 0.1 }, 'I will type hunter2hunter2.');
     await heard('ended Step 1');
     await browser.act({ type: 'type', target: elements.find(({ name }) => name === 'Secret'), text: 'hunter2hunter2' });
     await page.locator('input').fill('swordfish99');
     await page.keyboard.press('§').catch(() => {});
     await browser.act({ type: 'click', target: { ref: 'e999' } });
     await browser.record('think it over');
     return 'Done.';`,
    rows(1),
    `startUrl: '${origin}', maxSeconds: 60`,
  );
  writeFileSync(project.file('listener.js'), LISTENER);
  const { code, output } = await project.test(['--add-reporter=./listener.js']);
  expect(code, output).toBe(0);
  const heard = readFileSync(project.file('heard'), 'utf8');
  expect(heard.match(/^(ended|failed) Step .*/gm)).toEqual([
    `ended Step 0: open ${origin}`,
    'ended Step 1: wait 0.1 s',
    'ended Step 2: type text into textbox "Secret"',
    "ended Step 3: type text into locator('input')",
    'failed Step 4: press a key',
    'failed Step 5: click element "e999"',
    'ended Step 6: think it over',
  ]);
  expect(heard).toMatch(/Step 2, in detail = Recorded: Step 2: type "••••••" into/);
  expect(heard).toMatch(/Thoughts = Step 1: wait 0.1 s\nI will type ••••••\./);
  expect(heard.match(/^Screenshot \d = a file/gm)).toHaveLength(7);
  expect(heard).not.toMatch(/hunter2|swordfish/);
});
