import { expect, persona2webTasks, test } from 'playwright-ego2web';

for (const task of persona2webTasks()) {
  test(task.title, task.details, async ({ agent, history, hasJudge }) => {
    const episode = await agent.run(task.instruction, history);
    // Without a key no model can judge, so the sample is scored by its goals.
    if (hasJudge) await expect(episode).toPassPersona2WebJudge();
    else await expect(episode).toReachGoal();
  });
}
