import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { rememberIn } from '../../util/cache.ts';
import { InputError } from '../../util/errors.ts';
import { cachePath, packagePath } from '../../util/paths.ts';
import { withRetries } from '../../models/calls/retry.ts';
import { connectionFor, type Connection, readVariable } from '../../models/connection.ts';
import type { AgentContext } from '../agent.ts';
import { runCommand } from '../command/conversation.ts';
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { displayPath } from '../../util/files.ts';
import { shellWord } from '../../util/names.ts';

const REQUIREMENTS = packagePath('agents/browser-use/requirements.txt');
const IS_WINDOWS = process.platform === 'win32';
const VENV_PYTHON = IS_WINDOWS ? '.venv/Scripts/python.exe' : '.venv/bin/python';
const SYSTEM_PYTHON = IS_WINDOWS ? 'python' : 'python3';
/** Reads the version without importing the package, which takes seconds. */
const PRINT_VERSION = "from importlib.metadata import version; print(version('browser-use'))";

/** `EGO2WEB_PYTHON`, else the project's `.venv`, else the one on the PATH. */
export function findPython(): string {
  return readVariable('EGO2WEB_PYTHON') ?? (existsSync(VENV_PYTHON) ? path.resolve(VENV_PYTHON) : SYSTEM_PYTHON);
}

/** The adapter uses the package's internals, so it accepts only the version that it was tested with. */
export async function requireBrowserUse(): Promise<void> {
  const python = findPython();
  const pinned = /==(\S+)/.exec(readFileSync(REQUIREMENTS, 'utf8'))?.[1];
  const installed = await promisify(execFile)(python, ['-c', PRINT_VERSION]).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
  if (installed === pinned) return;
  const found = installed ? `${python} has ${installed}` : `it was not found with ${python}`;
  const install = `${VENV_PYTHON} -m pip install -r ${shellWord(displayPath(REQUIREMENTS))}`;
  const unset = readVariable('EGO2WEB_PYTHON')
    ? 'Then unset EGO2WEB_PYTHON.'
    : 'Or name another Python in EGO2WEB_PYTHON.';
  throw new InputError(
    `The browser-use agent needs the Python package browser-use ${pinned}, but ${found}. ` +
      `Install it with Python 3.11 or newer:\n\n  ${SYSTEM_PYTHON} -m venv .venv && ${install}\n\n${unset}`,
  );
}

/** Longer than the adapter may spend on one batch of actions. */
const SILENCE_SECONDS = 900;

/** With these the package talks to nobody but the browser and the model. */
export const NO_CALLS_HOME = {
  ANONYMIZED_TELEMETRY: 'false',
  BROWSER_USE_CLOUD_SYNC: 'false',
  BROWSER_USE_CLOUD_HINTS: 'false',
  BROWSER_USE_VERSION_CHECK: 'false',
  BROWSER_USE_CALCULATE_COST: 'false',
};

/** The address of the raw video in Gemini's file store, if the agent gets one. Real footage is too large to inline. */
async function uploadedVideo({ video, signal }: AgentContext, connection: Connection): Promise<string> {
  const clip = video?.parts.find((part) => part.type === 'video');
  if (!clip) return '';
  if (connection.provider !== 'gemini') {
    throw new InputError(
      `Browser-Use cannot send video to ${connection.id}. Set EGO2WEB_PERCEPTION to keyframes or captions.`,
    );
  }
  const { clientFor } = await import('../../models/sdk/gemini.ts');
  const { Uploads } = await import('../../models/sdk/geminiFiles.ts');
  const remember = rememberIn(cachePath('uploads'));
  return withRetries(connection, { signal }, (options) =>
    new Uploads(clientFor(connection), connection, options, remember).uriOf(clip),
  );
}

/** The Python package Browser-Use on the project's model, as a command agent. */
export async function run(context: AgentContext): Promise<string | undefined> {
  const connection = connectionFor(context.model.id);
  const videoUri = await uploadedVideo(context, connection);
  // The package leaves its screenshots and downloads in the temporary folder.
  const scratch = await mkdtemp(path.join(tmpdir(), 'ego2web-browser-use-'));
  const env = {
    ...NO_CALLS_HOME,
    BROWSER_USE_LOGGING_LEVEL: 'warning',
    BROWSER_USE_CONFIG_DIR: scratch,
    TMPDIR: scratch,
    EGO2WEB_AGENT_VIDEO: videoUri,
  };
  const command = [findPython(), packagePath('agents/browser-use/adapter.py')];
  try {
    return await runCommand(
      { name: 'browser-use', command, env, gateway: true, silenceSeconds: SILENCE_SECONDS },
      context,
    );
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
