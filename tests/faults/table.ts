import type { Owner } from '../../data/run/faults.ts';
import type { ApiName, Reply } from '../support/provider/index.ts';

export const DRIVERS = ['browser', 'page', 'command'] as const;
export const PROVIDERS = ['gemini', 'openai', 'anthropic', 'local'] as const;

/**
 * One case of the rule in docs/faults.md. `SITE` stands for a host of the task's own, and its first word says how the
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
  /** Later tries find the site still down, and start nothing. */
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

const [PAGE, BROWSER, COMMAND] = [['page'], ['browser'], ['command']];
const lasts = true;
const crashed = row('error', false);

/** The lines of the table, each with its cases. */
// oxfmt-ignore
export const LINES: Record<string, Row[]> = {
  'A needed site has no address, answers 5xx or stays silent, or dies during the task': [
    retried('site', 'its name does not resolve', { ...named('gone-SITE.test'), by: COMMAND, lasts, says: /was down \(net::ERR_NAME_NOT_RESOLVED/ }),
    retried('site', 'the proxy answers 502 for it', { ...named('502-SITE.example'), by: PAGE, lasts, says: /was down \(HTTP 502/ }),
    retried('site', 'it accepts the connection and never answers', { ...named('silent-SITE.test'), by: PAGE, lasts, says: /was down/ }),
    retried('site', 'it redirects to a server that is down', { ...named('moved-SITE.test'), by: BROWSER, lasts, says: /moved-.* was down/ }),
    retried('site', 'the start page answers 503, and the agent would pass', { start: '503-SITE.test', steps: ['pass'], by: BROWSER, lasts, says: /was down \(HTTP 503/ }),
    retried('site', 'the start page cannot be opened', { start: 'gone-SITE.test', by: BROWSER, lasts, says: /could not be opened/ }),
    retried('site', 'the start page dies after step 0', { start: 'dying-SITE.test', steps: ['click Next', 'back'], by: BROWSER, lasts, says: /dying-.* was down/ }),
    retried('site', 'it never answered, and is back when the episode ends', { ...named('late-SITE.test'), says: /was down \(HTTP 503/ }),
  ],
  'The proxy answers 407, or no site at all can be reached': [
    retried('machine', 'the proxy answers 407', { ...named('407-SITE.example'), by: PAGE, says: /network and proxy/ }),
    retried('machine', 'the task names no site, and nothing resolves', { steps: ['goto gone-SITE.test/'], by: BROWSER, says: /No site answered/ }),
  ],
  'The tab, the browser or the worker is killed, or the machine sleeps for 5 s': [
    retried('machine', 'the renderer is killed', { ...start('kill renderer', 'click Next'), by: ['browser', 'command'], says: /tab crashed/ }),
    retried('machine', 'the browser is killed', start('kill browser', 'click Next')),
    retried('machine', 'the browser is killed, and the agent would pass', { ...start('kill browser', 'try-click Next', 'pass'), by: PAGE }),
    retried('machine', 'the worker is killed', { ...start('die'), by: PAGE }),
    retried('machine', 'it sleeps, and the agent would fail', { ...start('suspend 6'), by: PAGE, says: /machine slept/ }),
    retried('machine', 'it sleeps, and the agent would pass', { ...start('suspend 6', 'pass'), by: COMMAND, says: /machine slept/ }),
  ],
  'A provider keeps failing, or ends a reply in a way that we do not know': [
    retried('provider', 'a command reports a 429 without `model_call`', { steps: ['report 429'], by: COMMAND, says: /HTTP 429/ }),
    retried('provider', 'it keeps answering 503', { reply: { error: { status: 503 } }, by: ['gemini', 'anthropic'], says: /HTTP 503/ }),
    retried('provider', 'it sends an error with status 200', { reply: { error: { status: 503, message: 'Upstream is gone.' }, status200: true }, by: ['local'], says: /Upstream is gone/ }),
    retried('provider', 'it gives a new finish reason', { reply: { finish: 'NEXT_YEAR' }, by: ['openai'], says: /NEXT_YEAR/ }),
  ],
  'A provider makes the agent wait for longer than `maxSeconds`': [
    passed('provider', 'the agent reports the wait', { steps: ['wait 21', 'pass'], by: ['page', 'command'], isLong: true }),
    passed('provider', 'a command reports a 429 after `model_call`', { steps: ['call 21', 'pass'], by: COMMAND, isLong: true }),
  ],
  'The provider has restricted the account, which stops the run': [
    row('missing', false)('provider', 'Google restricts it', { reply: { finish: 'PUP_LIMITED_DISABLED' }, by: ['gemini'], says: /Google has restricted/ }),
  ],
  'A needed site shows a CAPTCHA, even with status 503': [
    row('blocked', false)('site', 'a CAPTCHA with status 503', { ...named('wall-SITE.test'), by: BROWSER }),
  ],
  'The agent meets a dead link, a broken form or a crashing page on a working site': [
    failed('agent', 'a link to a dead subdomain', named('up-SITE.test', 'click Branch')),
    failed('agent', 'a form that answers 500, twice', { ...start('submit', 'back', 'submit'), by: PAGE }),
    failed('agent', 'a 404, broken adverts and a 500', { ...named('up-SITE.test', 'goto up-SITE.test/nothing', 'goto up-SITE.test/adverts', 'goto up-SITE.test/broken'), by: BROWSER }),
    failed('agent', 'a cookie that breaks every page', { ...start('goto up-SITE.test/cookie', 'goto up-SITE.test/?', 'goto up-SITE.test/next'), by: PAGE }),
    failed('agent', 'a page that crashes', { ...start('cdp Page.crash'), by: PAGE }),
  ],
  'It invents an address, never opens the site, or clicks on nothing': [
    failed('agent', 'an invented address', { ...start('goto gone-SITE.test/'), by: PAGE }),
    failed('agent', 'an invented subdomain', { site: 'up-SITE.test', steps: ['goto gone-x.up-SITE.test/'], by: BROWSER }),
    failed('agent', 'it never opens the site', { site: 'up-SITE.test', steps: [], by: BROWSER }),
    failed('agent', 'its click finds nothing', { ...start('click Absent'), says: /waiting for getByRole\('link', \{ name: 'Absent'/ }),
  ],
  'It closes its browser, goes offline, or fails its own requests': [
    failed('agent', 'it closes its context, and clicks', { ...start('close context', 'click Next'), by: PAGE }),
    failed('agent', 'it closes its browser over CDP', { ...start('cdp Browser.close'), by: ['page', 'command'] }),
    failed('agent', 'it closes its browser over CDP, and ends as its tab closes', { ...start('quit'), by: ['page', 'command'] }),
    failed('agent', 'it crashes its browser over CDP', { ...start('cdp Browser.crash'), by: PAGE }),
    failed('agent', 'it goes offline', { site: 'up-SITE.test', steps: ['offline', 'goto up-SITE.test/'], by: ['page', 'command'] }),
    failed('agent', 'it refuses its own requests', { site: 'up-SITE.test', steps: ['fake connectionrefused', 'goto up-SITE.test/'], by: PAGE }),
    failed('agent', 'it refuses its own request for a page that had loaded', { ...start('fake connectionrefused', 'goto up-SITE.test/'), by: PAGE }),
    failed('agent', 'it answers its own requests with 503', { site: 'up-SITE.test', steps: ['fake 503', 'goto up-SITE.test/'], by: PAGE }),
  ],
  'It closes its browser, and answers rightly': [
    passed('agent', 'it tidies up', { ...start('click Next', 'close page', 'close context', 'close browser', 'pass'), by: ['page', 'command'] }),
  ],
  'It throws, leaves a rejected promise, ends its process or overfills its context': [
    crashed('agent', 'it throws', { ...start('crash'), says: /words like browser has been closed/ }),
    crashed('agent', 'it leaves a rejected promise', { ...start('reject'), by: PAGE, says: /nothing caught.*It says/ }),
    crashed('agent', 'it calls process.exit', { ...start('exit'), by: ['page', 'command'], says: /code.1/ }),
    crashed('agent', 'it ends its process by a signal', { ...start('abort'), by: PAGE, says: /SIGUSR2/ }),
    crashed('agent', 'its request is too long', { reply: { error: { status: 400, message: 'prompt is too long' } }, by: ['anthropic'], says: /is too small/ }),
  ],
  "The model refuses, the provider's filter steps in, or the reply meets our output limit": [
    failed('agent', 'the model refuses', { reply: { stop: 'refused' }, by: ['openai', 'anthropic'], notableEnding: 'refusal' }),
    failed('agent', 'the filter stops the reply', { reply: { stop: 'filtered' }, by: ['gemini', 'local'], notableEnding: 'filter' }),
    failed('agent', 'the filter blocks the prompt', {
      reply: { gemini: { body: { promptFeedback: { blockReason: 'OTHER' } } }, openai: { error: { status: 400, message: 'Invalid prompt: your prompt was flagged as potentially violating our usage policy.' } } },
      by: ['gemini', 'openai'],
      notableEnding: 'filter',
    }),
    failed('agent', 'the reply meets our output limit', { reply: { stop: 'truncated' }, by: ['openai'], notableEnding: 'output-limit' }),
  ],
  'The provider wants a person to confirm an action, such as on a cookie banner': [
    failed('agent', 'a person must confirm', {
      by: ['gemini-computer-use', 'gpt-computer-use'],
      reply: {
        gemini: { toolCalls: [{ name: 'click', input: { x: 1, y: 1, safety_decision: { decision: 'require_confirmation', explanation: 'A cookie banner.' } } }] },
        openai: { toolCalls: [{ name: 'computer', input: { actions: [{ type: 'wait' }], pending_safety_checks: [{ id: 'a', message: 'A cookie banner.' }] } }] },
      },
      notableEnding: 'safety-confirmation',
      says: /A cookie banner/,
    }),
  ],
};

export const ROWS = Object.values(LINES).flat();
