import { openLedger, type Spend } from '../data/run/ledger.ts';
import { readSettings } from '../data/settings.ts';
import { requirePrice } from '../models/prices.ts';
import { requireKey } from '../models/providers.ts';

/** Each model needs its key, and under a cap its price. */
export async function requireModels(ids: string[], maxUsd = readSettings().maxUsd): Promise<void> {
  for (const id of new Set(ids)) {
    requireKey(id);
    if (maxUsd !== undefined) await requirePrice(id);
  }
}

/** What the ledger in `dir` has spent, in all or since it stood at `before`. It is null if a price is unknown. */
export function usdSpent(dir: string, before?: Spend): number | null {
  const { usd, unpricedCalls } = openLedger(dir).spend();
  return unpricedCalls > (before?.unpricedCalls ?? 0) ? null : usd - (before?.usd ?? 0);
}
