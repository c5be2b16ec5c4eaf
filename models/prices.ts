import { createRequire } from 'node:module';
import type * as PriceLibrary from '@pydantic/genai-prices';
import { z } from 'zod';
import { readVariable } from './connection.ts';
import { FatalModelError } from './errors.ts';
import { NO_USAGE, type Billed, type Usage } from './model.ts';

const rate = z.number().nonnegative();
const priceSchema = z.strictObject({
  input: rate,
  output: rate,
  cachedInput: rate.optional(),
  cacheWrite: rate.optional(),
});
const pricesSchema = z.record(z.string(), priceSchema);

/** Dollars per million tokens, by model id or `provider/*`. Cached input costs the same as other input unless given. */
export type Prices = z.infer<typeof pricesSchema>;

const LIBRARY_PROVIDERS = new Map([
  ['gemini', 'google'],
  ['openai', 'openai'],
  ['anthropic', 'anthropic'],
]);

const FLEX_SHARE = 0.5;
/** An hour's storage of a token, as a share of its price as input: $0.50 to $0.75 on Gemini 3.8 Flash. */
const STORAGE_SHARE = 2 / 3;

const example = (id: string): string => `EGO2WEB_PRICES='${JSON.stringify({ [id]: { input: 2, output: 10 } })}'`;

/** The option's prices under the environment's, both checked. */
function overrides(prices: Prices = {}): Prices {
  try {
    return { ...pricesSchema.parse(prices), ...pricesSchema.parse(JSON.parse(readVariable('EGO2WEB_PRICES') ?? '{}')) };
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : 'It is not JSON.';
    const remedy = `Give dollars per million tokens, as in ${example('openai/my-model')}`;
    throw new FatalModelError(`EGO2WEB_PRICES or the prices option cannot be read. ${remedy}\n${problem}`);
  }
}

function overriddenCost(
  { input, output, cachedInput = input, cacheWrite = input }: Prices[string],
  usage: Usage,
): number {
  const fresh = Math.max(0, usage.inputTokens - usage.cachedInputTokens - usage.cacheWriteTokens);
  const cached = usage.cachedInputTokens * cachedInput + usage.cacheWriteTokens * cacheWrite;
  return (fresh * input + cached + usage.outputTokens * output) / 1e6;
}

function listedCost(id: string, usage: Usage): number | undefined {
  const [provider = '', ...name] = id.split('/');
  const providerId = LIBRARY_PROVIDERS.get(provider);
  if (!providerId) return undefined;
  // Loaded on first use, and synchronously, so that a reply's cost is on disk before anything else happens.
  const { calcPrice } = createRequire(import.meta.url)('@pydantic/genai-prices') as typeof PriceLibrary;
  const tokens = {
    input_tokens: Math.max(usage.inputTokens, usage.cachedInputTokens + usage.cacheWriteTokens),
    cache_read_tokens: usage.cachedInputTokens,
    cache_write_tokens: usage.cacheWriteTokens,
    output_tokens: usage.outputTokens,
  };
  const price = calcPrice(tokens, name.join('/'), { providerId });
  return price?.model_price.input_mtok === undefined ? undefined : price.total_price;
}

/** Dollars, or null where no price is known. A rerouted call costs what the model that answered costs. */
export function costOf(
  id: string,
  usage: Usage,
  { prices, reportedModel }: { prices?: Prices; reportedModel?: string } = {},
): number | null {
  const provider = id.split('/')[0];
  const answeredBy = reportedModel ? `${provider}/${reportedModel}` : id;
  const given = new Map(Object.entries(overrides(prices)));
  const override = given.get(answeredBy) ?? given.get(id) ?? given.get(`${provider}/*`);
  if (override) return overriddenCost(override, usage);
  return listedCost(answeredBy, usage) ?? listedCost(id, usage) ?? null;
}

/** The same for all that was billed: at the tier that served it, and with a cache's storage. */
export function billedCost(
  id: string,
  { usage, reportedModel, tier, storedTokenHours = 0 }: Billed,
  prices?: Prices,
): number | null {
  const usd = costOf(id, usage, { prices, reportedModel });
  if (usd === null) return null;
  const asInput = { ...NO_USAGE, inputTokens: Math.round(storedTokenHours * STORAGE_SHARE) };
  const storage = storedTokenHours > 0 ? (costOf(id, asInput, { prices, reportedModel }) ?? 0) : 0;
  return usd * (tier === 'flex' ? FLEX_SHARE : 1) + storage;
}

/** An agent's own report may name a model as its SDK does, without our `provider/`. */
export function pricedId(model: string, prices?: Prices): string {
  const name = model.replace(/^(google|models)\//, '');
  const ids = [model, ...Array.from(LIBRARY_PROVIDERS.keys(), (provider) => `${provider}/${name}`)];
  return ids.find((id) => costOf(id, NO_USAGE, { prices }) !== null) ?? model;
}

export function unknownPrice(id: string): FatalModelError {
  return new FatalModelError(
    `A money cap is set, but the price of ${id} is unknown. Remove the cap, or give the price in dollars per ` +
      `million tokens (0 for a model that is free), as in ${example(id)}`,
  );
}

/** Refuses a money cap on a model whose calls could not be counted against it. */
export async function requirePrice(id: string, prices?: Prices): Promise<void> {
  if (costOf(id, NO_USAGE, { prices }) === null) throw unknownPrice(id);
}
