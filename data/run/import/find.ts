import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../../util/errors.ts';
import { displayPath, listFolder } from '../../../util/files.ts';
import { agentRewardBench } from './agentRewardBench.ts';
import { browserUse } from './browserUse.ts';
import { onlineMind2Web } from './onlineMind2Web.ts';
import { isFolder, type TrajectoryFormat } from './trajectory.ts';
import { webVoyager } from './webVoyager.ts';

const FORMATS = [agentRewardBench, browserUse, webVoyager, onlineMind2Web];

/** One trajectory, not yet read. */
export interface FoundTrajectory {
  path: string;
  layout: TrajectoryFormat;
}

function walk(source: string, visited: Set<string>): FoundTrajectory[] {
  if (!fs.existsSync(source) || visited.has(fs.realpathSync(source))) return [];
  visited.add(fs.realpathSync(source));
  const inside = isFolder(source) ? listFolder(source) : [];
  // Harnesses around Browser-Use often write a result.json of their own beside its history.
  const layout =
    inside.some((file) => browserUse.matches(file)) && !isFolder(path.join(source, 'trajectory'))
      ? undefined
      : FORMATS.find((each) => each.matches(source));
  return layout ? [{ path: source, layout }] : inside.flatMap((each) => walk(each, visited));
}

/** Every trajectory in or under a file or folder, in any mix of layouts. */
export function findTrajectories(root: string): FoundTrajectory[] {
  if (!fs.existsSync(root)) throw new InputError(`${displayPath(root)} does not exist.`);
  const namesItsFolder = /^(result|interact_messages)\.json$/.test(path.basename(root));
  const sources = walk(path.resolve(namesItsFolder ? path.dirname(root) : root), new Set());
  if (sources.length > 0) return sources;
  throw new InputError(
    `${displayPath(root)} holds no trajectory in a known layout:\n` +
      '  Online-Mind2Web   <task_id>/result.json, with numbered screenshots in trajectory/\n' +
      '  Browser-Use       a JSON file that starts with {"history":\n' +
      '  WebVoyager        task<id>/interact_messages.json, beside screenshot1.png and so on\n' +
      '  AgentRewardBench  cleaned/<benchmark>/<agent>/<agent>_on_<benchmark>/<task id>.json',
  );
}
