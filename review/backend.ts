import fs from 'node:fs';
import path from 'node:path';
import { personKey } from '../data/run/labels/label.ts';
import { hashOf } from '../util/names.ts';
import type { ItemState, Queue } from './protocol.ts';

/** Things for one person to decide on, one after another. Requests name them by key, never by path. */
export interface ReviewBackend<Item = unknown, Form = unknown> {
  /** The script in `page/` that shows them. */
  page: 'label' | 'verify';
  session: string;
  queue(): Queue<Form>;
  item(key: string): Item & ItemState<Form>;
  /** The path of an item's screenshot or video. */
  media(key: string, name: string): string | undefined;
  /** Checks and stores a decision that was made on `version` of the item. */
  save(key: string, decision: unknown, version?: string): Promise<ItemState<Form>>;
  /** Takes the latest decision back, to what the page had `before` it. */
  undo(key: string, before?: unknown, version?: string): Promise<ItemState<Form>>;
}

/** It stays the same after a restart with the same person and folder, so that an open tab can carry on. */
export function sessionOf(page: ReviewBackend['page'], person: string, dir: string): string {
  return hashOf([page, personKey(person), fs.realpathSync(dir)]);
}

/** A refused request. Its message is safe to show on the page. */
export class HttpError extends Error {
  override name = 'HttpError';
  readonly status: number;

  constructor(status: number, reason: string) {
    super(reason);
    this.status = status;
  }
}

export function orNotFound<T>(item: T | undefined): T {
  if (item === undefined) throw new HttpError(404, 'There is no such item. Reload the page.');
  return item;
}

/** Programs written against version 0.1.0 name no version, so their saves are not checked. */
export function requireVersion(current: ItemState<unknown>, version: string | undefined): void {
  if (version === undefined || version === current.version) return;
  throw new HttpError(412, 'It was changed somewhere else after this page showed it.');
}

/** `file`, if it exists and lies in `dir` once links are followed. A run folder may come from anyone. */
export function fileWithin(dir: string, file: string | undefined): string | undefined {
  if (!file || !fs.existsSync(file)) return undefined;
  const real = fs.realpathSync(file);
  return real.startsWith(fs.realpathSync(dir) + path.sep) && fs.statSync(real).isFile() ? real : undefined;
}
