import { readFileSync } from 'node:fs';
import path from 'node:path';
import { rows } from '../support/benchmark.ts';
import { ROOT } from '../support/commands.ts';

export const CLIP = readFileSync(path.join(ROOT, 'data/sample/dataset/ego2web_video', `${rows(1)[0]!.vid}.mp4`));
export const TASK_SPEC = readFileSync(path.join(ROOT, 'tests/ego2web.spec.ts'));

/** A user's web server, on a free port that Playwright puts in APP_URL. */
export const SERVER = `require('node:http').createServer((_, response) => response.end('My app')).listen(0, '127.0.0.1', function () {
  console.log('at http://127.0.0.1:' + this.address().port + '/');
});`;
export const WEB_SERVER = `{ command: 'node server.cjs', wait: { stdout: /at (?<app_url>\\S+)\\s/ } }`;

/** Each listed test as `project title`. A project with no name is `-`. */
export const listed = (output: string) =>
  [...output.matchAll(/^ {2}(?:\[(.+?)\] › )?\S+:\d+:\d+ › (#\S+|.*)/gm)].map(
    ([, project = '-', title]) => `${project} ${title}`,
  );

/** The names of the test cases in a JUnit file. */
export const junitCases = (...file: string[]) =>
  [...readFileSync(path.join(...file), 'utf8').matchAll(/<testcase name="(#\S+|[^"]*)/g)].map(([, name]) => name);
