import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { text, type ModelRequest, type Part } from '../../models/model.ts';
import { scratch } from '../support/commands.ts';
import { startProvider, type Reply } from '../support/provider/index.ts';

export const MODELS = Object.values(DEFAULT_MODELS);

/** Replaces every key and setting of the developer's with `env`, until the test ends. */
export function useEnv(env: Record<string, string>) {
  const ours = Object.keys(process.env).filter((name) => /^(GEMINI|GOOGLE|OPENAI|ANTHROPIC|EGO2WEB)_/.test(name));
  for (const name of ours.filter((each) => !/CHROMIUM|FFMPEG/.test(each))) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Points this process at a new loopback provider until the test ends. */
export async function useProvider(options: Parameters<typeof startProvider>[0] = {}) {
  const provider = await startProvider(options);
  useEnv(provider.env);
  onTestFinished(() => provider.close());
  return provider;
}

/** Gives these replies in order, and then the default one. */
export const inTurn = (...replies: Reply[]) => ({ reply: () => replies.shift() });

export const saying = (...parts: (string | Part)[]): ModelRequest => ({
  messages: [{ role: 'user', parts: parts.map((part) => (typeof part === 'string' ? text(part) : part)) }],
});

/** The provider never decodes a video, so any bytes will do. */
export function videoPart(content: string | Buffer = 'a clip', hash = 'clip') {
  return {
    type: 'video' as const,
    path: path.join(scratch({ 'a.mp4': content }), 'a.mp4'),
    mimeType: 'video/mp4',
    hash,
  };
}
