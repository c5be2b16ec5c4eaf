import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { jsonIn } from '../ask.ts';
import type { Connection } from '../connection.ts';
import { ContextFullError, CutOffError, FatalModelError, ModelError, UnreadableReplyError } from '../errors.ts';
import { NO_STATUS } from './finish.ts';
import { causesOf, failureIn, HttpFailure, type NoAnswer } from './http.ts';
import { oneLine } from '../../util/names.ts';
import { redact } from '../../util/secrets.ts';

interface Diagnosis {
  /** How often this kind of failure is worth another try. */
  retries: number;
  /** The wait that the provider asked for. */
  askedMs?: number;
  /** What to throw when no try is left. It has no `cause`, since SDK errors carry keys. */
  error: ModelError | UnreadableReplyError;
}

/** A provider that asks for a longer wait has most likely run out of its daily quota. */
const LONGEST_WAIT_MS = 15 * 60_000;
const LONGEST_QUOTE = 600;
const DEAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
const NO_CREDIT =
  /insufficient_quota|billing_(hard_limit|not_active|error)|credit balance|credits are depleted|usage limits|spend(ing)? (cap|limit)/i;
// Not "exceeded your current quota": Gemini says that of its per-minute limits too.
const DAILY_LIMIT = /per[ _-]?day|limit: 0\b/i;
/** Gemini limits spending over a rolling ten minutes. */
const SPENDING_WINDOW = /spend.based rate limit/i;
const RETIRED = /model_not_found|model.{0,80}(decommissioned|retired|no longer (available|supported))/i;
const TEXT_ONLY = /image input is not supported|not a multimodal model|does not support (image|vision)/i;
/** As llama.cpp says it of one request, and of several that share its context; then as vLLM, OpenAI and Anthropic do. */
const CONTEXT_FULL =
  /exceed_context_size|context size has been exceeded|maximum context length|context_(length|window)_exceeded|prompt is too long/i;
/** Refusals with status 403 that concern one request and not the key. */
const ONE_REQUEST = /access the File|flagged|moderation/i;

/** A prompt that is refused for its content, as OpenAI, Azure, Anthropic and OpenRouter say it. */
const FILTERED = /invalid_prompt|bio_policy|policy_violation|content[_ ]filter|flagged (by|for|as)/i;

export const isReasoningRefusal = (words: string): boolean => words.includes('reasoning_extraction');

/** What to do when Anthropic refuses with `reasoning_extraction`. Asking again would only be billed again. */
const REASONING_REFUSED =
  'Anthropic refuses a request that asks the model to write out its reasoning. In your prompt, schema and tools, ' +
  'rename any field such as "reasoning", "thinking" or "trace" and drop any scratchpad. A short explanation is allowed.';

export const GEMINI_TIERS =
  'A new Gemini key is on the free tier, which reportedly allows 20 requests a day, enough for about one task, and lets Google ' +
  'use your footage. Turn on billing in Google AI Studio. The first paid tier stops at $250 a month.';

const errorBody = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

const messageIn = (body: string): string => errorBody.safeParse(jsonIn(body)).data ?? body;

/** A provider's message on one line, without keys. */
const quote = (words: string): string => oneLine(stripVTControlCharacters(redact(words)), LONGEST_QUOTE);

function askedWait({ headers, body }: HttpFailure): number | undefined {
  const retryAfter = headers.get('retry-after') ?? undefined;
  const retryInfo = /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  const asked = [
    Number(headers.get('retry-after-ms') ?? undefined),
    Number(retryInfo) * 1000,
    Number(retryAfter) * 1000,
    Date.parse(retryAfter ?? '') - Date.now(),
  ].find(Number.isFinite);
  return asked === undefined ? undefined : Math.max(0, Math.ceil(asked));
}

/** What to do about a failure that every later call would meet too. */
function lastingProblem(
  failure: HttpFailure,
  { id, provider, keyVariable, urlVariable }: Connection,
): string | undefined {
  const { status, body } = failure;
  // llama.cpp says this with status 500.
  if (TEXT_ONLY.test(body)) return `The model ${id} takes no images. Serve a vision model.`;
  if (body.includes('PUP_LIMITED_DISABLED')) {
    return `Google has restricted the account of ${keyVariable} under its Prohibited Use Policy. Appeal, or use another model.`;
  }
  if (isReasoningRefusal(body)) return REASONING_REFUSED;
  if (body.includes('file_storage_bytes')) {
    const remedy =
      'Delete files there (ours are named ego2web-…) or wait, as each expires after 48 hours. Then resume.';
    return `Gemini's file store is full for the project of ${keyVariable}. ${remedy}`;
  }
  if (status >= 500 || (status === 429 && SPENDING_WINDOW.test(body))) return undefined;
  if (status === 401 || DEAD_KEY.test(body)) return `The key for ${id} was rejected. Check ${keyVariable}.`;
  const closedForLong = status === 429 && (DAILY_LIMIT.test(body) || (askedWait(failure) ?? 0) > LONGEST_WAIT_MS);
  if (status === 402 || NO_CREDIT.test(body) || closedForLong) {
    const spent = `The quota for ${id} is spent. Add credit or wait for it to renew, then resume the run.`;
    return provider === 'gemini' ? `${spent} ${GEMINI_TIERS}` : spent;
  }
  if (body.includes('anthropic-workspace-id')) {
    return `The key in ${keyVariable} needs a workspace. Set ANTHROPIC_CUSTOM_HEADERS="anthropic-workspace-id: YOUR_ID".`;
  }
  if (status === 404 || status === 410 || RETIRED.test(body)) {
    return `The model ${id} is unknown or retired. Name a current one, or check ${urlVariable}.`;
  }
  if ((status === 403 && !ONE_REQUEST.test(body)) || /location is not supported/i.test(body)) {
    return `The key in ${keyVariable} may not use ${id}. Check its permissions and region.`;
  }
  return undefined;
}

function diagnoseAnswer(failure: HttpFailure, connection: Connection): Diagnosis {
  const { status, body } = failure;
  const said = `The provider said (HTTP ${status}): ${quote(messageIn(body))}`;
  const problem = lastingProblem(failure, connection);
  if (problem) return { retries: 0, error: new FatalModelError(`${problem} ${said}`) };
  if (status < 429 && FILTERED.test(body)) {
    return {
      retries: 0,
      error: new UnreadableReplyError(`The provider's filter blocked the request. ${said}`, '', 'filter'),
    };
  }
  const askedMs = askedWait(failure);
  if (status === 429 && SPENDING_WINDOW.test(body)) {
    const advice = `The ten-minute spending limit on ${connection.id} did not end. Resume the run with fewer --workers.`;
    // Enough tries to outlast the window, however short a wait is asked for.
    return { retries: 24, askedMs: askedMs ?? 60_000, error: new FatalModelError(`${advice} ${said}`) };
  }
  if (status === 429) {
    const remedy = /free.?tier/i.test(body) ? GEMINI_TIERS : 'Resume the run with fewer --workers.';
    const advice = `The rate limit on ${connection.id} did not end. ${remedy}`;
    return { retries: 12, askedMs, error: new FatalModelError(`${advice} ${said}`) };
  }
  const mayPass = status === 408 || status === 409 || (status >= 500 && status !== 501);
  const isTooLong = status === 413 || CONTEXT_FULL.test(body);
  const what = isTooLong
    ? `The context of ${connection.id} is too small. Serve a longer one, or use fewer keyframes or steps.`
    : `A call to ${connection.id} failed.`;
  if (isTooLong && !mayPass) return { retries: 0, error: new ContextFullError(`${what} ${said}`) };
  const error = new ModelError(`${what} ${said}`);
  // Fewer tries than after a server error, since each may be billed.
  if (status === NO_STATUS) return { retries: 3, error };
  return { retries: mayPass && (askedMs ?? 0) <= LONGEST_WAIT_MS ? 8 : 0, askedMs, error };
}

function diagnoseSilence({ kind, detail, mayBeBilled }: NoAnswer, { id, url, urlVariable }: Connection): Diagnosis {
  if (kind === 'unreachable') {
    const advice = `Check the network, that the server is running, and ${urlVariable}.`;
    const message = `Cannot reach ${new URL(url).origin} for ${id} (${quote(detail)}). ${advice}`;
    return { retries: 6, error: new FatalModelError(message) };
  }
  const Failure = mayBeBilled ? CutOffError : ModelError;
  return kind === 'late'
    ? { retries: 2, error: new Failure(`${id} gave no answer in ${detail}. EGO2WEB_MODEL_TIMEOUT sets the seconds.`) }
    : { retries: 6, error: new Failure(`The connection to ${id} broke before the answer came (${quote(detail)}).`) };
}

/** For a call that is forbidden although its key has just uploaded the video. Other errors are given back as they are. */
export function refusedVideo(error: unknown, { id }: Connection): unknown {
  const failure = failureIn(error);
  if (!(failure instanceof HttpFailure) || failure.status !== 403 || /PUP_|API key|flagged|billing/i.test(failure.body))
    return error;
  return new FatalModelError(
    `${id} refuses a video that Gemini has accepted and lists as active. To go on without uploads, start a new run with ` +
      'EGO2WEB_PERCEPTION=keyframes, and name a judge of another provider in EGO2WEB_JUDGE. ' +
      `The provider said (HTTP 403): ${quote(messageIn(failure.body))}`,
  );
}

/** Decides what a failed try means, in the same way for every provider. */
export function diagnose(error: unknown, connection: Connection): Diagnosis {
  const failure = failureIn(error);
  if (failure instanceof HttpFailure) return diagnoseAnswer(failure, connection);
  if (failure) return diagnoseSilence(failure, connection);
  const ours = causesOf(error).find((cause) => cause instanceof ModelError);
  if (ours) return { retries: 0, error: ours };
  // A JSON error quotes a few characters of the body, which could be the start of a key.
  const reason = error instanceof SyntaxError ? 'its reply was not JSON.' : quote(causesOf(error)[0]?.message ?? '');
  return {
    retries: error instanceof SyntaxError ? 2 : 0,
    error: new ModelError(`A call to ${connection.id} failed: ${reason}`),
  };
}
