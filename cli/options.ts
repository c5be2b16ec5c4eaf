import fs from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError } from 'commander';

/** Reads an option's value. */
export function wholeNumber(min: number, max = Infinity): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min}${max === Infinity ? '' : ` to ${max}`}.`);
  };
}

/** Reads the path of a folder to write to, which need not exist yet. */
export function folderToWrite(text: string): string {
  let nearest = text;
  while (!fs.existsSync(nearest) && path.dirname(nearest) !== nearest) nearest = path.dirname(nearest);
  if (fs.statSync(nearest).isDirectory()) return text;
  throw new InvalidArgumentError(`${nearest} is a file. Name a folder.`);
}
