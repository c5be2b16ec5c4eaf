import { createHash } from 'node:crypto';
import { FatalModelError } from './errors.ts';

const PROVIDERS = {
  gemini: {
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    url: 'https://generativelanguage.googleapis.com',
  },
  openai: { keyVariables: ['OPENAI_API_KEY'], urlVariable: 'OPENAI_BASE_URL', url: 'https://api.openai.com/v1' },
  anthropic: {
    keyVariables: ['ANTHROPIC_API_KEY'],
    urlVariable: 'ANTHROPIC_BASE_URL',
    url: 'https://api.anthropic.com',
  },
  local: { keyVariables: ['EGO2WEB_LOCAL_KEY'], urlVariable: 'EGO2WEB_LOCAL_URL', url: undefined },
} as const;
export type Provider = keyof typeof PROVIDERS;

/** Where a model is served, and the key that opens it. */
export interface Connection {
  id: string;
  provider: Provider;
  /** The id without its provider. */
  name: string;
  key: string;
  keyVariable: string;
  url: string;
  urlVariable: string;
}

/** Names one account at one address, without giving its key away. */
export const accountOf = ({ url, key }: Connection): string =>
  createHash('sha256').update(`${url} ${key}`).digest('hex');

/** An empty variable counts as unset, which is how CI passes a secret that does not exist. */
export const readVariable = (name: string): string | undefined => process.env[name]?.trim() || undefined;

const isProvider = (word: string): word is Provider => Object.hasOwn(PROVIDERS, word);

export function parseModelId(id: string): { provider: Provider; name: string } {
  const [provider = '', ...rest] = id.split('/');
  const name = rest.join('/');
  if (isProvider(provider) && (name || provider === 'local')) return { provider, name };
  const prefixes = Object.keys(PROVIDERS).map((known) => `${known}/`);
  throw new FatalModelError(
    `"${id}" is not a model id. Write the provider and then the model's name, after one of ${prefixes.join(', ')}.`,
  );
}

/** Whether the environment holds a key for this model, or for a local one its address. */
export function isSetUp(id: string): boolean {
  const { provider } = parseModelId(id);
  const { keyVariables, urlVariable } = PROVIDERS[provider];
  return (provider === 'local' ? [urlVariable] : keyVariables).some(readVariable);
}

/** Reads only the documented variables, so that an SDK never picks up other credentials from the machine. */
export function connectionFor(id: string): Connection {
  const { provider, name } = parseModelId(id);
  const { keyVariables, urlVariable, url: publicUrl } = PROVIDERS[provider];
  const keyVariable = keyVariables.find(readVariable) ?? keyVariables[0];
  if (!isSetUp(id)) {
    const needed = publicUrl ? keyVariable : `${urlVariable}, the server's address, such as http://localhost:8000/v1`;
    throw new FatalModelError(`The model ${id} needs ${needed}. Set it in the environment or in .env.`);
  }
  const key = readVariable(keyVariable) ?? 'none';
  if (/[^!-~]/.test(key)) {
    throw new FatalModelError(`${keyVariable} holds a space or a character that no key has. Paste the key again.`);
  }
  const url = readVariable(urlVariable) ?? publicUrl ?? '';
  if (!/^https?:\/\/[^@/]+(\/|$)/i.test(url) || !URL.canParse(url)) {
    throw new FatalModelError(`${urlVariable} must be an address that starts with http:// or https://, with no login.`);
  }
  // Servers print their address without the path that their API is under.
  const isBare = provider === 'local' && new URL(url).pathname === '/';
  return { id, provider, name, key, keyVariable, url: isBare ? new URL('/v1', url).href : url, urlVariable };
}

/** A whole number from the environment, if it is set. */
export function readCount(variable: string, least: number): number | undefined {
  const value = readVariable(variable);
  if (value === undefined) return undefined;
  if (/^\d{1,6}$/.test(value) && Number(value) >= least) return Number(value);
  throw new FatalModelError(`${variable} is "${value}", but must be a whole number from ${least} to 999999.`);
}
