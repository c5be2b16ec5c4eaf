import { InvalidArgumentError } from 'commander';

/** Reads an option's value. */
export function wholeNumber(min: number, max = Infinity): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min}${max === Infinity ? '' : ` to ${max}`}.`);
  };
}
