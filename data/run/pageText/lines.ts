// A page's text is kept as lines, with headings and table rows written as in Markdown.

export const headingLine = (text: string): string => `# ${text}`;
export const rowLine = (cells: string[]): string => `| ${cells.join(' | ')} |`;
/** Follows a table's header row. */
export const HEADER_RULE = '|---|';

/** The heading above a line and, in a table, the header row. Without them a bare figure means nothing. */
export function linesAbove(lines: string[], index: number): string[] {
  const heading = lines.findLastIndex((line, at) => at <= index && line.startsWith('# '));
  let rule = index;
  while (lines[rule]?.startsWith('|') && lines[rule] !== HEADER_RULE) rule--;
  const header = lines[rule] === HEADER_RULE && rule > 0 ? [rule - 1, rule] : [];
  return [heading, ...header].filter((at) => at < index).flatMap((at) => lines[at] ?? []);
}
