import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, userProject } from '../support/commands.ts';
import { episodesOf, PAGE_TASK } from './support.ts';

/** The code blocks that start with a file's name. */
function filesOfTheDoc() {
  const doc = readFileSync(path.join(ROOT, 'docs/your-agent.md'), 'utf8');
  return Object.fromEntries(
    [...doc.matchAll(/^```\w+\n\/\/ (\S+)\n([^]*?)^```/gm)].map(([, name, code]) => [name, code]),
  );
}

test('both examples in the docs leave an episode that can be judged', async () => {
  const files = filesOfTheDoc();
  expect(Object.keys(files)).toEqual(['my-agent.ts', 'playwright.config.ts', 'my-command.mjs']);
  const project = userProject(files);
  const { output } = await project.test(['-g', `#${PAGE_TASK.id} `, '--workers=1']);
  const [site] = PAGE_TASK.sites;
  for (const name of ['mine', 'command']) {
    // They stop at the site's first page, and so fail the goal.
    expect(project.summary().agents[name], output).toMatchObject({ failed: 1, error: 0 });
    const [{ steps, answer, dir }] = episodesOf(project.run, name);
    expect(answer).toMatch(new RegExp(`^I saw 16 frames and reached .*${site}\\.$`));
    expect(steps).toHaveLength(2);
    expect(steps[1]).toMatchObject({ action: expect.stringContaining(site), title: expect.stringContaining(site) });
    expect(readdirSync(dir, { recursive: true }).filter((file) => String(file).endsWith('.jpg'))).toHaveLength(2);
  }
  const [{ steps }] = episodesOf(project.run, 'command');
  expect(steps[1].notices.join()).toMatch(new RegExp(`Seen in the page: click .*${site}`));
});
