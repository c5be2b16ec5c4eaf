/** What can be read from a query's wording. The published files have no other ground truth. */
export interface Intent {
  /** Without the `Query:` prefix and the bold marks. */
  instruction: string;
  /** From an opening such as `At kohls.com,`. */
  website?: string;
  /** The spans in bold. */
  preferences: string[];
}

const BOLD = /\*\*(.+?)\*\*/gs;

export function parseIntent(intent: string): Intent {
  const marked = intent.trim().replace(/^query\s*:\s*/i, '');
  const instruction = marked.replace(BOLD, '$1');
  return {
    instruction,
    website: /^at ([^,]{1,80}),/i.exec(instruction)?.[1]?.trim(),
    preferences: [...marked.matchAll(BOLD)].map(([, span = '']) => span.trim()),
  };
}
