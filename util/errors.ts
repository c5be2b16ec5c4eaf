/** A problem with a file, setting or program that the user can fix. No stack is shown, so the message says how. */
export class InputError extends Error {
  override name = 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a write failed for lack of space or quota. An error that Playwright passes on has the code only in its message. */
export function isDiskFull(error: unknown): boolean {
  const { code, message } = Object(error) as { code?: string; message?: string };
  return code === 'ENOSPC' || code === 'EDQUOT' || /^(Error: )?([\w.]+: )?(ENOSPC|EDQUOT): /.test(message ?? '');
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}
