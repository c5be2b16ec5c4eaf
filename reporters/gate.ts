import { variableFor } from '../data/settings.ts';
import { percent, printable } from './format.ts';
import { scoredCount } from './stats/score.ts';
import type { Summary } from './summary/summary.ts';

/** Met only if every agent is complete and at or above `min`. */
export function checkMinSuccess(summary: Summary, min: number): { ok: boolean; message: string } {
  const problems = Object.entries(summary.agents).flatMap(([name, agent]) => {
    const scored = scoredCount(agent);
    if (!agent.complete) return [`${name} is partial (${scored} of ${agent.total} scored)`];
    return (agent.successRate ?? 0) < min
      ? [`${name} has ${percent(agent.successRate)} (${agent.passed}/${scored})`]
      : [];
  });
  const ok = summary.complete && problems.length === 0;
  const reasons = printable(problems.join(', ')) || 'no task was planned';
  const met = Object.values(summary.agents).some(({ subset }) => subset) ? 'met, on a subset' : 'met';
  return { ok, message: `${variableFor('minSuccess')}=${min} is ${ok ? met : `not met: ${reasons}`}.` };
}
