import { expect, onTestFinished, test } from 'vitest';
import { candidateGroups } from '../../agents/seeact/agent.ts';
import { userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider, type Call } from '../support/provider/index.ts';
import { episodesOf, PAGE_TASK } from './support.ts';

test('the likeliest of many elements is in the first question, which keeps the order of the page', () => {
  const elements = Array.from({ length: 80 }, (_, at) => ({ ref: `e${at}`, role: 'link', name: `Add item ${at}` }));
  const groups = candidateGroups(elements, 'the link "Add item 71"', '- link "Add item 71" [ref=e71] [url=/71]');
  expect(groups.map((group) => group.length)).toEqual([17, 17, 16]);
  expect(groups[0]![0]).toEqual({ letter: 'A', ref: 'e0', description: 'link "Add item 0"' });
  expect(groups[0]!.at(-1)).toEqual({ letter: 'Q', ref: 'e71', description: 'link "Add item 71" [url=/71]' });
});

test('seeact describes each action, grounds it, and finishes a sample task', async () => {
  const [site] = PAGE_TASK.sites;
  const query = PAGE_TASK.goal.path.split('/').at(-1).split('-').slice(0, -1).join(' ');
  const plan = [
    { action: 'click', element: 'the Unicorn button', sought: 'Unicorn' },
    { action: 'click', element: `the ${site} tile`, sought: site },
    { action: 'search', element: 'the search box at the top', text: query, sought: 'searchbox' },
    { action: 'click', element: `the result ${query}`, sought: PAGE_TASK.goal.path },
    { action: 'answer', text: 'It is open.' },
  ];
  const isDescribing = (call: Call) => call.properties.includes('element');
  const provider = await startProvider({
    reply(call) {
      if (isDescribing(call)) {
        const { action, element = null, text = null } = plan[call.turn]!;
        return { json: { analysis: 'Scripted.', action, element, text } };
      }
      if (!call.properties.includes('choice')) return judgeReply(call, { pass: true });
      const { sought } = plan[call.turn - 1]!;
      const choices = call.texts.at(-1)!.match(/^[A-Q]\. .*/gm)!;
      return { json: { choice: choices.find((choice) => choice.includes(sought!))?.[0] ?? 'none' } };
    },
  });
  onTestFinished(() => provider.close());
  const project = userProject();
  const { code, output } = await project.test(['--project=seeact', '-g', `#${PAGE_TASK.id} `], provider.envFor.openai);
  expect({ code, rejected: provider.rejected }, output).toEqual({ code: 0, rejected: [] });

  const [{ steps, answer }] = episodesOf(project.run, 'seeact');
  expect(answer).toBe('It is open.');
  expect(steps).toHaveLength(5);
  expect(steps[1].url).toBe(steps[0].url);
  expect(new URL(steps[4].url).pathname).toBe(PAGE_TASK.goal.path);
  const describing = provider.calls.filter(isDescribing);
  expect(describing[1]!.text).toContain('no element on the screen matched "the Unicorn button"');
  for (const call of describing) {
    // 16 keyframes and the screenshot, and nothing of the page's elements.
    expect(call.images).toHaveLength(17);
    expect(call.text).not.toMatch(/\[ref=|^[A-Q]\. /m);
  }
});
