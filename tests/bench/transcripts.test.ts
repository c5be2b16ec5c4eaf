import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../browser/support.ts';
import { computer } from '../computer/support.ts';
import { runFfmpeg } from '../data/videos.ts';
import { isAgentCall, move } from '../support/benchmark.ts';
import { NO_REAL, REAL, scratch, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider, type Call } from '../support/provider/index.ts';
import { addedShare } from '../transcripts/support.ts';
import { CAPTION, longTaskFiles } from './longTask.ts';

const [TARGET, STEPS] = [0.2, 20];
const PAGE = '/usr/share/doc/python3/html/library/stdtypes.html';

function reply(call: Call) {
  const isLast = call.turn >= STEPS - 1;
  const scroll = computer({ type: 'scroll', x: 600, y: 300, scroll_x: 0, scroll_y: 600 });
  if (call.properties.includes('scene')) return { json: CAPTION };
  if (call.body.tools) return isLast ? { text: 'Done.' } : { toolCalls: [scroll] };
  if (!isAgentCall(call)) return judgeReply(call);
  return isLast ? move('answer', { text: 'Done.' }) : move('scroll_down');
}

// One task in a folder of its own is the worst case, because nothing shares its pictures.
test.skipIf(NO_REAL || !fs.existsSync(PAGE))(
  "what transcripts add to 20 steps through Python's manual, with three minutes of a real walk",
  async () => {
    const video = path.join(scratch(), 'walk.mp4');
    const encoding = '-t 180 -an -r 2.3 -vf scale=1280:-2 -preset ultrafast'.split(' ');
    runFfmpeg('-stream_loop', '20', '-i', path.join(REAL, 'gopro/gopro-walk.mp4'), ...encoding, video);
    const files = { ...longTaskFiles('64x64', '00:10-00:20'), 'data/ego2web_video/v.mp4': fs.readFileSync(video) };
    const site = await serve({ '/': fs.readFileSync(PAGE, 'utf8') });
    const provider = await startProvider({ reply, keepCalls: false });
    onTestFinished(() => provider.close());
    const env = { ...provider.env, EGO2WEB_DATA: 'data', EGO2WEB_START_URL: site.origin };
    for (const name of ['gemini', 'gpt', 'claude', 'gpt-computer-use']) {
      const project = userProject(files);
      const { code, output } = await project.test([`--project=${name}`], { ...env, EGO2WEB_CACHE: scratch() });
      expect(code, output).toBe(0);
      const [share, withoutAllure] = [addedShare(project.run), addedShare(project.run, /^allure-results/)];
      console.log(
        `${name}: ${(100 * share).toFixed(1)}%, or ${(100 * withoutAllure).toFixed(1)}% without Allure's results`,
      );
      expect.soft(share, name).toBeLessThanOrEqual(TARGET);
    }
  },
);
