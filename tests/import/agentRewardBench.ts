const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** A PNG that carries its step's number after its end. */
export const pictureOf = (num: number) => Buffer.concat([Buffer.from(PIXEL, 'base64'), Buffer.from([num])]);

/** A stand-in for one trajectory's files, in the layout that AgentRewardBench's own package writes. */
export function standIn(agent: string, id: string, steps: object[]): Record<string, string | Buffer> {
  const benchmark = id.split('.')[0];
  const picture = (num: number) => `screenshots/${benchmark}/${agent}/${id}/screenshot_step_${num}.png`;
  const head = { benchmark, agent, goal: `Do ${id}.\n` };
  const recorded = steps.map((step, num) => ({
    num,
    reasoning: null,
    action: null,
    screenshot_path: `trajectories/${picture(num)}`,
    url: `http://shop.test/${num}`,
    last_action_error: '',
    axtree: `RootWebArea 'Page ${num}'`,
    ...step,
  }));
  return {
    [`cleaned/${benchmark}/${agent}/${agent}_on_${benchmark}/${id}.json`]: JSON.stringify({
      ...head,
      summary_info: { cum_reward: 1 },
      steps: recorded,
    }),
    [`judgments/${benchmark}/${agent}/aer/${id}.json`]: JSON.stringify(head),
    ...Object.fromEntries(steps.map((_, num) => [picture(num), pictureOf(num)])),
  };
}
