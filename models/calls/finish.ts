import { z } from 'zod';
import type { UnreadableKind } from '../errors.ts';
import { HttpFailure } from './http.ts';
import type { Billed, ModelReply } from '../model.ts';

/** The finish reasons of one provider whose meaning we know. Any other is the provider's failure. */
type KnownReasons = Record<string, 'complete' | UnreadableKind>;

const GEMINI_FILTERS = [
  'SAFETY',
  'RECITATION',
  'LANGUAGE',
  'BLOCKLIST',
  'PROHIBITED_CONTENT',
  'SPII',
  'MODEL_ARMOR',
  'JAILBREAK',
  'ESCALATION',
];

/** By API. */
export const FINISH_REASONS = {
  anthropic: {
    end_turn: 'complete',
    stop_sequence: 'complete',
    tool_use: 'complete',
    max_tokens: 'output-limit',
    schema_enforcement_failed: 'malformed',
    refusal: 'refusal',
  },
  gemini: {
    STOP: 'complete',
    MAX_TOKENS: 'output-limit',
    MALFORMED_FUNCTION_CALL: 'malformed',
    MALFORMED_RESPONSE: 'malformed',
    UNEXPECTED_TOOL_CALL: 'malformed',
    ...Object.fromEntries(GEMINI_FILTERS.flatMap((name) => [name, `IMAGE_${name}`]).map((name) => [name, 'filter'])),
  },
  /** A status, the reason of an incomplete reply, or the type of its content. */
  responses: {
    completed: 'complete',
    max_output_tokens: 'output-limit',
    content_filter: 'filter',
    refusal: 'refusal',
  },
  /** OpenAI's, and the words that compatible servers have for `stop`. */
  chat: {
    stop: 'complete',
    tool_calls: 'complete',
    function_call: 'complete',
    eos: 'complete',
    eos_token: 'complete',
    stop_sequence: 'complete',
    end_turn: 'complete',
    length: 'output-limit',
    content_filter: 'filter',
    refusal: 'refusal',
  },
} satisfies Record<string, KnownReasons>;

/** The status of a failed reply that names none of its own. */
export const NO_STATUS = 200;

const STATUS_BY_NAME: [RegExp, number][] = [
  [/rate_limit|resource_exhausted|insufficient_quota/i, 429],
  [/server_error|api_error|overloaded|unavailable|internal|timeout/i, 500],
  [/authentication|invalid_api_key/i, 401],
  [/invalid|image|context_length/i, 400],
];

const errorSchema = z.object({ code: z.unknown(), type: z.unknown(), status: z.unknown() }).partial().catch({});

/** A failure that came with status 200. Unlike an HTTP error, it may have been billed. */
export class FailedReply extends HttpFailure {
  readonly billed?: Billed;

  constructor(words: string, billed?: Billed, status = NO_STATUS) {
    super(status, words);
    if (billed && billed.usage.inputTokens + billed.usage.outputTokens > 0) this.billed = billed;
  }
}

/** Throws the `error` of a reply, if it has one, with the status that it gives by number or by name. */
export function throwIfError(error: unknown, billed?: Billed): void {
  if (!error) return;
  const labels = Object.values(errorSchema.parse(error));
  const status =
    labels.map(Number).find((number) => number >= 400 && number < 600) ??
    STATUS_BY_NAME.find(([name]) => name.test(labels.join(' ')))?.[1];
  throw new FailedReply(JSON.stringify({ error }), billed, status);
}

/** How a reply ended. It throws for a reason that is missing or not known, so that no model is blamed for it. */
export function finishOf(
  known: KnownReasons,
  reason: string | null | undefined,
  billed: Billed,
  detail = '',
): Pick<ModelReply, 'stop' | 'unreadable'> {
  const meaning = reason && Object.hasOwn(known, reason) ? known[reason] : undefined;
  if (meaning === 'complete') return { stop: 'complete' };
  if (meaning)
    return { stop: meaning === 'refusal' || meaning === 'filter' ? 'refused' : 'truncated', unreadable: meaning };
  const ending = reason ? `The reply ended with "${reason}".` : 'The reply had no finish reason.';
  throw new FailedReply(`${ending} ${detail}`, billed);
}
