import { connectionFor } from '../../models/connection.ts';
import { diagnose } from '../../models/diagnose.ts';
import { FatalModelError, ModelError } from '../../models/errors.ts';
import { HttpFailure } from '../../models/http.ts';
import { excerpt } from './protocol.ts';

const KEY_OR_CREDIT = new Set([401, 402]);

/** Gives a command's failed model call the meaning that it has for our own: a dead key stops the run, for one. */
export function providerFailure(modelId: string, message: string, status?: number | null): ModelError {
  if (!status) return new ModelError(`The agent's model call failed: ${excerpt(message)}`);
  try {
    return diagnose(new HttpFailure(status, message), connectionFor(modelId)).error;
  } catch {
    // The command brings its own model, so we cannot name the variable to check.
    const Failure = KEY_OR_CREDIT.has(status) ? FatalModelError : ModelError;
    return new Failure(`The agent's model call failed (HTTP ${status}): ${excerpt(message)}`);
  }
}
