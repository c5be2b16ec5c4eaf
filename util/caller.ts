import { fileURLToPath } from 'node:url';

/** The file that is calling `called`, one of our exports. */
export function callerOf(called: (...given: never[]) => unknown): string | undefined {
  // oxlint-disable-next-line typescript/unbound-method
  const { prepareStackTrace } = Error;
  const holder: { stack?: string } = {};
  try {
    Error.prepareStackTrace = (_error, [site]) => site?.getFileName() ?? undefined;
    Error.captureStackTrace(holder, called);
    return holder.stack?.startsWith('file:') ? fileURLToPath(holder.stack) : holder.stack;
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}
