import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { episodesOf, PAGE_TASK } from '../external/support.ts';
import { allureResults, configWith } from '../support/benchmark.ts';
import { userProject } from '../support/commands.ts';

const PYTHON = process.env.EGO2WEB_PYTHON ?? 'python3';
const hasClient = spawnSync(PYTHON, ['-c', 'from mcp.client import Client']).status === 0;

describe.skipIf(!hasClient)('the official Python MCP client (needs the mcp package in EGO2WEB_PYTHON)', () => {
  const projectFor = (name: string, options: object) => {
    const command = [PYTHON, path.join(import.meta.dirname, 'mcpClient.py'), name, PAGE_TASK.goal.path];
    return `ego2webProject('${name}', { webAgent: mcpAgent(${JSON.stringify({ name, command })}), keyframes: 3, ...${JSON.stringify(options)} })`;
  };
  const projects = [
    projectFor('finish', { perception: 'rewatch' }),
    projectFor('loop', { maxSteps: 3 }),
    projectFor('quit', {}),
  ];
  const project = userProject({
    'playwright.config.ts': configWith(projects.join(), `import { mcpAgent } from 'playwright-ego2web';`),
  });
  let output = '';
  beforeAll(async () => void ({ output } = await project.test(['-g', `#${PAGE_TASK.id} `])));

  test('finishes a sample task, which reaches Allure', async () => {
    expect(project.summary().agents.finish, output).toMatchObject({ passed: 1 });
    const [episode] = episodesOf(project.run, 'finish');
    const seen = JSON.parse(episode.answer);
    expect(seen).toMatchObject({ instruction: PAGE_TASK.instruction, otherPath: 404, frames: 3, watched: 8 });
    expect(seen.tools).toMatchObject({
      navigate: { required: ['url'] },
      answer: { required: ['text'] },
      type: { required: ['ref', 'text'] },
      scroll_up: { properties: { ref: {}, text: {} } },
      zoom: { required: ['seconds', 'x', 'y', 'width', 'height'] },
    });
    expect(seen.badArguments).toEqual([true, expect.stringContaining('Bad arguments for navigate')]);
    expect(seen.guarded).toEqual([true, expect.stringContaining('Refused')]);
    expect(seen.clicked).toEqual([1, expect.stringMatching(/^Done: click link[^]*\[ref=[^]*Steps left: 38/)]);
    expect(episode.steps.map(({ action }: any) => action.split(' ')[0])).toEqual(['open', 'go', 'click', 'go']);
    expect(episode.looks).toHaveLength(1);
    expect(JSON.stringify(allureResults(project.run).filter(({ status }) => status === 'passed'))).toContain(
      'click link',
    );

    expect(seen.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{48}\/mcp$/);
    await expect(fetch(seen.url)).rejects.toThrow('fetch failed');
  });

  test('is judged when it runs out of steps, also with calls made at once', () => {
    expect(episodesOf(project.run, 'loop')).toMatchObject([{ ending: 'step-limit', steps: { length: 4 } }]);
    expect(project.summary().agents.loop).toMatchObject({ failed: 1 });
  });

  test('is an error, with its last words, if it ends without an answer', () => {
    expect(project.summary().agents.quit).toMatchObject({ error: 1, failed: 0 });
    expect(output).toMatch(/exited with code 0 before it called the answer tool[^]*Out of credit/);
  });
});
