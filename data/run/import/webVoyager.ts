import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { isFolder } from '../../../util/files.ts';
import { NO_ACTION, numberedImages, OPENING, readImageFile, readJson } from './trajectory.ts';
import type { ImportedStep, TrajectoryFormat } from './trajectory.ts';

const MESSAGES_FILE = 'interact_messages.json';

const partsSchema = z
  .array(z.object({ text: z.string().optional() }))
  .transform((parts) => parts.map(({ text }) => text ?? '').join('\n'));
const messagesSchema = z.array(z.object({ role: z.string(), content: z.union([z.string(), partsSchema]) }));

function splitTurn(content: string): { thought?: string; action: string } {
  const match = /^(.*?)\bAction:(.*)$/s.exec(content);
  const thought = (match?.[1] ?? content).replace(/^\s*Thought:/, '').trim();
  return { thought: thought || undefined, action: match?.[2]?.trim() ?? NO_ACTION };
}

/** `task<id>/interact_messages.json`, beside `screenshot1.png` and so on, each taken before that turn's action. */
export const webVoyager: TrajectoryFormat = {
  name: 'webvoyager',
  // The messages are written last, so a run that crashed leaves only screenshots.
  matches: (dir) =>
    fs.existsSync(path.join(dir, MESSAGES_FILE)) ||
    (isFolder(dir) && path.basename(dir).startsWith('task') && fs.existsSync(path.join(dir, 'screenshot1.png'))),
  idOf: (dir) => path.basename(dir).replace(/^task[_-]?(?=.)/, ''),
  read(dir) {
    const messages = readJson(path.join(dir, MESSAGES_FILE), messagesSchema);
    const images = numberedImages(dir);
    const screenshotAfter = (actions: number): Buffer | undefined => {
      const found = images.find(({ number }) => number === actions + 1);
      return found && readImageFile(found.file);
    };
    const request = messages.find(({ role }) => role === 'user')?.content ?? '';
    const [, instruction, url] = /Now given a task:(.+?)Please interact with (\S+)/s.exec(request) ?? [];
    const steps: ImportedStep[] = [{ action: OPENING, url, screenshot: screenshotAfter(0) }];
    for (const [index, { role, content }] of messages.entries()) {
      if (role !== 'assistant') continue;
      const turn = splitTurn(content);
      const answer = /^ANSWER\b[;: ]*(.*)$/s.exec(turn.action)?.[1];
      if (answer !== undefined) return { instruction, steps, answer: answer.replace(/^\[([^\]]*)\]$/, '$1') };
      // After a failed action the tool sends its complaint in place of an observation.
      const next = messages[index + 1]?.content;
      const error = next?.includes('Observation:') ? undefined : next;
      steps.push({ ...turn, error, screenshot: screenshotAfter(steps.length) });
    }
    return { instruction, steps };
  },
};
