import { printable } from '../format.ts';
import { figureColumns, type Table } from '../tables/table.ts';

const COMMANDS: Record<string, string> = {
  '\\': String.raw`\textbackslash{}`,
  '~': String.raw`\textasciitilde{}`,
  '^': String.raw`\textasciicircum{}`,
  '<': String.raw`\textless{}`,
  '>': String.raw`\textgreater{}`,
  '|': String.raw`\textbar{}`,
  '`': String.raw`\textasciigrave{}`,
  '"': String.raw`{\ttfamily\char34}`,
  // At the start of a row, these two would be taken for arguments of the line break before it.
  '[': '{[}',
  '*': '{*}',
  ']': '{]}',
  '–': '--',
};

/** In characters. A wider header is set on several lines. */
const WIDE_HEADER = 55;

/** What pdfLaTeX cannot print without a package. */
const BEYOND_PDFLATEX = /[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ–—‘’“”…×·]+/gu;

/** XeLaTeX and LuaLaTeX get the characters. pdfLaTeX would stop at them, so it gets their code points. */
function forEitherEngine(characters: string): string {
  const codes = Array.from(
    characters,
    (each) => `U+${each.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`,
  );
  return String.raw`\ifdefined\Umathchar{}${characters}\else{}(${codes.join(' ')})\fi{}`;
}

function escaped(text: string): string {
  return printable(text)
    .trim()
    .normalize()
    .replace(
      /[\\~^<>|`"[\]*–#$%&_{}]|-(?=-)/g,
      (character) => COMMANDS[character] ?? (character === '-' ? '-{}' : `\\${character}`),
    )
    .replace(BEYOND_PDFLATEX, forEitherEngine);
}

const indented = (text: string): string => (text.startsWith('  ') ? '\\quad ' : '') + escaped(text);

/** A table to `\input` in a paper, with its caveats below it. It needs no package. */
export function latexTable(table: Table): string {
  const isFigure = figureColumns(table);
  const sides = isFigure.map((each) => (each ? 'r' : 'l'));
  const cell = (text: string, column: number): string =>
    isFigure[column] ? escaped(text).replace(/(?<=^| )-(?=\d)/g, '$$-$$') : indented(text);
  const line = (cells: string[]): string => `    ${cells.map(cell).join(' & ')} \\\\`;
  // A judge's or a domain's name is far wider than the figures under it.
  const title = (text: string, column: number): string => {
    const lines = table.header.join('').length > WIDE_HEADER ? text.split(/ (?=\S{3})|(?<=\w\/)/) : [text];
    return lines.length > 1
      ? `\\shortstack[${sides[column]}]{\\strut ${lines.map(escaped).join(' \\\\ ')}}`
      : cell(text, column);
  };
  const rule = '    \\hline';
  return [
    '\\begin{table}[htbp]',
    '  \\centering\\small',
    `  \\caption{${escaped(table.title)}}\\smallskip`,
    `  \\begin{tabular}{${sides.join('')}}`,
    rule,
    `    ${table.header.map(title).join(' & ')} \\\\`,
    rule,
    ...table.rows.map(line),
    rule,
    '  \\end{tabular}',
    ...table.notes.map((note) => `  \\par\\smallskip{\\footnotesize\\raggedright ${indented(note)}\\par}`),
    '\\end{table}\n',
  ].join('\n');
}
