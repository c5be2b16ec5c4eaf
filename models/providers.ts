import type { Remember } from '../util/cache.ts';
import { connectionFor, isSetUp, parseModelId, readVariable, type Connection, type Provider } from './connection.ts';
import { DEFAULT_MODELS } from './defaults.ts';
import { FatalModelError } from './errors.ts';
import { FlexTries, withoutRejectedExtras, type SentRequest } from './calls/extras.ts';
import type { Model, ModelReply, ModelRequest } from './model.ts';
import { withRetries } from './calls/retry.ts';

/** One try at a request. Each file under `sdk/` exports one. */
type Send = (connection: Connection, request: SentRequest, remember?: Remember) => Promise<ModelReply>;

const SDKS = {
  gemini: () => import('./sdk/gemini.ts'),
  openai: () => import('./sdk/openai.ts'),
  anthropic: () => import('./sdk/anthropic.ts'),
  local: () => import('./sdk/local.ts'),
} satisfies Record<string, () => Promise<{ send: Send }>>;

let hasCalledGemini = false;

const hasVideo = ({ messages }: ModelRequest): boolean =>
  messages.some(({ parts }) => parts.some(({ type }) => type === 'video'));

/** The request with only the options that its provider has. */
function fittedTo(provider: Provider, request: ModelRequest): SentRequest {
  return {
    ...request,
    tier: provider === 'gemini' || provider === 'openai' ? request.tier : undefined,
    videoResolution: provider === 'gemini' && hasVideo(request) ? request.videoResolution : undefined,
    cacheControl: provider === 'openai',
  };
}

/**
 * The model `provider/name`. Its key is read and its SDK loaded only when it is called.
 * With `remember`, workers share their video uploads, and what the provider has rejected.
 */
export function createModel(id: string, { remember }: { remember?: Remember } = {}): Model {
  const { provider } = parseModelId(id);
  const acceptsVideo = provider === 'gemini' || (provider === 'local' && readVariable('EGO2WEB_LOCAL_VIDEO') === '1');
  return {
    id,
    acceptsVideo,
    async generate(request) {
      if (!acceptsVideo && hasVideo(request)) {
        throw new FatalModelError(`${id} takes no video. Set EGO2WEB_PERCEPTION to keyframes or captions.`);
      }
      const connection = connectionFor(id);
      const sdk: { send: Send } = await SDKS[provider]();
      hasCalledGemini ||= provider === 'gemini';
      const flex = new FlexTries();
      const send = (sent: SentRequest): Promise<ModelReply> => sdk.send(connection, sent, remember);
      return withRetries(connection, request, (thisTry) =>
        flex.send({ ...fittedTo(provider, request), ...thisTry }, (tiered) =>
          withoutRejectedExtras(connection, tiered, remember, send),
        ),
      );
    },
  };
}

/** Ends what providers store for this process at a price. Call it when an episode ends. */
export async function releaseCaches(): Promise<void> {
  if (hasCalledGemini) await (await import('./sdk/geminiCache.ts')).deleteCaches();
}

/** Throws, naming the variable to set, unless the model can be called. */
export function requireKey(id: string): void {
  connectionFor(id);
}

/**
 * The model that a flag, variable or option means. `auto`, the default, is the default model of the first provider that
 * is set up: Gemini, OpenAI, Anthropic, then the local server. It is undefined for `none`, and if no provider is.
 */
export function chooseModelId(choice = 'auto'): string | undefined {
  if (choice === 'none') return undefined;
  return choice === 'auto' ? Object.values(DEFAULT_MODELS).find(isSetUp) : choice;
}

/** The same, for work that cannot go on without a model. `work` starts the message, such as `Judging`. */
export function requireModelId(choice: string | undefined, work: string): string {
  const id = chooseModelId(choice);
  if (id) return id;
  const remedy =
    choice === 'none'
      ? 'The model is set to "none". Name one with --model.'
      : 'Set GEMINI_API_KEY, OPENAI_API_KEY, ANTHROPIC_API_KEY or EGO2WEB_LOCAL_URL.';
  throw new FatalModelError(`${work} needs a model. ${remedy}`);
}
