// Each `*-v1.json` here is a folder as version 0.1.0 wrote it. Never edit one: add a file for each new format version.
// The runs were scripted against the loopback provider, so they hold no model's score. Their Allure results and
// HTML reports are left out. The run on the sample also lacks its evidence, and its screenshots were shrunk.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { releasedProject } from '../released/support.ts';
import { filesUnder } from '../support/benchmark.ts';
import { readJson, type Env } from '../support/commands.ts';
import type { Provider } from '../support/provider/index.ts';

type Frozen = 'half-finished' | 'finished' | 'sample' | 'authored';

/** File contents by path. */
export function frozenFiles(name: Frozen): Record<string, string | Buffer> {
  const stored: Record<string, string | { base64: string }> = readJson(import.meta.dirname, `${name}-v1.json`);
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

/** The small datasets of `finished`: two tasks on a video in `data`, and one request at three levels in `users`. */
export const smallDatasets = () =>
  Object.fromEntries(Object.entries(frozenFiles('finished')).filter(([file]) => /^(data|users)\//.test(file)));
