import path from 'node:path';
import { z } from 'zod';
import { KEPT_CHARACTERS } from '../pageText/excerpts.ts';
import { InputError } from '../../../util/errors.ts';
import { displayPath, isFolder } from '../../../util/files.ts';
import { optionalText, readImageFile, readJson, stepsFromTurns, type TrajectoryFormat } from './trajectory.ts';

const stepSchema = z.object({
  num: z.number().int().nonnegative(),
  action: optionalText,
  reasoning: optionalText,
  url: optionalText,
  last_action_error: optionalText,
  screenshot_path: optionalText,
  axtree: optionalText,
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
function screenshotOf({ screenshot_path: stored }: RecordedStep, file: string): Buffer | undefined {
  if (!stored || stored === 'None') return undefined;
  const benchmark = path.basename(path.resolve(file, '../../..'));
  const dir = path.resolve(file, '../../../../../screenshots', benchmark, agentOf(file), idOf(file));
  if (!isFolder(dir)) {
    throw new InputError(`${displayPath(dir)} is missing. Download screenshots/ too, and keep it beside cleaned/.`);
  }
  return readImageFile(path.join(dir, path.win32.basename(stored)));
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
    const turns = steps.map((step, index) => ({
      page: { url: step.url, screenshot: screenshotOf(step, file) },
      action: step.action,
      thought: step.reasoning || undefined,
      error: steps[index + 1]?.last_action_error || undefined,
    }));
    return {
      instruction: goal,
      steps: stepsFromTurns(turns),
      answer: answerOf(steps),
      lastPageText: steps.at(-1)?.axtree?.slice(0, KEPT_CHARACTERS.lastPage) || undefined,
    };
  },
};
