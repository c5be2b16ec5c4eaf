import { randomUUID } from 'node:crypto';
import type { Content, FinishReason, GenerateContentResponse, GenerationConfig, Part, Tool } from '@google/genai';
import type { StoredCache } from './caches.ts';
import { allowOnly, demand, digest, imageFrom, type Api, type Block } from './protocol.ts';
import { checkGeminiSchema } from './schemas.ts';

interface Body {
  contents: Content[];
  systemInstruction?: Content;
  generationConfig?: GenerationConfig;
  tools?: Tool[];
  safetySettings?: unknown;
  cachedContent?: string;
  serviceTier?: string;
}

const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
};
const STOPS = { truncated: 'MAX_TOKENS', refused: 'SAFETY', filtered: 'SAFETY', malformed: 'MALFORMED_FUNCTION_CALL' };
const OVER_QUOTA = 'You exceeded your current quota, please check your plan and billing details.';
const quota = (quotaId: string) => [
  { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId }] },
];

function checkTurn({ contents, tools }: Body, index: number) {
  const { role = 'user', parts = [] } = contents[index]!;
  demand(role === 'user' || role === 'model', 'Please use a valid role: user, model.');
  demand(parts.length > 0, 'contents.parts must not be empty.');
  const first = parts.find(({ functionCall }) => functionCall);
  demand(
    !first || first.thoughtSignature === digest(first.functionCall!.id),
    'Function call lacks a valid thought_signature.',
  );
  const calls = (contents[index - 1]?.parts ?? []).flatMap(({ functionCall }) => functionCall ?? []);
  const responses = parts.flatMap(({ functionResponse }) => functionResponse ?? []);
  demand(calls.length === responses.length, 'Function responses must equal the function calls in number.');
  calls.forEach((call, at) => {
    const { id, name, response } = responses[at]!;
    demand(id === call.id && name === call.name, 'A function response must have the id and name of its call.');
    demand(
      !tools?.some(({ computerUse }) => computerUse) || response?.url,
      "Computer use needs the 'url' in a response.",
    );
    demand(
      !call.args?.safety_decision || response?.safety_acknowledgement,
      'The safety decision must be acknowledged.',
    );
  });
}

/** Google's JSON also takes snake_case, which its Python SDK uses in places. */
const field = (value: any, camel: string) =>
  value[camel] ?? value[camel.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`)];

function blocksOf(part: Part, role: string, readFile: (uri: string) => Buffer): Block[] {
  const { text, inlineData, fileData, functionResponse } = part;
  const isHigh = part.mediaResolution?.level?.endsWith('_HIGH');
  if (fileData) return [{ role, video: readFile(field(fileData, 'fileUri')), isHigh }];
  if (inlineData) {
    const [mimeType, data] = [field(inlineData, 'mimeType'), inlineData.data ?? ''];
    return [
      mimeType.startsWith('video/')
        ? { role, video: Buffer.from(data, 'base64') }
        : { role, image: imageFrom(data, mimeType) },
    ];
  }
  if (functionResponse) {
    const media = (functionResponse.parts ?? []).flatMap((inner) => blocksOf(inner, role, readFile));
    return [{ role, text: JSON.stringify(functionResponse.response) }, ...media];
  }
  demand(text || part.functionCall || part.thoughtSignature, 'A part must have one initialized field.');
  return [text ? { role, text } : { role, other: part }];
}

/** The request as if it held what its cache holds. */
function withCached(body: Body, { body: stored }: StoredCache, model: string): Body {
  const message =
    'CachedContent can not be used with GenerateContent request setting system_instruction, tools or tool_config.';
  demand(!body.systemInstruction && !body.tools, message);
  demand(
    stored.model === `models/${model}`,
    'Model used by GenerateContent request and CachedContent has to be the same.',
  );
  const { systemInstruction, tools } = stored;
  return { ...body, systemInstruction, tools, contents: [...stored.contents, ...body.contents] };
}

export const gemini = (readFile: (uri: string) => Buffer, findCache: (name: string) => StoredCache): Api => ({
  read(sent: Body, url) {
    allowOnly<Body>(sent, [
      'contents',
      'systemInstruction',
      'generationConfig',
      'tools',
      'safetySettings',
      'cachedContent',
      'serviceTier',
    ]);
    demand(sent.contents?.length, 'contents is not specified.');
    const model = /models\/([^:]+)/.exec(url.pathname)?.[1] ?? '';
    demand(model.startsWith('gemini-'), `models/${model} is not found for API version v1beta.`, 404);
    const cache = sent.cachedContent ? findCache(sent.cachedContent) : undefined;
    const body = cache ? withCached(sent, cache, model) : sent;
    const effort = body.generationConfig?.thinkingConfig?.thinkingLevel?.toLowerCase();
    const isOld = model.startsWith('gemini-2');
    demand(!effort || !isOld, 'Thinking level is not supported for this model.');
    const setsResolution = body.contents.some(({ parts }) => parts?.some((part) => part.mediaResolution));
    demand(!setsResolution || !isOld, 'Request contains an invalid argument.');
    demand(/^(flex|standard|priority)$/.test(body.serviceTier ?? 'standard'), "Invalid value at 'service_tier'.");
    demand(body.contents.at(-1)?.role !== 'model', 'The conversation must end with a user turn.');
    body.contents.forEach((_, index) => checkTurn(body, index));
    const { responseJsonSchema, responseSchema, responseMimeType } = body.generationConfig ?? {};
    if (responseJsonSchema) checkGeminiSchema(responseJsonSchema);
    const schema = responseJsonSchema ?? responseSchema;
    demand(!schema || responseMimeType === 'application/json', 'A response schema needs the type application/json.');
    const blocks = body.contents.flatMap(({ role, parts = [] }) =>
      parts.flatMap((part) => blocksOf(part, role === 'model' ? 'assistant' : 'user', readFile)),
    );
    const system = (body.systemInstruction?.parts ?? []).map(({ text }) => text).join('\n');
    return {
      model,
      system,
      blocks,
      schema,
      tools: body.tools,
      caching: 'anywhere',
      effort,
      tier: body.serviceTier,
      storedTokens: cache?.tokens,
    };
  },

  write({
    text,
    toolCalls,
    stop,
    finish,
    model,
    usage,
    reasoningTokens,
    tier = 'standard',
  }): Partial<GenerateContentResponse> {
    const calls = toolCalls.map(({ name, input = {} }, index): Part => {
      const functionCall = { id: randomUUID(), name, args: input };
      return index === 0 ? { functionCall, thoughtSignature: digest(functionCall.id) } : { functionCall };
    });
    const content = { role: 'model', parts: [...(text ? [{ text }] : []), ...calls] };
    const finishReason = (finish === undefined ? (stop ? STOPS[stop] : 'STOP') : (finish ?? undefined)) as FinishReason;
    return {
      candidates: [finishReason === STOPS.filtered ? { finishReason } : { content, finishReason }],
      modelVersion: model,
      usageMetadata: {
        // @ts-expect-error The API sends this, and the SDK's type lacks it.
        serviceTier: tier,
        promptTokenCount: usage.inputTokens,
        cachedContentTokenCount: usage.cachedInputTokens || undefined,
        candidatesTokenCount: usage.outputTokens - reasoningTokens,
        thoughtsTokenCount: reasoningTokens,
        totalTokenCount: usage.inputTokens + usage.outputTokens,
      },
    };
  },

  errors: {
    'dead-key': { status: 400, message: 'API key not valid.', details: [{ reason: 'API_KEY_INVALID' }] },
    'spent-quota': {
      status: 429,
      message: OVER_QUOTA,
      retryAfter: 30,
      details: quota('GenerateRequestsPerDayPerProject'),
    },
    'retired-model': { status: 404, message: 'This model is not found for API version v1beta.' },
    'rate-limit': {
      status: 429,
      message: OVER_QUOTA,
      retryAfter: 0.05,
      details: quota('GenerateRequestsPerMinutePerProject'),
    },
  },
  errorBody({ status, message, retryAfter, details = [] }) {
    const retryInfo = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${retryAfter}s` };
    const all = retryAfter == null ? details : [...details, retryInfo];
    return { error: { code: status, message, status: STATUSES[status] ?? 'INTERNAL', details: all } };
  },
});
