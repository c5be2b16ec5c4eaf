import { columnKey, type TableRow } from '../../tasks/table/index.ts';

const SUCCESS = /^(true|t|yes|y|success|successful|succeeded|pass|passed|correct|ok)$/;
const FAILURE = /^(false|f|no|n|failure|fail|failed|unsuccessful|not-success(ful)?|incorrect|blocked|not-executable)$/;
const UNDECIDED = /^(unsure|unknown|unclear|n-?a|nan|null|none|skip|skipped|tie|error|unjudged|missing)$/;

/** A cell of any table format as trimmed text. */
export function cellOf(row: TableRow, header: string | undefined): string {
  const cell = header === undefined ? '' : (row.cells[columnKey(header)] ?? '');
  return typeof cell === 'string' ? cell : JSON.stringify(cell);
}

/** Titles show 12 as #12, and data frames save it as 12.0. */
export function taskIdIn(text: string): string {
  return text.replace(/^#?(\d+)(\.0+)?$/, '$1');
}

/** Reads `0.5`, `0,5`, `5E-01` and `50%`. */
export function numberIn(text: string): number | undefined {
  const [, digits, percent] = /^(\d*[.,]?\d+(?:e[+-]?\d+)?)\s*(%?)$/i.exec(text.slice(0, 40).normalize('NFKC')) ?? [];
  return digits === undefined ? undefined : Number(digits.replace(',', '.')) / (percent ? 100 : 1);
}

/** Matches whole words only, so "unsuccessful" is never read as a success. Gives undefined for any other text. */
export function answerIn(text: string): boolean | 'undecided' | undefined {
  const number = numberIn(text);
  const word = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_/]+/g, '-')
    .replace(/\.$/, '');
  if (number === 0 || number === 1) return number === 1;
  if (SUCCESS.test(word) || /^[✓✔✅]\uFE0F?$/u.test(text)) return true;
  if (FAILURE.test(word) || /^[✗✘❌]\uFE0F?$/u.test(text)) return false;
  return UNDECIDED.test(word) || /^[-–—?]*$/.test(text) ? 'undecided' : undefined;
}
