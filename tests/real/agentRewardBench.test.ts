import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { standIn } from '../import/agentRewardBench.ts';
import { ego2web, NO_REAL, REAL, scratch } from '../support/commands.ts';

const labels = (name: string) => path.join(REAL, 'labels', `arb-${name}.csv`);

test.skipIf(NO_REAL)("stand-in trajectories join all of AgentRewardBench's published labels", async () => {
  const rows = fs.readFileSync(labels('webjudge-gpt-4o'), 'utf8').trim().split(/\r?\n/).slice(1);
  // Each stand-in answers with WebJudge's published verdict, and the judge repeats it.
  const trajectories = rows.flatMap((row) => {
    const [agent, id, verdict] = row.split(',');
    return Object.entries(standIn(agent!, id!, [{ action: `send_msg_to_user('${verdict}')` }]));
  });
  const cwd = scratch({
    ...Object.fromEntries(trajectories.map(([name, content]) => [`trajectories/${name}`, content])),
    'echo.mjs': `export default { name: 'echo', usesModel: false,
      judge: async ({ episode }) => ({ outcome: episode.answer === '1' ? 'passed' : 'failed', reasoning: '' }) };`,
  });
  let stdout = '';
  for (const args of [
    ['import', 'trajectories/cleaned', '--out', 'runs/arb'],
    ['judge', 'runs/arb', '--judge', './echo.mjs'],
    ['report', 'runs/arb', '--judge', 'echo', '--no-allure'],
    ['agreement', '--labels', labels('human'), '--verdicts', 'runs/arb/results.csv', '--json'],
  ]) {
    const result = await ego2web(args, { cwd });
    expect(result.code, result.output.slice(-2000)).toBe(0);
    stdout = result.stdout;
  }
  expect(JSON.parse(stdout)).toMatchObject({ n: 1106, tp: 210, fp: 75, fn: 85, tn: 736, withoutVerdict: 0 });
});
