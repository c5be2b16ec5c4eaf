export type Range = [low: number, high: number];

/** What one model is expected to do for one purpose. An estimate is a list of these. */
export interface CostLine {
  purpose: string;
  model: string;
  /** Absent for an agent or a judge that we do not ship, whose calls cannot be foreseen. */
  requests?: Range;
  /** Also absent where the price is unknown. */
  usd?: Range;
}

/** The total leaves out what is absent from the lines. */
export function rangeOf(lines: CostLine[], figure: 'requests' | 'usd'): Range {
  const total = (end: 0 | 1): number => lines.reduce((sum, line) => sum + (line[figure]?.[end] ?? 0), 0);
  return [total(0), total(1)];
}
