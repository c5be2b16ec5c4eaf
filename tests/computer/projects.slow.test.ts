import { expect, it, onTestFinished } from 'vitest';
import { loadDataset, SAMPLE_PATH } from '../../data/tasks/dataset/index.ts';
import { readUsage, totalUsage } from '../../data/run/ledger.ts';
import { userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider, type Call } from '../support/provider/index.ts';
import { AGENTS, CLAUDE, GEMINI, GPT, navigate, sizeOf } from './support.ts';

it('each computer-use project finishes a sample task through `playwright test`', async () => {
  const task = loadDataset(SAMPLE_PATH).tasks.find(({ goal }) => goal?.type === 'page')!;
  const act = ({ api, turn, images }: Call) => {
    const { click } = api === 'anthropic' ? CLAUDE : api === 'openai' ? GPT : GEMINI;
    const steps = [
      click(0.99, 0.99, sizeOf(images.at(-1)!)),
      navigate(task.goal!.type === 'page' ? task.goal!.path : ''),
    ];
    return turn < steps.length ? { toolCalls: [steps[turn]!] } : { text: 'It is open.' };
  };
  const provider = await startProvider({ reply: (call) => (call.body.tools ? act(call) : judgeReply(call)) });
  onTestFinished(() => provider.close());
  const project = userProject();

  const { code, output } = await project.test(
    ['--project=*-computer-use', '--grep', `#${task.id} `, '--workers=1'],
    provider.env,
  );

  expect(provider.rejected).toEqual([]);
  expect(code, output).toBe(0);
  for (const { agent } of AGENTS) expect(project.summary().agents[agent.name], agent.name).toMatchObject({ passed: 1 });
  const lastCalls = provider.calls.filter(({ body, turn }) => body.tools && turn === 2);
  expect(lastCalls.map(({ text }) => text.includes('/item/'))).toEqual([true, true, true]);
  expect(totalUsage(readUsage([project.run]))).toMatchObject(provider.tally());
});
