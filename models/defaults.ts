/**
 * Each provider's newest mid-priced model that has a published price, so that a money cap works without set-up.
 * The order is the one in which a judge is picked. A blank name means the one model that the server has.
 */
export const DEFAULT_MODELS = {
  gemini: 'gemini/gemini-3.8-flash',
  openai: 'openai/gpt-6.1-sol',
  anthropic: 'anthropic/claude-sonnet-5-5',
  local: 'local/',
} as const;

export const DEFAULT_EMBEDDERS = {
  gemini: 'gemini/gemini-embedding-001',
  openai: 'openai/text-embedding-3-small',
} as const;

/** Leaves room for reasoning, which counts as output. */
export const DEFAULT_MAX_OUTPUT_TOKENS = 16_000;
/** Small models can loop until their context is full, and servers refuse a limit that does not fit in it. */
export const LOCAL_MAX_OUTPUT_TOKENS = 4096;
