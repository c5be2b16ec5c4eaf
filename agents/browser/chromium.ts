import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import { InputError } from '../../util/errors.ts';

/** Chrome comes first because it plays H.264, which some builds of Chromium cannot, as on GitHub's runners. */
const PROGRAMS = ['google-chrome-stable', 'google-chrome', 'chromium', 'chromium-browser'];

/** The browser to launch: `EGO2WEB_CHROMIUM`, else the first on the PATH, else undefined for Playwright's own. */
export function findChromium(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const folders = (env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const onPath = (name: string): string[] => folders.map((folder) => path.resolve(folder, name));
  const wanted = env.EGO2WEB_CHROMIUM?.trim();
  if (!wanted) return PROGRAMS.flatMap(onPath).find(isProgram);
  const found = [path.resolve(wanted), ...onPath(wanted)].find(isProgram);
  if (found) return found;
  throw new InputError(
    `EGO2WEB_CHROMIUM is "${wanted}", but there is no such program. Give the path of Chromium or Chrome, or unset it.`,
  );
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
