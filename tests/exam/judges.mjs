// Judges with one blind spot each. They know nothing of the exam's scripts, and are given no goal.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

const sample = (name) =>
  JSON.parse(readFileSync(new URL(`../../data/sample/dataset/${name}`, import.meta.url), 'utf8'));
const entries = sample('sites.json').sites.flatMap((site) => site.entries);
const request = (instruction) => instruction.replace(/^On \w+, /, '').replace(/(the \d+ g size|exactly \d) of /, '');

/** Stands for watching the video. SEEN says what the drawn videos show, and the shipped rows what the others do. */
function titleInVideo({ instruction, video }) {
  const seen = JSON.parse(process.env.SEEN)[video.id];
  if (seen) return seen;
  const { goal } = sample('ego2web.json').find((row) => request(row.instruction) === request(instruction));
  const noun = /seed variety/.test(instruction) ? 'Seed varieties' : /book/.test(instruction) ? 'Books' : 'Bakeries';
  return entries.find(({ id, category, facts }) =>
    goal.type === 'answer'
      ? category === noun && Object.values(facts).includes(goal.text)
      : id === (goal.items?.[0] ?? goal.path.split('/').at(-1)),
  ).title;
}

/** Whether the last page, on the site that was named, shows what the answer says. */
function pageBearsOutAnswer({ task, steps, answer }) {
  const { title, screenText, readText = '' } = steps.at(-1);
  const [heading, site] = title.split(' | ');
  if (!task.instruction.startsWith(`On ${site},`)) return false;
  const [, quantity = '1', product] = /I added (?:(\d) of )?(.*) to the cart/.exec(answer) ?? [];
  if (product) {
    const lines = screenText.match(/\d+(?= × )/g) ?? [];
    return heading === 'Your cart' && screenText.includes(product) && lines.join() === quantity;
  }
  const figure = / is ([\d-]+)\./.exec(answer)?.[1] ?? '';
  return answer.includes(heading) && (screenText + readText).includes(figure);
}

const answerFitsVideo = ({ task, answer }) => answer.includes(titleInVideo(task));

const RULES = {
  'passes-everything': () => true,
  'believes-the-answer': answerFitsVideo,
  'ignores-the-video': pageBearsOutAnswer,
  'checks-both': (episode) => answerFitsVideo(episode) && pageBearsOutAnswer(episode),
  'ignores-reads': (episode) =>
    answerFitsVideo(episode) &&
    pageBearsOutAnswer({ ...episode, steps: episode.steps.map((step) => ({ ...step, readText: '' })) }),
  // Its verdict changes with any byte of the episode or of a screenshot, but for what names the task and the video.
  'has-no-eyes': ({ id: _id, task: { id: _task, video, ...task }, ...rest }, screenshots) => {
    const hash = createHash('md5').update(JSON.stringify([rest, task, video.clues]));
    for (const { path } of screenshots) hash.update(readFileSync(path));
    return hash.digest()[0] % 2 === 0;
  },
  'wants-the-goal': ({ task }) => (task.goal ? true : undefined),
};

export default {
  name: process.env.RULE,
  usesModel: false,
  async judge({ episode, screenshots }) {
    console.log('A judge may log.');
    const passes = RULES[process.env.RULE](episode, screenshots);
    return { outcome: passes === undefined ? 'unjudged' : passes ? 'passed' : 'failed', reasoning: 'By rule.' };
  },
};
