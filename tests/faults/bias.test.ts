import { expect, test } from 'vitest';
import { findOutage } from '../../agents/browser/session/outage.ts';
import type { Visit } from '../../agents/browser/session/visits.ts';
import type { Fault } from '../../data/run/faults.ts';
import { readResult } from '../../data/run/results.ts';
import { neededSites } from '../../data/tasks/dataset/neededSites.ts';
import { scoreOf } from '../../reporters/stats/score.ts';
import { seededRandom } from '../../util/random.ts';
import { JUDGE, makeTask } from '../support/runs.ts';

const [TRUE_RATE, FAULT_RATE, RUNS, TASKS, TRIES] = [0.4, 0.2, 40, 500, 3];
const [NO_NAME, REFUSED] = ['net::ERR_NAME_NOT_RESOLVED', 'net::ERR_CONNECTION_REFUSED'];
const task = makeTask(0);
const sites = neededSites(task, undefined);

function visit(path: string, failure?: string, more: Partial<Visit> = {}): Visit {
  const asked = new URL(path, 'https://www.amazon.com');
  return { asked, reached: asked, failure, kind: 'page', wasSent: true, ...more };
}

/** What a working site does to an agent that has lost its way. */
const DETOURS = [
  [visit('https://old.amazon.com/', NO_NAME)],
  [visit('/', 'HTTP 500', { kind: 'form' }), visit('/', 'HTTP 500', { kind: 'form' })],
  [visit('/', 'net::ERR_INTERNET_DISCONNECTED')],
  [visit('/', REFUSED, { wasSent: false })],
  [visit('/api', 'HTTP 500', { kind: 'data' })],
];

/** A real fault. In the last two, an agent that would pass has already done enough, and still would. */
const FAULTS = [
  { visits: [visit('/', NO_NAME)], isDown: true, spoils: true },
  { visits: [visit('/', 'HTTP 503')], isDown: false, spoils: true },
  { visits: [visit('/'), visit('/s', REFUSED)], isDown: false, spoils: false },
  { visits: [visit('/'), visit('/s', 'HTTP 503')], isDown: true, spoils: false },
];

type Rule = (outage: Fault | undefined, passes: boolean) => Fault | undefined;

async function meanScore(rule: Rule) {
  const random = seededRandom('bias');
  const pick = <T>(list: T[]) => list[Math.floor(random() * list.length)]!;
  async function tryOnce() {
    const fault = random() < FAULT_RATE ? pick(FAULTS) : undefined;
    const passes = random() < TRUE_RATE && !fault?.spoils;
    const visits = fault?.visits ?? [visit('/'), ...(random() < (passes ? 0.1 : 0.6) ? pick(DETOURS) : [])];
    const probe = async (urls: string[]) =>
      fault?.isDown || urls.every((url) => url.includes('old.')) ? NO_NAME : undefined;
    const outage = rule(await findOutage(sites, visits, probe), passes);
    // As in a run, an episode that is set aside has no verdict.
    const verdicts = outage ? [] : [{ judge: JUDGE, outcome: passes ? 'passed' : 'failed' }];
    const attempt = {
      episode: () => ({ outage }),
      verdicts: () => verdicts,
      assertedJudges: () => [],
      restarts: () => [],
    };
    return readResult({ attempt: () => attempt } as never, { project: 'agent', task, repeat: 0, defaultJudge: JUDGE });
  }
  let sum = 0;
  for (let run = 0; run < RUNS; run++) {
    const results = [];
    for (let index = 0; index < TASKS; index++) {
      let result = await tryOnce();
      for (let tries = 1; tries < TRIES && result.isVoid; tries++) result = await tryOnce();
      results.push(result);
    }
    sum += scoreOf(results).successRate!;
  }
  return sum / RUNS;
}

test('with a true rate of 40% and faults in a fifth of the episodes, the mean score is within a point of 40%', async () => {
  expect(Math.abs((await meanScore((outage) => outage)) - TRUE_RATE)).toBeLessThan(0.01);
});

test('the simulation would show a rule that keeps passes, or one that sets nothing aside', async () => {
  expect(await meanScore((outage, passes) => (passes ? undefined : outage))).toBeGreaterThan(TRUE_RATE + 0.02);
  expect(await meanScore(() => undefined)).toBeLessThan(TRUE_RATE - 0.02);
});
