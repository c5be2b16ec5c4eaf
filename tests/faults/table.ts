import type { Owner } from '../../data/run/faults.ts';
import type { ApiName, Reply } from '../support/provider/index.ts';

export const DRIVERS = ['browser', 'page', 'command'] as const;
export const PROVIDERS = ['gemini', 'openai', 'anthropic', 'local'] as const;

/**
 * One line of the table in docs/faults.md. `SITE` stands for a host of the task's own, and its first word says how the
 * server behaves (see sites.ts). An agent does `steps` and gives up, unless they end in `pass`; on a later try it passes.
 */
export interface Row {
  fault: string;
  owner: Owner;
  outcome: 'passed' | 'failed' | 'blocked' | 'error' | 'missing';
  isRetried: boolean;
  by: readonly string[];
  start?: string;
  /** The site that the task names. */
  site?: string;
  steps?: string[];
  /** What the provider answers to each call of the first try. */
  reply?: Reply | Partial<Record<ApiName, Reply>>;
  /** What the terminal must say of it. */
  says?: RegExp;
  notableEnding?: string;
  /** It lasts longer than the agent's time. */
  isLong?: boolean;
  /** It cannot be got round on a later try. */
  lasts?: boolean;
}

type Details = Partial<Row>;
const row =
  (outcome: Row['outcome'], isRetried: boolean) =>
  (owner: Owner, fault: string, details: Details): Row => ({
    fault,
    owner,
    outcome,
    isRetried,
    by: details.reply ? PROVIDERS : DRIVERS,
    ...details,
  });
const [retried, passed, failed] = [row('error', true), row('passed', false), row('failed', false)];
const named = (site: string, ...steps: string[]) => ({ site, steps: [`goto ${site}/`, ...steps] });
const start = (...steps: string[]) => ({ start: 'up-SITE.test', steps });

// oxfmt-ignore
export const ROWS: Row[] = [
  retried('site', 'The name of a site that the task names does not resolve', { ...named('gone-SITE.test'), says: /was down \(net::ERR_NAME_NOT_RESOLVED/ }),
  retried('site', 'The proxy answers 502 for it', { ...named('502-SITE.example'), says: /was down \(HTTP 502/ }),
  retried('machine', 'The proxy answers 407', { ...named('407-SITE.example'), says: /network and proxy/ }),
  retried('site', 'It accepts the connection and never answers', { ...named('silent-SITE.test'), by: ['page'], says: /was down \(no answer/ }),
  retried('site', 'It redirects to a server that is down', { ...named('moved-SITE.test'), by: ['browser'], says: /gone-.* was down/ }),
  retried('site', 'It links to a subdomain of its own that is down', { ...named('up-SITE.test', 'click Branch'), by: ['browser'], says: /gone-.* was down/ }),
  retried('site', 'The start page answers 503', { start: '503-SITE.test', steps: [], says: /was down \(HTTP 503/ }),
  retried('site', 'The start page cannot be opened', { start: 'gone-SITE.test', by: ['browser'], lasts: true, says: /could not be opened/ }),
  retried('site', 'The start page dies after step 0', { start: 'dying-SITE.test', steps: ['click Next', 'back'], lasts: true, says: /dying-.* was down/ }),
  retried('machine', 'The task names no site, and nothing resolves', { steps: ['goto gone-SITE.test/'], by: ['browser'], says: /No site answered/ }),
  passed('site', 'A needed site is down, and the agent passes all the same', { start: '503-SITE.test', steps: ['pass'], by: ['browser'] }),
  row('blocked', false)('site', 'A needed site shows a CAPTCHA with status 503', { ...named('wall-SITE.test'), by: ['browser'] }),
  failed('agent', 'The agent invents an address', start('goto gone-SITE.test/')),
  failed('agent', 'It invents a subdomain of the site that the task names', { site: 'up-SITE.test', steps: ['goto gone-x.up-SITE.test/'] }),
  failed('agent', 'It meets a 404, broken adverts and one 500 on a working site', named('up-SITE.test', 'goto up-SITE.test/nothing', 'goto up-SITE.test/adverts', 'goto up-SITE.test/broken')),
  failed('agent', 'It never opens the site that the task names', { site: 'up-SITE.test', steps: [], by: ['browser'] }),
  failed('agent', 'Its click finds nothing', { ...start('click Absent'), says: /waiting for getByRole\('link', \{ name: 'Absent'/ }),
  row('error', false)('agent', 'It crashes', { ...start('crash'), says: /words like browser has been closed/ }),
  retried('machine', 'The renderer is killed', { ...start('kill renderer', 'click Next'), says: /tab crashed/ }),
  retried('machine', 'The browser is killed', start('kill browser', 'click Next')),
  passed('machine', 'The worker is stopped for longer than `maxSeconds`, and the agent then passes', { ...start('suspend 21', 'click Next', 'pass'), isLong: true }),
  retried('machine', 'It is stopped for over 5 s, and the agent does not pass', { ...start('suspend 6'), by: ['page'], says: /machine slept/ }),
  passed('provider', 'The agent reports a wait for its provider that is longer than `maxSeconds`', { steps: ['wait 21', 'pass'], by: ['page', 'command'], isLong: true }),
  passed('provider', 'A command reports a 429 after `model_call`, and is told to retry', { steps: ['call 21', 'pass'], by: ['command'], isLong: true }),
  retried('provider', 'A command reports a 429 without `model_call`', { steps: ['report 429'], by: ['command'], says: /HTTP 429/ }),
  retried('provider', 'The provider keeps answering 503', { reply: { error: { status: 503 } }, says: /HTTP 503/ }),
  retried('provider', 'It sends an error with status 200', { reply: { error: { status: 503, message: 'Upstream is gone.' }, status200: true }, says: /Upstream is gone/ }),
  retried('provider', 'It gives a finish reason that we do not know', { reply: { finish: 'NEXT_YEAR' }, says: /NEXT_YEAR/ }),
  failed('agent', 'The model refuses', { reply: { stop: 'refused' }, by: ['openai', 'anthropic'], notableEnding: 'refusal' }),
  failed('agent', "The provider's filter stops the reply", { reply: { stop: 'filtered' }, by: ['gemini', 'openai', 'local'], notableEnding: 'filter' }),
  failed('agent', 'The reply meets our output limit, also once that is raised', { reply: { stop: 'truncated' }, notableEnding: 'output-limit' }),
  failed('agent', 'The provider wants a person to confirm an action, such as on a cookie banner', {
    by: ['gemini-computer-use', 'gpt-computer-use'],
    reply: {
      gemini: { toolCalls: [{ name: 'click', input: { x: 1, y: 1, safety_decision: { decision: 'require_confirmation', explanation: 'A cookie banner.' } } }] },
      openai: { toolCalls: [{ name: 'computer', input: { actions: [{ type: 'wait' }], pending_safety_checks: [{ id: 'a', message: 'A cookie banner.' }] } }] },
    },
    notableEnding: 'safety-confirmation',
    says: /A cookie banner/,
  }),
  row('missing', false)('provider', "The provider has restricted the account, which stops the run", { reply: { finish: 'PUP_LIMITED_DISABLED' }, by: ['gemini'], says: /Google has restricted/ }),
];

export function markdownOf({ fault, owner, outcome, isRetried, by }: Row): string {
  const ways = by === DRIVERS ? 'every way' : by === PROVIDERS ? 'every provider' : by.join(', ');
  const again = isRetried ? 'Twice, then on resume' : ['error', 'missing'].includes(outcome) ? 'On resume' : 'No';
  return `| ${fault} | ${owner} | \`${outcome}\` | ${again} | ${ways} |`;
}
