import type { ScoreName } from '../../data/run/labels/label.ts';
import type { Task } from '../../data/tasks/task.ts';
import type { Scale } from '../protocol.ts';
import type { LabelExtras } from './benchmarks.ts';

const SCALE: Scale<ScoreName> = {
  questions: [
    { name: 'website', title: 'Website', hint: "Did it find and use this user's site?" },
    { name: 'preference', title: 'Preference', hint: "Did it find and apply this user's preferences?" },
    { name: 'intent', title: 'Intent', hint: 'Did it do the task, personalisation aside?' },
  ],
  grades: [
    { value: 0, title: 'No' },
    { value: 0.5, title: 'Partly' },
    { value: 1, title: 'Fully' },
  ],
};

export function persona2webExtras({ instruction, persona }: Task): LabelExtras | undefined {
  if (!persona) return undefined;
  const text = persona.explicitInstruction;
  const facts = text && text !== instruction ? [{ title: 'What the user means (not shown to the agent)', text }] : [];
  return { facts, scale: SCALE, hasHistory: true };
}
