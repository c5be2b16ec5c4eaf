import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, start } from '../support/commands.ts';
import { programFile, releasedProject } from './support.ts';

const project = releasedProject({
  'playwright.config.ts': programFile('config.ts'),
  'types.ts': programFile('types.ts'),
  'config-0.2.0.ts': programFile('config-0.2.0.ts'),
  'types-0.2.0.ts': programFile('types-0.2.0.ts'),
  'tsconfig.json': JSON.stringify({
    compilerOptions: { strict: true, module: 'nodenext', noEmit: true, skipLibCheck: true, types: ['node'] },
  }),
});

test('a program that uses every released type compiles', async () => {
  symlinkSync(path.join(ROOT, 'node_modules/@types'), path.join(project.dir, 'node_modules/@types'));
  const compiler = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  expect(await start(process.execPath, [compiler], { cwd: project.dir })).toMatchObject({ code: 0, output: '' });
});

test('every released value is exported', async () => {
  const script = `
    import * as released from 'playwright-ego2web';
    import Reporter from 'playwright-ego2web/reporter';
    import { createRequire } from 'node:module';
    const { bin } = createRequire(import.meta.url)('playwright-ego2web/package.json');
    const kindOf = (value) => value.run ? 'agent ' + value.name : value.judge ? 'judge ' + value.name : typeof value;
    const kinds = Object.entries({ ...released, Reporter, bin: bin.ego2web }).map(([name, value]) => [name, kindOf(value)]);
    console.log(JSON.stringify(Object.fromEntries(kinds)));`;
  const { stdout, output } = await start(process.execPath, ['--input-type=module', '-e', script], { cwd: project.dir });
  const functions = `test expect ego2webTasks persona2webTasks ego2webConfig ego2webProject ego2webProjects
    ablationProjects persona2webProject persona2webProjects schemeProjects commandAgent ego2webJudgeWith askModel
    untrusted image ActionError StepLimitError ModelError FatalModelError Reporter
    withEgo2Web ego2webTask builtInAgent mcpAgent`.split(/\s+/);
  expect(stdout, output).not.toBe('');
  expect(JSON.parse(stdout)).toMatchObject({
    ...Object.fromEntries(functions.map((name) => [name, 'function'])),
    agentOccam: 'agent agent-occam',
    browserUseAgent: 'agent browser-use',
    claudeComputerUse: 'agent claude-computer-use',
    geminiComputerUse: 'agent gemini-computer-use',
    gptComputerUse: 'agent gpt-computer-use',
    seeActAgent: 'agent seeact',
    ego2webJudge: 'judge ego2web',
    rubricJudge: 'judge rubric',
    webJudge: 'judge webjudge',
    webVoyagerJudge: 'judge webvoyager',
    actionWiseJudge: 'judge action-wise',
    outcomeOnlyJudge: 'judge outcome-only',
    UNTRUSTED_RULE: 'string',
    bin: 'string',
  });
});
