import path from 'node:path';
import { z } from 'zod';
import { KEPT_CHARACTERS } from '../pageText/excerpts.ts';
import { InputError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { isFolder, OPENING, readImageFile, readJson, type ImportedStep, type TrajectoryFormat } from './trajectory.ts';

const words = z.string().nullish();
const stepSchema = z.object({
  num: z.number().int().nonnegative(),
  action: words,
  reasoning: words,
  url: words,
  last_action_error: words,
  screenshot_path: words,
  axtree: words,
});
type RecordedStep = z.infer<typeof stepSchema>;
const trajectorySchema = z.object({ goal: z.string(), steps: z.array(stepSchema).min(1) });

/** BrowserGym's two ways to speak to the user. Each takes a Python string. */
const MESSAGE = /\b(?:send_msg_to_user|report_infeasible)\(\s*(?:\w+\s*=\s*)?("""|'''|"|')((?:\\.|[^\\])*?)\1\s*\)/gs;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\\': '\\', '"': '"', "'": "'" };

function answerOf(steps: RecordedStep[]): string | undefined {
  const text = steps.flatMap(({ action }) => [...(action ?? '').matchAll(MESSAGE)]).at(-1)?.[2];
  return text?.replace(/\\(?:u([\da-f]{4})|(.))/gis, (whole, code?: string, letter?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter ?? ''] ?? whole),
  );
}

const idOf = (file: string): string => path.parse(file).name;
const agentOf = (file: string): string => path.basename(path.resolve(file, '../..'));

/** The stored path depends on where its authors ran their script, so only the file's name is taken from it. */
function pageOf({ url, screenshot_path: stored }: RecordedStep, file: string): Omit<ImportedStep, 'action'> {
  if (!stored || stored === 'None') return { url: url ?? undefined };
  const benchmark = path.basename(path.resolve(file, '../../..'));
  const dir = path.resolve(file, '../../../../../screenshots', benchmark, agentOf(file), idOf(file));
  if (!isFolder(dir)) {
    throw new InputError(`${displayPath(dir)} is missing. Download screenshots/ too, and keep it beside cleaned/.`);
  }
  return { url: url ?? undefined, screenshot: readImageFile(path.join(dir, path.win32.basename(stored))) };
}

/** A recorded step holds the page before its action, so that action's page and error are the next step's. */
function stepsOf(steps: RecordedStep[], file: string): ImportedStep[] {
  return steps.flatMap((step, index) => {
    const opening = index === 0 ? [{ action: OPENING, ...pageOf(step, file) }] : [];
    const next = steps[index + 1];
    const taken = {
      action: step.action?.trim() || '(no action)',
      thought: step.reasoning || undefined,
      error: next?.last_action_error || undefined,
      ...(next && pageOf(next, file)),
    };
    return next || step.action ? [...opening, taken] : opening;
  });
}

/** `cleaned/<benchmark>/<agent>/<agent>_on_<benchmark>/<task id>.json`. The files in `judgments/` do not match. */
export const agentRewardBench: TrajectoryFormat = {
  name: 'agent-reward-bench',
  matches: (file) =>
    /\.json$/i.test(file) && !isFolder(file) && path.basename(path.dirname(file)).startsWith(`${agentOf(file)}_on_`),
  idOf,
  agentOf,
  read(file) {
    const { goal, steps: recorded } = readJson(file, trajectorySchema);
    const steps = recorded.toSorted((a, b) => a.num - b.num);
    return {
      instruction: goal,
      steps: stepsOf(steps, file),
      answer: answerOf(steps),
      lastPageText: steps.at(-1)?.axtree?.slice(0, KEPT_CHARACTERS.lastPage) || undefined,
    };
  },
};
