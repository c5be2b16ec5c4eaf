import { GoogleGenAI, MediaProcessing, PartMediaResolutionLevel, ServiceTier, ThinkingLevel } from '@google/genai';
import type { Content, GenerateContentConfig, GenerateContentResponse, Part as GeminiPart, Tool } from '@google/genai';
import type { Remember } from '../../util/cache.ts';
import { jsonIn } from '../ask.ts';
import type { Connection } from '../connection.ts';
import { DEFAULT_MAX_OUTPUT_TOKENS } from '../defaults.ts';
import { refusedVideo } from '../calls/diagnose.ts';
import { throwIfError } from '../calls/finish.ts';
import { readGeneration } from '../calls/replies.ts';
import { fetchFor, FLEX_TIMEOUT_SECONDS } from '../calls/extras.ts';
import { NO_USAGE } from '../model.ts';
import type { Embeddings, EmbedOptions, Message, ModelReply, ModelRequest, Part } from '../model.ts';
import { jsonSchemaOf, withoutBlanks } from './content.ts';
import { cacheFor } from './geminiCache.ts';
import { isFileGone, Uploads } from './geminiFiles.ts';

const SCHEMA_KEYWORDS =
  /^(\$(id|defs|ref|anchor)|type|format|title|description|enum|items|prefixItems|(min|max)(Items|imum)|anyOf|oneOf|properties|additionalProperties|required)$/;
const THINKING_LEVELS = {
  low: ThinkingLevel.LOW,
  medium: ThinkingLevel.MEDIUM,
  high: ThinkingLevel.HIGH,
  xhigh: ThinkingLevel.XHIGH,
  max: ThinkingLevel.XHIGH,
};
const RESOLUTIONS = {
  low: PartMediaResolutionLevel.MEDIA_RESOLUTION_LOW,
  medium: PartMediaResolutionLevel.MEDIA_RESOLUTION_MEDIUM,
  high: PartMediaResolutionLevel.MEDIA_RESOLUTION_HIGH,
};
type Resolution = ModelRequest['videoResolution'];
/** One try finds that a file is missing, one finds which, and one goes with the new upload. */
const TRIES_WITH_FILES = 3;

/** The SDK drops an `error` that comes with status 200. A file's own `error` tells only of its processing. */
async function withoutError(response: Response): Promise<Response> {
  const { name, error } = (jsonIn(await response.clone().text()) ?? {}) as { name?: string; error?: unknown };
  if (!name) throwIfError(error);
  return response;
}

/** The SDK's defaults would pick API `v1`, which lacks features, and let the environment switch to Vertex. */
export function clientFor({ key, url }: Connection, tier?: ModelRequest['tier']): GoogleGenAI {
  const checked: typeof fetch = (input, init) => fetchFor(tier)(input, init).then(withoutError);
  const httpOptions = { baseUrl: url, fetch: checked };
  // Seeing both key variables, the SDK would print on every call that it uses this one, though it uses ours.
  const { GOOGLE_API_KEY } = process.env;
  delete process.env.GOOGLE_API_KEY;
  try {
    return new GoogleGenAI({ apiKey: key, vertexai: false, apiVersion: 'v1beta', httpOptions });
  } finally {
    if (GOOGLE_API_KEY !== undefined) process.env.GOOGLE_API_KEY = GOOGLE_API_KEY;
  }
}

/** What is dropped here is still checked, by zod, when the reply arrives. */
function keepSupportedKeywords(node: Record<string, unknown>): void {
  if (typeof node.const === 'string' || typeof node.const === 'number') node.enum = [node.const];
  for (const keyword of Object.keys(node)) if (!SCHEMA_KEYWORDS.test(keyword)) delete node[keyword];
}

async function partOf(part: Part, uploads: Uploads, resolution: Resolution): Promise<GeminiPart> {
  if (part.type === 'text') return { text: part.text };
  const { mimeType } = part;
  if (part.type === 'image') return { inlineData: { mimeType, data: part.data.toString('base64') } };
  return {
    fileData: { mimeType, fileUri: await uploads.uriOf(part) },
    // Fixed sampling, so that every model sees the whole video. Some would otherwise choose their own frames.
    mediaProcessing: MediaProcessing.STATIC,
    // Set on the part, so that screenshots keep their own.
    mediaResolution: resolution && { level: RESOLUTIONS[resolution] },
  };
}

async function contentsOf(messages: Message[], uploads: Uploads, resolution: Resolution): Promise<Content[]> {
  const contents: Content[] = [];
  for (const message of messages) {
    const parts = [...((message.native ?? []) as GeminiPart[])];
    for (const part of withoutBlanks(message.parts)) parts.push(await partOf(part, uploads, resolution));
    const role = message.role === 'user' ? 'user' : 'model';
    const previous = contents.at(-1);
    if (previous?.role === role) previous.parts?.push(...parts);
    else if (parts.length > 0) contents.push({ role, parts });
  }
  return contents;
}

function configOf({ schema, maxOutputTokens, effort, tier, signal }: ModelRequest): GenerateContentConfig {
  return {
    maxOutputTokens: maxOutputTokens ?? DEFAULT_MAX_OUTPUT_TOKENS,
    responseMimeType: schema && 'application/json',
    responseJsonSchema: schema && jsonSchemaOf(schema, keepSupportedKeywords),
    thinkingConfig: effort && { thinkingLevel: THINKING_LEVELS[effort] },
    serviceTier: tier && ServiceTier.FLEX,
    httpOptions: tier && { headers: { 'X-Server-Timeout': String(FLEX_TIMEOUT_SECONDS) } },
    abortSignal: signal,
  };
}

/** A video that later requests repeat goes through an explicit cache, since the implicit one often misses. */
async function generate(
  connection: Connection,
  request: ModelRequest,
  uploads: Uploads,
): Promise<GenerateContentResponse> {
  const { messages, videoResolution, signal } = request;
  const opening = { systemInstruction: request.system || undefined, tools: request.tools as Tool[] | undefined };
  const encode = (some: Message[]): Promise<Content[]> => contentsOf(some, uploads, videoResolution);
  const call = async (cachedContent?: string): Promise<GenerateContentResponse> => {
    const contents = await encode(cachedContent ? messages.slice(1) : messages);
    signal?.throwIfAborted();
    const config = { ...configOf(request), ...(cachedContent ? { cachedContent } : opening) };
    return clientFor(connection, request.tier).models.generateContent({ model: connection.name, contents, config });
  };
  const [first] = messages;
  if (messages.length < 2 || !first?.cache || !first.parts.some(({ type }) => type === 'video')) return call();
  const cache = cacheFor(clientFor(connection), connection, { ...opening, contents: await encode([first]) });
  return cache ? cache.use(request, call) : call();
}

export async function send(connection: Connection, request: ModelRequest, remember?: Remember): Promise<ModelReply> {
  const uploads = new Uploads(clientFor(connection), connection, request, remember);
  for (let tries = 1; ; tries++) {
    try {
      return readGeneration(await generate(connection, request, uploads), connection.name);
    } catch (error) {
      if (tries === TRIES_WITH_FILES || !isFileGone(error))
        throw uploads.areActive ? refusedVideo(error, connection) : error;
      uploads.distrust();
    }
  }
}

export async function embed(connection: Connection, texts: string[], options: EmbedOptions): Promise<Embeddings> {
  const { embeddings = [], usageMetadata } = await clientFor(connection).models.embedContent({
    model: connection.name,
    // Given bare strings, newer models would merge them into one input.
    contents: texts.map((text) => ({ role: 'user', parts: [{ text }] })),
    config: {
      taskType: options.kind === 'query' ? 'RETRIEVAL_QUERY' : 'RETRIEVAL_DOCUMENT',
      abortSignal: options.signal,
    },
  });
  return {
    vectors: embeddings.map(({ values }) => values ?? []),
    usage: { ...NO_USAGE, inputTokens: usageMetadata?.promptTokenCount ?? 0 },
    reportedModel: connection.name,
  };
}
