import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { rememberIn } from '../../util/cache.ts';
import { InputError } from '../../util/errors.ts';
import { cachePath, packagePath } from '../../util/paths.ts';
import { withRetries } from '../../models/calls/retry.ts';
import { connectionFor, type Connection } from '../../models/connection.ts';
import { FatalModelError, ModelError } from '../../models/errors.ts';
import { proxiedFetch, ProxyError, proxyFor } from '../../util/proxy.ts';
import type { AgentContext } from '../agent.ts';
import { runCommand } from '../command/conversation.ts';
import { findPython } from './python.ts';

/** Browser-Use makes its own calls, and would report a proxy's refusal only as a failed connection. */
async function requireProxyPasses(address: string, signal: AbortSignal): Promise<void> {
  try {
    if (proxyFor(new URL(address))) await proxiedFetch(address, { method: 'HEAD', redirect: 'manual', signal });
  } catch (error) {
    if (error instanceof ProxyError) throw new (error.isLasting ? FatalModelError : ModelError)(error.message);
  }
}

/** Longer than the adapter may spend on one step, with a model call that it tries again. */
const SILENCE_SECONDS = 900;

/** With these the package talks to nobody but the browser and the model. */
export const NO_CALLS_HOME = {
  ANONYMIZED_TELEMETRY: 'false',
  BROWSER_USE_CLOUD_SYNC: 'false',
  BROWSER_USE_CLOUD_HINTS: 'false',
  BROWSER_USE_VERSION_CHECK: 'false',
  BROWSER_USE_CALCULATE_COST: 'false',
};

/** The address of the raw video in Gemini's file store, if the agent gets one. Real footage is too large to inline. */
async function uploadedVideo({ video, signal }: AgentContext, connection: Connection): Promise<string> {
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

/** The Python package Browser-Use on the project's model, as a command agent. */
export async function run(context: AgentContext): Promise<string | undefined> {
  const connection = connectionFor(context.model.id);
  await requireProxyPasses(connection.url, context.signal);
  const videoUri = await uploadedVideo(context, connection);
  // The package leaves its screenshots and downloads in the temporary folder.
  const scratch = await mkdtemp(path.join(tmpdir(), 'ego2web-browser-use-'));
  const env = {
    ...NO_CALLS_HOME,
    BROWSER_USE_LOGGING_LEVEL: 'warning',
    BROWSER_USE_CONFIG_DIR: scratch,
    TMPDIR: scratch,
    EGO2WEB_AGENT_KEY: connection.key,
    EGO2WEB_AGENT_URL: connection.url,
    EGO2WEB_AGENT_VIDEO: videoUri,
  };
  const command = [findPython(), packagePath('agents/browser-use/adapter.py')];
  try {
    return await runCommand({ name: 'browser-use', command, env, silenceSeconds: SILENCE_SECONDS }, context);
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
