import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { configWith, datasetFiles, rows } from '../support/benchmark.ts';
import { userProject, type Env } from '../support/commands.ts';

/**
 * A project whose agent is `body`, with `id` its task's number and `context` what it is given. Its agent and its judge
 * need no model, and note each call that a model's user would have paid for.
 */
export function projectWithAgent(body: string, taskRows = rows(2), options = '') {
  const preamble = `
    import fs from 'node:fs';
    import { spawn, spawnSync } from 'node:child_process';
    const pay = (what) => fs.appendFileSync('paid', what + '\\n');
    const until = async (file) => { while (!fs.existsSync(file)) await new Promise((done) => setTimeout(done, 50)); };
    const webAgent = { name: 'mine', usesModel: false, async run(context) {
      const id = Number(/task-(\\d+)/.exec(context.instruction)[1]);
      pay('agent ' + id);
      ${body}
    } };
    const judge = { name: 'mine', usesModel: false, async judge({ episode }) {
      pay('judge ' + episode.task.id);
      if (process.env.SLOW_JUDGE) { fs.writeFileSync('judging', ''); await until('go'); }
      return { outcome: episode.answer === 'Done.' ? 'passed' : 'failed', reasoning: 'It said ' + episode.answer };
    } };`;
  const project = userProject({
    ...datasetFiles(taskRows),
    paid: '',
    'playwright.config.ts': configWith(
      `ego2webProject('mine', { webAgent, judge, perception: 'none', ${options} })`,
      preamble,
    ),
  });
  const file = (name: string) => path.join(project.dir, name);
  return {
    ...project,
    file,
    test: (args: string[] = [], env: Env = {}) =>
      project.test(['--workers=1', ...args], { EGO2WEB_DATA: 'data', ...env }),
    paid: () => readFileSync(file('paid'), 'utf8').split('\n').filter(Boolean).sort(),
    untilFile: (name: string) => expect.poll(() => existsSync(file(name)), { timeout: 90_000 }).toBe(true),
  };
}
