interface SnapshotLine {
  depth: number;
  role: string;
  /** The name, states, reference and text. */
  rest: string;
}

/** Roles that only say "this is text", or that group other lines. */
const WORDLESS_ROLES = new Set([
  'text',
  'paragraph',
  'cell',
  'gridcell',
  'columnheader',
  'rowheader',
  'listitem',
  'row',
]);

function parse(line: string): SnapshotLine {
  const [, indent = '', role = 'text', rest = line] = /^( *)- ([\w-]+):? ?(.*)$/.exec(line) ?? [];
  return { depth: indent.length, role, rest: rest.replace(/ \[url=\S*\]/, '') };
}

const describe = ({ role, rest }: SnapshotLine): string =>
  WORDLESS_ROLES.has(role) ? rest : rest && `${role} ${rest}`;

/** Plain text has a reference too, but where it only repeats the name above it, that element's reference serves. */
function repeats(line: string, previous = ''): boolean {
  return line === previous || previous.includes(JSON.stringify(line.replace(/^\[ref=\w+\]: /, '')));
}

/**
 * AgentOccam's view of a snapshot: no addresses, no lines that only hold structure, no text that repeats its
 * neighbour, and a table's rows and a list's items on one line each, as in Markdown. Every control is kept.
 */
export function prunedView(snapshot: string): string[] {
  const groups: { opener: SnapshotLine; parts: string[] }[] = [];
  for (const line of snapshot.split('\n').map(parse)) {
    const group = groups.at(-1);
    const isInside = group && ['row', 'listitem'].includes(group.opener.role) && line.depth > group.opener.depth;
    if (isInside && line.role !== 'row' && line.role !== 'listitem') group.parts.push(describe(line));
    else groups.push({ opener: line, parts: [describe(line)] });
  }
  return groups
    .flatMap(({ opener: { role }, parts }) => {
      const joined = parts.filter(Boolean).join(role === 'row' ? ' | ' : ' ');
      if (!joined) return [];
      return role === 'row' ? `| ${joined} |` : role === 'listitem' ? `- ${joined}` : joined;
    })
    .filter((line, index, lines) => !repeats(line, lines[index - 1]));
}

/** The lines of the elements that the agent called pivotal. Their references go: they mean nothing on a later page. */
export function linesWith(view: string[], refs: string[]): string[] {
  return view
    .filter((line) => refs.some((ref) => line.includes(`[ref=${ref}]`)))
    .map((line) => line.replace(/ \[ref=\w+\]/g, ''));
}
