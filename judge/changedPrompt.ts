import { differOnlyInPrompt, judgeLabel } from '../data/run/attempt.ts';
import { mergePlans, type PlannedProject } from '../data/run/projects.ts';
import { isScored, projectResults } from '../data/run/results.ts';
import type { RunFolder } from '../data/run/runFolder.ts';

interface Continuation {
  plan: PlannedProject;
  /** What the user should know, if the judge's prompt has changed. */
  notice?: string;
}

/**
 * Gives the plan with which a run continues. If the judge's prompt has changed since `earlier`, a finished run keeps
 * the old prompt and its score. An unfinished run moves to the new prompt, so that one judge scores all its episodes.
 */
export function continueUnderJudge(run: RunFolder, earlier: PlannedProject, wanted: PlannedProject): Continuation {
  const plan = { ...wanted, replacedPrompts: earlier.replacedPrompts };
  const old = earlier.setup.judge;
  if (!old || !differOnlyInPrompt(old, plan.setup.judge)) return { plan };
  const unchanged = { ...plan, setup: { ...plan.setup, judge: old } };
  let [isFinished, episodes] = [true, 0];
  for (const result of projectResults([run], mergePlans(earlier, unchanged))) {
    isFinished &&= isScored(result);
    if (isScored(result)) episodes++;
  }
  const change = `The prompt of the judge ${judgeLabel(old)} has changed since this run began.`;
  if (isFinished) {
    const remedy = `\`ego2web judge --judge ${old.name}\` adds the new prompt's verdicts beside it.`;
    return { plan: unchanged, notice: `${change} The run is finished, so it keeps its score. ${remedy}` };
  }
  return {
    plan: { ...plan, replacedPrompts: [...(earlier.replacedPrompts ?? []), old.promptHash ?? ''] },
    notice:
      `${change} So that one judge scores the whole run, its old episodes are judged again (${episodes} had a verdict). ` +
      'The agent does not run them again, and the old verdicts are kept.',
  };
}
