/** A table holds nested values as JSON text. */
export function unpacked(cell: unknown): unknown {
  if (typeof cell !== 'string' || !/^[[{]/.test(cell)) return cell;
  try {
    return JSON.parse(cell);
  } catch {
    return cell;
  }
}

/** `{ "size": "32x32" }` becomes `size: 32x32`. */
export function linesOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(linesOf);
  if (value === undefined || value === null) return [];
  if (typeof value !== 'object') return [typeof value === 'string' ? value : JSON.stringify(value)];
  return Object.entries(value).map(([name, inner]) => `${name}: ${linesOf(inner).join(', ')}`);
}
