import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { isFolder } from '../../../util/files.ts';
import { InputError } from '../../../util/errors.ts';
import { checkedImage, optionalText, readImageFile, readJson, stepsFromTurns } from './trajectory.ts';
import type { TrajectoryFormat } from './trajectory.ts';

const elementSchema = z.object({
  tag_name: optionalText,
  node_name: optionalText,
  ax_name: optionalText,
  attributes: z.record(z.string(), z.unknown()).nullish(),
});

/** Early versions nest the plan in `current_state` and embed screenshots; later ones flatten it and name files. */
const itemSchema = z.object({
  model_output: z
    .object({
      current_state: z.object({ next_goal: optionalText }).nullish(),
      next_goal: optionalText,
      action: z.array(z.record(z.string(), z.unknown())),
    })
    .nullish(),
  result: z.array(z.object({ is_done: z.boolean().nullish(), extracted_content: optionalText, error: optionalText })),
  state: z.object({
    url: optionalText,
    title: optionalText,
    screenshot: optionalText,
    screenshot_path: optionalText,
    interacted_element: z.array(elementSchema.nullable()).nullish(),
  }),
  state_message: optionalText,
  metadata: z.object({ step_start_time: z.number(), step_end_time: z.number() }).nullish(),
});
type HistoryItem = z.infer<typeof itemSchema>;

const historySchema = z.object({ history: z.array(itemSchema).min(1) });
const GENERIC_NAME = /^(agent[_-]?)?history$/i;

function screenshotOf({ state }: HistoryItem, dir: string): Buffer | undefined {
  const { screenshot: inline, screenshot_path: recorded } = state;
  if (inline) return checkedImage(Buffer.from(inline.replace(/^data:.*?,/, ''), 'base64'), 'A screenshot in it');
  if (!recorded) return undefined;
  // The recorded path is usually in a temporary folder of the machine that ran the agent.
  const name = path.win32.basename(recorded);
  const file = [path.resolve(dir, recorded), path.join(dir, 'screenshots', name)].find((each) => fs.existsSync(each));
  if (!file)
    throw new InputError(`Its screenshot ${recorded} is gone. Put ${name} in screenshots/ beside the history.`);
  return readImageFile(file);
}

function describeElement(element: z.infer<typeof elementSchema>): string {
  const { 'aria-label': label, placeholder, href } = element.attributes ?? {};
  const name = [element.ax_name, label, placeholder, href].find((each) => typeof each === 'string' && each !== '');
  return ` on <${(element.tag_name ?? element.node_name ?? 'element').toLowerCase()}> ${JSON.stringify(name) ?? ''}`.trimEnd();
}

/** The actions that ran, which are those with a result. `done` is the agent's claim, and no action. */
function actionsOf({ model_output, result, state }: HistoryItem): string[] {
  return (model_output?.action ?? []).slice(0, result.length).flatMap((action, index) => {
    const element = state.interacted_element?.[index];
    return Object.entries(action)
      .filter(([name, parameters]) => name !== 'done' && parameters !== null)
      .map(([name, parameters]) => `${name} ${JSON.stringify(parameters)}${element ? describeElement(element) : ''}`);
  });
}

function startsLikeHistory(file: string): boolean {
  const head = Buffer.alloc(200);
  const descriptor = fs.openSync(file, 'r');
  fs.readSync(descriptor, head);
  fs.closeSync(descriptor);
  return /\{\s*"history"\s*:/.test(head.toString('latin1').replaceAll('\0', ''));
}

/** The JSON file that Browser-Use's `save_to_file` and `save_history` write. */
export const browserUse: TrajectoryFormat = {
  name: 'browser-use',
  matches: (file) =>
    /\.json$/i.test(file) && !isFolder(file) && (GENERIC_NAME.test(path.parse(file).name) || startsLikeHistory(file)),
  idOf(file) {
    const { name, dir } = path.parse(file);
    return GENERIC_NAME.test(name) ? path.basename(dir) : name;
  },
  read(file) {
    const { history } = readJson(file, historySchema);
    const turns = history.map((item) => ({
      page: { url: item.state.url, title: item.state.title, screenshot: screenshotOf(item, path.dirname(file)) },
      action: actionsOf(item).join(', then '),
      thought: item.model_output?.next_goal ?? item.model_output?.current_state?.next_goal,
      error: item.result.find(({ error }) => error)?.error,
    }));
    const message = history.find((item) => item.state_message)?.state_message ?? '';
    const times = history.flatMap(({ metadata }) =>
      metadata ? [metadata.step_start_time, metadata.step_end_time] : [],
    );
    const [start, end] = [times[0], times.at(-1)];
    return {
      instruction: /<user_request>(.*?)<\/user_request>/s.exec(message)?.[1],
      steps: stepsFromTurns(turns),
      answer: history.at(-1)?.result.find((result) => result.is_done)?.extracted_content,
      ...(start && end ? { startedAt: new Date(start * 1000), durationMs: Math.round((end - start) * 1000) } : {}),
    };
  },
};
