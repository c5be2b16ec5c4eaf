// A part of a report is reused only if its inputs, and the files that it wrote, are all unchanged.
// Outcomes are always read from the records, so no score comes from here.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { RunFolder } from '../data/run/runFolder.ts';
import { linkOrCopy } from '../util/copy.ts';
import { FORMAT_VERSION, formatVersion, listFolder, readRecord, writeAtomically } from '../util/files.ts';
import { hashOf } from '../util/names.ts';
import { packagePath } from '../util/paths.ts';
import { redactor } from '../util/secrets.ts';

const CACHE_FILE = 'report/cache.json';

/** `before` is a hash of the inputs, and `after` of `value` and the state of `files`. */
const partSchema = z.object({
  before: z.string(),
  after: z.string(),
  files: z.array(z.string()),
  value: z.unknown().optional(),
});
type CachedPart = z.infer<typeof partSchema>;
const cacheSchema = z.object({ formatVersion, parts: z.record(z.string(), partSchema) });

/** `hashOf` would sort the keys, which is slow. Here another order only causes the work to be done again. */
const quickHash = (...values: unknown[]): string => hashOf(Buffer.from(JSON.stringify(values)));

/** Changes when a file, or any file in a folder, is written, replaced, copied or removed. A new hard link leaves it. */
function stateOf(file: string): unknown {
  const entry = fs.lstatSync(file, { throwIfNoEntry: false });
  return entry?.isDirectory() ? listFolder(file).map(stateOf) : [file, entry?.ino, entry?.size, entry?.mtimeMs];
}

/** The files that one part touches while it is made. */
export class PartFiles {
  readonly states = new Map<string, unknown>();

  /** Also notes the file, so that the part is made again once it appears or goes. */
  exists(file: string): boolean {
    this.states.set(file, stateOf(file));
    return fs.existsSync(file);
  }

  write(file: string, content: string | Uint8Array): void {
    writeAtomically(file, content);
    this.states.set(file, stateOf(file));
  }

  link(source: string, file: string): boolean {
    if (!linkOrCopy(source, file)) return false;
    this.states.set(file, stateOf(file));
    return true;
  }
}

export class ReportCache {
  readonly #out: RunFolder;
  readonly #earlier: Map<string, CachedPart>;
  readonly #parts = new Map<string, CachedPart>();
  /** Every part depends on our code, and on the keys that are removed from what it writes. */
  readonly #common: string;

  constructor(out: RunFolder) {
    this.#out = out;
    const stored = readRecord(out.path(CACHE_FILE), cacheSchema.optional().catch(undefined));
    this.#earlier = new Map(Object.entries(stored?.parts ?? {}));
    const redact = redactor();
    const keys = Object.values(process.env).flatMap((value = '') => (redact(value) === value ? [] : value));
    this.#common = quickHash(out.dir, keys.sort(), stateOf(packagePath('package.json')), stateOf(packagePath('dist')));
  }

  /** `values` is what has been read for the part already, and `files` are the files and folders that `make` may read. */
  part<T>(name: string, inputs: { values: unknown; files: string[] }, make: (files: PartFiles) => T): T {
    const before = quickHash(this.#common, inputs.values, inputs.files.map(stateOf));
    const stateNow = (file: string): unknown => stateOf(path.resolve(this.#out.dir, file));
    let part = this.#earlier.get(name);
    if (part?.before !== before || part.after !== quickHash(part.value, part.files.map(stateNow))) {
      const touched = new PartFiles();
      const value = make(touched);
      const files = Array.from(touched.states.keys(), (file) => path.relative(this.#out.dir, file));
      part = { before, after: quickHash(value, [...touched.states.values()]), files, value };
    }
    this.#parts.set(name, part);
    return part.value as T;
  }

  /** Removes the files of `folder` that are named like a report's own, and that no part of this report has. */
  removeStale(folder: string, ownName: RegExp): void {
    const current = new Set([...this.#parts.values()].flatMap(({ files }) => files));
    for (const name of listFolder(this.#out.path(folder)).map((file) => path.basename(file))) {
      if (ownName.test(name) && !current.has(path.join(folder, name))) {
        fs.rmSync(this.#out.path(folder, name), { force: true });
      }
    }
  }

  save(): void {
    const cache = { formatVersion: FORMAT_VERSION, parts: Object.fromEntries(this.#parts) };
    writeAtomically(this.#out.path(CACHE_FILE), JSON.stringify(cache));
  }
}
