import { GoogleGenAI, MediaProcessing } from '@google/genai';
import type { Content, GenerateContentResponse, Part as GeminiPart, Tool } from '@google/genai';
import type { Connection } from '../connection.ts';
import { DEFAULT_MAX_OUTPUT_TOKENS } from '../defaults.ts';
import type { EmbedOptions, Embeddings } from '../embeddings.ts';
import { providerFetch } from '../http.ts';
import { NO_USAGE, type Message, type ModelReply, type ModelRequest, type Part } from '../model.ts';
import { jsonSchemaOf, withoutBlanks } from './content.ts';
import { isFileGone, Uploads, type Remember } from './geminiFiles.ts';

const SCHEMA_KEYWORDS =
  /^(\$(id|defs|ref|anchor)|type|format|title|description|enum|items|prefixItems|(min|max)(Items|imum)|anyOf|oneOf|properties|additionalProperties|required)$/;
const REFUSALS = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|LANGUAGE|ARMOR/;
/** One try finds that a file is missing, one finds which, and one goes with the new upload. */
const TRIES_WITH_FILES = 3;

/** The SDK's defaults would pick API `v1`, which lacks features, and let the environment switch to Vertex. */
export function clientFor({ key, url }: Connection): GoogleGenAI {
  const httpOptions = { baseUrl: url, fetch: providerFetch };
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

async function partOf(part: Part, uploads: Uploads): Promise<GeminiPart> {
  if (part.type === 'text') return { text: part.text };
  const { mimeType } = part;
  if (part.type === 'image') return { inlineData: { mimeType, data: part.data.toString('base64') } };
  // Fixed sampling, so that every model sees the whole video. Some would otherwise choose their own frames.
  return { fileData: { mimeType, fileUri: await uploads.uriOf(part) }, mediaProcessing: MediaProcessing.STATIC };
}

async function contentsOf(messages: Message[], uploads: Uploads): Promise<Content[]> {
  const contents: Content[] = [];
  for (const message of messages) {
    const parts = [...((message.native ?? []) as GeminiPart[])];
    for (const part of withoutBlanks(message.parts)) parts.push(await partOf(part, uploads));
    const role = message.role === 'user' ? 'user' : 'model';
    const previous = contents.at(-1);
    if (previous?.role === role) previous.parts?.push(...parts);
    else if (parts.length > 0) contents.push({ role, parts });
  }
  return contents;
}

function replyOf(response: GenerateContentResponse, asked: string): ModelReply {
  const { candidates, promptFeedback, usageMetadata: usage } = response;
  const parts = candidates?.[0]?.content?.parts ?? [];
  const reason: string = candidates?.[0]?.finishReason ?? '';
  const refused = promptFeedback?.blockReason || REFUSALS.test(reason);
  return {
    text: parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join(''),
    stop: refused ? 'refused' : reason === 'STOP' ? 'complete' : 'truncated',
    usage: {
      inputTokens: (usage?.promptTokenCount ?? 0) + (usage?.toolUsePromptTokenCount ?? 0),
      cachedInputTokens: usage?.cachedContentTokenCount ?? 0,
      cacheWriteTokens: 0,
      // Gemini alone counts reasoning apart from the output.
      outputTokens: (usage?.candidatesTokenCount ?? 0) + (usage?.thoughtsTokenCount ?? 0),
    },
    reportedModel: response.modelVersion ?? asked,
    native: parts,
  };
}

export async function send(connection: Connection, request: ModelRequest, remember?: Remember): Promise<ModelReply> {
  const client = clientFor(connection);
  const uploads = new Uploads(client, connection, request, remember);
  const config = {
    systemInstruction: request.system || undefined,
    maxOutputTokens: request.maxOutputTokens ?? DEFAULT_MAX_OUTPUT_TOKENS,
    responseMimeType: request.schema && 'application/json',
    responseJsonSchema: request.schema && jsonSchemaOf(request.schema, keepSupportedKeywords),
    tools: request.tools as Tool[] | undefined,
    abortSignal: request.signal,
  };
  for (let tries = 1; ; tries++) {
    try {
      const contents = await contentsOf(request.messages, uploads);
      request.signal?.throwIfAborted();
      return replyOf(
        await client.models.generateContent({ model: connection.name, contents, config }),
        connection.name,
      );
    } catch (error) {
      if (tries === TRIES_WITH_FILES || !isFileGone(error)) throw error;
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
