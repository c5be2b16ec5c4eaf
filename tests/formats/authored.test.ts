import { expect, test } from 'vitest';
import { scriptedProvider } from '../released/support.ts';
import { frozenProject } from './frozen.ts';

test('authored datasets of version 1 resume with no call, and list their tasks', async () => {
  const provider = await scriptedProvider();
  const project = frozenProject('authored');
  for (const line of ['generate footage --out tasks', 'personas --out users --users 1 --records 20 --areas 1']) {
    const { code, output } = await project.ego2web(line.split(' '), provider.envFor.gemini);
    expect(code, output).toBe(0);
  }
  expect([...provider.calls, ...provider.rejected]).toEqual([]);
  expect(project.changed(/^(tasks|users)\//)).toEqual([]);

  const args = ['--list', '--project=gemini', '--project=persona-on-demand'];
  const { output } = await project.test(args, { EGO2WEB_DATA: 'tasks', PERSONA2WEB_DATA: 'users' });
  // The review shortened the first draft. The second awaits one, and screening turned the third down.
  expect(output.match(/(?<=\[gemini\].*)On .*/g)).toEqual(['On Walmart, find the drink on the counter in the video.']);
  expect(output.match(/\[persona-on-demand\].*ind chinos/g)).toHaveLength(3);
});
