import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { InputError } from '../../../util/errors.ts';
import { displayPath, listFolder } from '../../../util/files.ts';
import type { Step } from '../records.ts';
import { readJsonFile } from '../../tasks/table/index.ts';

export type ImportedStep = Partial<Pick<Step, 'thought' | 'error' | 'url' | 'title'>> & {
  action: string;
  /** The page after the action. */
  screenshot?: Buffer;
};

/** What another tool recorded of one attempt. It has no place for that tool's own opinion of success. */
export interface Trajectory {
  /** The task's id, if the files give one. It takes precedence over the folder's name. */
  id?: string;
  instruction?: string;
  /** The first is the start page. */
  steps: ImportedStep[];
  answer?: string;
  lastPageText?: string;
  startedAt?: Date;
  durationMs?: number;
}

/** One tool's way of storing a trajectory. */
export interface TrajectoryFormat {
  name: string;
  /** Whether this file or folder is meant to be one trajectory, even a damaged one. */
  matches(source: string): boolean;
  /** The task's id as far as the path tells. */
  idOf(source: string): string;
  /** For a layout that holds several agents' attempts at the same tasks. */
  agentOf?(source: string): string;
  read(source: string): Trajectory;
}

/** One episode in another tool's layout: a JSON document, and the pictures that it names. */
export interface ExportedFiles {
  name: string;
  document: object;
  /** The files to copy, by their path in the export. */
  pictures: Map<string, string>;
}

export const OPENING = 'open the start page';
export const NO_ACTION = '(no action)';

/** Python tools write null for a text that they lack. */
export const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined);

/** What a tool recorded at one moment: the page as it was, and what the agent then did, if anything. */
interface RecordedTurn extends Partial<Pick<ImportedStep, 'action' | 'thought' | 'error'>> {
  page: Pick<ImportedStep, 'url' | 'title' | 'screenshot'>;
}

/** A turn holds the page before its action, and a step the page after it, which is the next turn's. */
export function stepsFromTurns(turns: RecordedTurn[]): ImportedStep[] {
  const taken = turns.flatMap(({ action, thought, error }, index) => {
    const next = turns[index + 1];
    return next || action ? { action: action?.trim() || NO_ACTION, thought, error, ...next?.page } : [];
  });
  return [{ action: OPENING, ...turns[0]?.page }, ...taken];
}

export function readJson<T>(file: string, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(readJsonFile(file));
  if (parsed.success) return parsed.data;
  throw new InputError(`${displayPath(file)} is not in the expected form.\n${z.prettifyError(parsed.error)}`);
}

export function checkedImage(data: Buffer, where: string): Buffer {
  const isImage = data.toString('latin1', 1, 4) === 'PNG' || data.toString('hex', 0, 3) === 'ffd8ff';
  if (!isImage) throw new InputError(`${where} is not a PNG or JPEG image.`);
  return data;
}

export function readImageFile(file: string): Buffer {
  return checkedImage(fs.readFileSync(file), displayPath(file));
}

/** The images in a folder by the first number in their names, so that 10 comes after 9. */
export function numberedImages(dir: string): { number: number; file: string }[] {
  return listFolder(dir)
    .flatMap((file) => {
      const digits = /(\d+).*\.(?:png|jpe?g)$/i.exec(path.basename(file))?.[1];
      return digits === undefined ? [] : [{ number: Number(digits), file }];
    })
    .sort((a, b) => a.number - b.number);
}
