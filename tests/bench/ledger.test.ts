import fs from 'node:fs';
import { expect, it } from 'vitest';
import { openLedger, readUsage } from '../../data/run/ledger.ts';
import { NO_USAGE } from '../../models/model.ts';
import { scratch } from '../support/commands.ts';

function ledgerOf(calls: number): string {
  const dir = scratch();
  const ledger = openLedger(dir);
  for (let call = 0; call < calls; call++) {
    ledger.begin({ purpose: 'agent', model: 'own/m' })({ status: 'answered', tokens: NO_USAGE, usd: 1 });
  }
  return dir;
}

/** The quickest of several first reads, each by a ledger that has seen nothing, as a new worker's has. */
function millisecondsToRead(dir: string, calls: number): number {
  const times = Array.from({ length: 20 }, () => {
    const fresh = scratch();
    fs.symlinkSync(`${dir}/usage`, `${fresh}/usage`);
    const started = performance.now();
    const { usd } = openLedger(fresh).spend();
    const elapsed = performance.now() - started;
    expect(usd).toBe(calls);
    return elapsed;
  });
  return Math.min(...times);
}

it('reads the spend of 50,000 calls about as fast as that of 500', () => {
  const [small, large] = [ledgerOf(500), ledgerOf(50_000)];
  const [few, many] = [millisecondsToRead(small, 500), millisecondsToRead(large, 50_000)];
  const started = performance.now();
  expect(readUsage([large])).toHaveLength(50_000);
  const whole = performance.now() - started;
  console.log(
    `Spend: ${few.toFixed(2)} ms at 500 calls, ${many.toFixed(2)} ms at 50,000; every entry: ${whole.toFixed(0)} ms`,
  );
  expect(many / few).toBeLessThan(3);
});
