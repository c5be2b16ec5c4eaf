import { z } from 'zod';
import type { Part } from '../model.ts';

/** Providers reject an empty text block. */
export const withoutBlanks = (parts: Part[]): Part[] =>
  parts.filter((part) => part.type !== 'text' || part.text.trim());

export const textOf = (parts: Part[]): string =>
  parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');

export const dataUrl = ({ mimeType, data }: { mimeType: string; data: Buffer }): string =>
  `data:${mimeType};base64,${data.toString('base64')}`;

/** `adapt` may change each node in place. */
export function jsonSchemaOf(
  schema: z.ZodType,
  adapt?: (node: Record<string, unknown>, source: z.core.$ZodType) => void,
): Record<string, unknown> {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, {
    unrepresentable: 'any',
    override({ jsonSchema: node, zodSchema }) {
      // zod bounds every integer at 2^53, which says nothing and swells a server's grammar.
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      adapt?.(node, zodSchema);
    },
  });
  return json;
}
