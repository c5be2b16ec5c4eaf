import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import path from 'node:path';

const packageRoot = path.dirname(createRequire(import.meta.url).resolve('playwright-ego2web/package.json'));

/** A file that ships with this package. */
export function packagePath(...segments: string[]): string {
  return path.join(packageRoot, ...segments);
}

/** Where frames, clips, captions and upload records are kept between runs. */
export function cachePath(...segments: string[]): string {
  const userCache = process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache');
  return path.resolve(process.env.EGO2WEB_CACHE || path.join(userCache, 'playwright-ego2web'), ...segments);
}

/** The bundle, and the source that its maps point at. In a checkout, the config and specs beside them are the user's. */
const CODE_FOLDERS = ['dist', 'agents', 'data', 'fixtures', 'judge', 'models', 'reporters', 'util'];

/** Whether a path, or a line of a stack, names this package's own code. */
export const isOurCode = (text: string): boolean =>
  CODE_FOLDERS.some((name) => text.includes(packagePath(name) + path.sep));
