import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { packagePath } from '../../util/paths.ts';
import { connectionFor } from '../../models/connection.ts';
import { requireProxyPasses } from '../../models/proxy.ts';
import type { AgentContext } from '../agent.ts';
import { runCommand } from '../command/conversation.ts';
import { findPython } from './python.ts';
import { uploadedVideo } from './upload.ts';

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
