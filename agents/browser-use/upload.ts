import { rememberIn } from '../../util/cache.ts';
import { InputError } from '../../util/errors.ts';
import { cachePath } from '../../util/paths.ts';
import type { Connection } from '../../models/connection.ts';
import { withRetries } from '../../models/calls/retry.ts';
import type { AgentContext } from '../agent.ts';

/** The address of the raw video in Gemini's file store, if the agent gets one. Real footage is too large to inline. */
export async function uploadedVideo({ video, signal }: AgentContext, connection: Connection): Promise<string> {
  const clip = video?.parts.find((part) => part.type === 'video');
  if (!clip) return '';
  if (connection.provider !== 'gemini') {
    throw new InputError(
      `Browser-Use cannot send video to ${connection.id}. Set EGO2WEB_PERCEPTION to keyframes or captions.`,
    );
  }
  const { clientFor } = await import('../../models/sdk/gemini.ts');
  const { Uploads } = await import('../../models/sdk/geminiFiles.ts');
  const remember = rememberIn(cachePath('uploads'));
  return withRetries(connection, { signal }, (options) =>
    new Uploads(clientFor(connection), connection, options, remember).uriOf(clip),
  );
}
