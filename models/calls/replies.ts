// What each API's reply says. Our own calls and the gateway share these, and they load no SDK.
import type Anthropic from '@anthropic-ai/sdk';
import type { GenerateContentResponse } from '@google/genai';
import type OpenAI from 'openai';
import type { Response } from 'openai/resources/responses/responses';
import { NO_USAGE, type ModelReply, type Usage } from '../model.ts';
import { FailedReply, FINISH_REASONS, finishOf, throwIfError } from './finish.ts';

export type Generation = Partial<GenerateContentResponse> & { error?: unknown };
/** A router reports the failure of the provider behind it as an `error`, at the top or in the choice. */
export type Completion = Partial<Omit<OpenAI.ChatCompletion, 'choices'>> & {
  choices?: (Partial<OpenAI.ChatCompletion.Choice> & { error?: unknown })[];
  error?: unknown;
};

const FILTER_CODES = /^(invalid_prompt|bio_policy|\w+_policy_violation)$/;
const SMALLEST_CONTEXT = 2048;
/** The sizes of contexts are multiples of this. */
const CONTEXT_STEP = 256;
/** Reasoning that the server left in the reply. Some templates open the tag themselves. */
const LEADING_THOUGHTS = /^(?!\s*\{)[^]*?<\/think>\s*/;

export function readResponse(response: Partial<Response>): ModelReply {
  const { error, usage, output = [], status } = response;
  const billed = {
    usage: {
      inputTokens: usage?.input_tokens ?? 0,
      cachedInputTokens: usage?.input_tokens_details?.cached_tokens ?? 0,
      cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens ?? 0,
      outputTokens: usage?.output_tokens ?? 0,
    },
    reportedModel: response.model ?? '',
    tier: response.service_tier === 'flex' ? response.service_tier : undefined,
  };
  const isFiltered = FILTER_CODES.test(error?.code ?? '');
  if (!isFiltered) throwIfError(error, billed);
  const messages = output.filter((item) => item.type === 'message');
  // Commentary on the way would spoil a final answer that is JSON.
  const answers = messages.filter(({ phase }) => phase === 'final_answer');
  const content = (answers.length > 0 ? answers : messages).flatMap((message) => message.content);
  const refusal = content.find(({ type }) => type === 'refusal')?.type;
  const reason = isFiltered ? 'content_filter' : (refusal ?? response.incomplete_details?.reason ?? status);
  return {
    text: content.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join(''),
    ...finishOf(FINISH_REASONS.responses, reason, billed),
    ...billed,
    native: output,
  };
}

/** Servers say `length` for a full context too. Then the reply stops short of our limit, right at a context's size. */
function filledContext({ inputTokens, outputTokens }: Usage, limit: number): boolean {
  const total = inputTokens + outputTokens;
  return outputTokens < limit && total >= SMALLEST_CONTEXT - 1 && (total + 1) % CONTEXT_STEP <= 1;
}

export function readCompletion(
  { choices, usage, model, error, service_tier }: Completion,
  asked: { model: string; max_tokens?: number | null },
): ModelReply {
  const choice = choices?.[0];
  const billed = {
    usage: {
      inputTokens: usage?.prompt_tokens ?? 0,
      cachedInputTokens: usage?.prompt_tokens_details?.cached_tokens ?? 0,
      cacheWriteTokens: 0,
      outputTokens: usage?.completion_tokens ?? 0,
    },
    reportedModel: model || asked.model,
    tier: service_tier === 'flex' ? service_tier : undefined,
  };
  throwIfError(error ?? choice?.error, billed);
  if (!choice) throw new FailedReply('The reply was no chat completion. Check EGO2WEB_LOCAL_URL.', billed);
  const { refusal, content } = choice.message ?? {};
  const isFull = choice.finish_reason === 'length' && filledContext(billed.usage, asked.max_tokens ?? 0);
  const reason = refusal ? 'refusal' : isFull ? 'context_length_exceeded' : choice.finish_reason;
  return {
    text: (refusal || content || '').replace(LEADING_THOUGHTS, ''),
    ...finishOf(FINISH_REASONS.chat, reason, billed),
    ...billed,
  };
}

/** Anthropic alone leaves cached tokens out of its input count. */
function usageOf(usage: Anthropic.Usage): Usage {
  const cachedInputTokens = usage.cache_read_input_tokens ?? 0;
  const cacheWriteTokens = usage.cache_creation_input_tokens ?? 0;
  const inputTokens = usage.input_tokens + cachedInputTokens + cacheWriteTokens;
  return { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens: usage.output_tokens };
}

export function readMessage(reply: Partial<Anthropic.Message> & { error?: unknown }): ModelReply {
  const { content = [], usage, model = '' } = reply;
  const billed = { usage: usage ? usageOf(usage) : NO_USAGE, reportedModel: model };
  throwIfError(reply.error, billed);
  // This refusal is of the prompt's wording, so every task would meet it.
  if (reply.stop_details?.category === 'reasoning_extraction')
    throw new FailedReply(JSON.stringify(reply.stop_details), billed);
  return {
    text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    ...finishOf(FINISH_REASONS.anthropic, reply.stop_reason, billed),
    ...billed,
    native: content,
  };
}

export function readGeneration(response: Generation, asked: string): ModelReply {
  const { candidates, promptFeedback, usageMetadata: usage } = response;
  const candidate = candidates?.[0];
  const parts = candidate?.content?.parts ?? [];
  const billed = {
    usage: {
      inputTokens: (usage?.promptTokenCount ?? 0) + (usage?.toolUsePromptTokenCount ?? 0),
      cachedInputTokens: usage?.cachedContentTokenCount ?? 0,
      cacheWriteTokens: 0,
      // Gemini alone counts reasoning apart from the output.
      outputTokens: (usage?.candidatesTokenCount ?? 0) + (usage?.thoughtsTokenCount ?? 0),
    },
    reportedModel: response.modelVersion ?? asked,
    // The SDK passes this field on, though its type lacks it.
    tier: /flex/i.test((usage as { serviceTier?: string })?.serviceTier ?? '') ? ('flex' as const) : undefined,
  };
  throwIfError(response.error, billed);
  // Whatever reason is given for blocking a prompt, it is a filter's. Only a restricted account stops the run.
  const blockReason = promptFeedback?.blockReason?.replace(/^(?!PUP_).+/, 'SAFETY');
  const reason = candidate?.finishReason ?? blockReason;
  return {
    text: parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join(''),
    ...finishOf(FINISH_REASONS.gemini, reason, billed, candidate ? candidate.finishMessage : 'It had no candidates.'),
    ...billed,
    native: parts,
  };
}
