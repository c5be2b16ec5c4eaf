// Each `*-v1.json` here is a folder as version 0.1.0 wrote it. Never edit one: add a file for each new format version.
// The runs were scripted against the loopback provider, so they hold no model's score. Their Allure results and
// HTML reports are left out. The run on the sample also lacks its evidence, and its screenshots were shrunk.
//
// Each `*-0.2.0.json` is a folder as version 0.2.0 wrote it, with its Allure results and without its HTML report. Paths
// and the host name were replaced. The exam was given 4 of its 88 scripts, and its pictures and clips were shrunk before
// it was judged. It lacks its lock, which a resume would watch for 15 s. The killed run has its lock, and lacks the 16 MB
// that it had set aside.
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { releasedProject, SCAFFOLD_0_2_0 } from '../released/support.ts';
import { filesUnder } from '../support/benchmark.ts';
import { readJson, ROOT, type Env } from '../support/commands.ts';
import type { Provider } from '../support/provider/index.ts';

type Frozen020 = 'finished-0.2.0' | 'half-finished-0.2.0' | 'half-finished-exam-0.2.0';
type Frozen = 'half-finished' | 'finished' | 'sample' | 'authored' | Frozen020;

/** File contents by path. */
export function frozenFiles(name: Frozen): Record<string, string | Buffer> {
  const source = name.endsWith('-0.2.0') ? `${name}.json` : `${name}-v1.json`;
  const stored: Record<string, string | { base64: string }> = readJson(import.meta.dirname, source);
  return Object.fromEntries(
    Object.entries(stored).map(([file, content]) => [
      file,
      typeof content === 'string' ? content : Buffer.from(content.base64, 'base64'),
    ]),
  );
}

/**
 * A user's project with the released config and specs, and a frozen folder in it.
 *
 * `half-finished` has two projects. In `gemini`, task-0 passed, task-1 failed and has a label, task-2 has only an
 * error, task-3 has an episode and no verdict, task-4 has only steps, and task-5 never started. In `persona-on-demand`,
 * level 2 passed, level 1 has an episode and no verdict, and level 0 never started.
 * `finished` has task-0, task-1 and the three levels, of which only task-1 failed.
 */
export function frozenProject(name: Frozen, files: Record<string, string | Buffer> = {}) {
  const frozen = frozenFiles(name);
  const project = releasedProject({ ...frozen, ...files });
  return {
    ...project,
    /** The command that made `half-finished` and `finished`. */
    resume: (provider: Provider, args = ['--project=gemini', '--project=persona-on-demand'], env: Env = {}) =>
      project.test([...args, '--workers=1'], {
        ...provider.envFor.gemini,
        EGO2WEB_DATA: 'data',
        PERSONA2WEB_DATA: 'users',
        PERSONA2WEB_EMBEDDINGS: 'gemini/gemini-embedding-001',
        EGO2WEB_MIN_SUCCESS: '0',
        ...env,
      }),
    /** Those frozen files whose path matches and that are now gone or differ by a byte. It throws if none matches. */
    changed(pattern: RegExp) {
      const matching = Object.entries(frozen).filter(([file]) => pattern.test(file));
      if (matching.length === 0) throw new Error(`No frozen file matches ${pattern}.`);
      const present = new Set(filesUnder(project.dir));
      const isKept = (file: string, content: string | Buffer) =>
        present.has(file) && readFileSync(file).equals(Buffer.from(content));
      return matching.filter(([file, content]) => !isKept(path.join(project.dir, file), content)).map(([file]) => file);
    },
  };
}

/**
 * The same for a folder of version 0.2.0. The spec of both runs adds a step, a label, an attachment and a line of output.
 * Their words end in "at work" where the episode was made, and in "in a replay" under any command of a test.
 *
 * `finished-0.2.0` has two projects. In `gemini-rewatch`, task-0 was restarted after a provider's error, looked twice and
 * passed. Task-1 ran again because its video changed, and failed. Both have a label and a screen video. In
 * `persona-on-demand`, level 2 passed.
 * `half-finished-0.2.0` is `gpt` on a subset of four tasks. Task-1 failed, task-2 is unjudged, the command was killed
 * during task-4, and task-5 never started.
 * `half-finished-exam-0.2.0` is in `exam`. The command was killed while it waited for the third verdict of four.
 */
export function frozenProject020(name: Frozen020, files: Record<string, string | Buffer> = {}) {
  const project = frozenProject(name, { ...SCAFFOLD_0_2_0, ...frozenFiles(name), ...files });
  const library = 'node_modules/allure-js-commons';
  symlinkSync(path.join(ROOT, library), path.join(project.dir, library));
  return project;
}

/** The small datasets of `finished`: two tasks on a video in `data`, and one request at three levels in `users`. */
export const smallDatasets = () =>
  Object.fromEntries(Object.entries(frozenFiles('finished')).filter(([file]) => /^(data|users)\//.test(file)));
