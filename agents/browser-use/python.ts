import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { shellWord } from '../../util/names.ts';
import { packagePath } from '../../util/paths.ts';
import { readVariable } from '../../models/connection.ts';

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
