import { ego2webTasks, expect, test } from 'playwright-ego2web';

for (const task of ego2webTasks()) {
  test(task.title, task.details, async ({ agent, video, history, hasJudge }) => {
    const episode = await agent.run(task.instruction, video, history);
    // Without a key no model can judge, so the sample is scored by its goals.
    if (hasJudge) await expect(episode).toPassEgo2WebJudge();
    else await expect(episode).toReachGoal();
  });
}
