import { connectionFor, isSetUp, parseModelId, readVariable, type Connection } from './connection.ts';
import { DEFAULT_MODELS } from './defaults.ts';
import { FatalModelError } from './errors.ts';
import type { Model, ModelReply, ModelRequest } from './model.ts';
import { withRetries } from './retry.ts';
import type { Remember } from './sdk/geminiFiles.ts';

/** One try at a request. Each file under `sdk/` exports one. */
type Send = (connection: Connection, request: ModelRequest, remember?: Remember) => Promise<ModelReply>;

const SDKS = {
  gemini: () => import('./sdk/gemini.ts'),
  openai: () => import('./sdk/openai.ts'),
  anthropic: () => import('./sdk/anthropic.ts'),
  local: () => import('./sdk/local.ts'),
} satisfies Record<string, () => Promise<{ send: Send }>>;

/**
 * The model `provider/name`. Its key is read and its SDK loaded only when it is called.
 * With `remember`, workers share their video uploads.
 */
export function createModel(id: string, { remember }: { remember?: Remember } = {}): Model {
  const { provider } = parseModelId(id);
  const acceptsVideo = provider === 'gemini' || (provider === 'local' && readVariable('EGO2WEB_LOCAL_VIDEO') === '1');
  return {
    id,
    acceptsVideo,
    async generate(request) {
      if (!acceptsVideo && request.messages.some(({ parts }) => parts.some(({ type }) => type === 'video'))) {
        throw new FatalModelError(`${id} takes no video. Set EGO2WEB_PERCEPTION to keyframes or captions.`);
      }
      const connection = connectionFor(id);
      const sdk: { send: Send } = await SDKS[provider]();
      return withRetries(connection, request, (thisTry) => sdk.send(connection, { ...request, ...thisTry }, remember));
    },
  };
}

/** Throws, naming the variable to set, unless the model can be called. */
export function requireKey(id: string): void {
  connectionFor(id);
}

/** The default model of the first provider that is set up: Gemini, OpenAI, Anthropic, then the local server. */
export function firstModelWithKey(): string | undefined {
  return Object.values(DEFAULT_MODELS).find(isSetUp);
}
