import type { Block } from '../../data/run/records.ts';
import type { PageFacts } from './page/facts.ts';
import { quote } from './words.ts';

/** The addresses of the frames in which the common providers show their challenges. */
export const CAPTCHA_FRAME =
  /^[^?#]*(\/recaptcha\/(api2|enterprise)\/|\bhcaptcha\.com\/captcha\/|\/\/challenges\.cloudflare\.com\/|\bcaptcha-delivery\.com\/|\barkoselabs\.com\/(fc|v2)\/|\bfuncaptcha\.com\/)/;

/** Widgets and answer fields. A button that merely carries an invisible check is an ordinary button. */
export const CAPTCHA_SELECTOR = [
  ':is(.g-recaptcha, .h-captcha, .cf-turnstile):not(button, input, a, form, [data-size=invisible])',
  '#px-captcha, .geetest_holder, .geetest_box',
  'input:is([name*=captcha i], [id*=captcha i]):not([type=hidden], [type=submit])',
  'form[action*=captcha i]',
].join(', ');

const CHALLENGE =
  /(verify|verifying|confirm|prove)( that)? you('re| are) (a )?(human|not a (ro)?bot)|are you a (human|robot)|i('m| am) not a robot|robot or human|(enter|type) the (characters|letters) you see|press (&|and) hold to|(complete|solve) (the|this) (security check|captcha|challenge|puzzle)|select all (images|squares)/i;
const INTERSTITIAL = /^(just a moment|one moment, please)|checking (your browser|if the site connection is secure)/i;
const REFUSAL =
  /^access (is )?denied|access to this page has been denied|you('ve| have) been blocked|(unusual|automated|suspicious) (traffic|queries|access|requests)|^pardon our interruption|^request (blocked|unsuccessful)|^too many requests|\bbot (detected|traffic)/i;
const SIGN_IN = /\b(sign|log)[ -]?(in|on)\b/i;
const MUST_SIGN_IN =
  /\b(sign|log) ?in (to (continue|view|see|confirm)|(is )?required)|must (be (signed|logged)|sign|log) ?in\b/i;

export interface WallSigns extends Pick<
  PageFacts,
  'title' | 'wallText' | 'isArticle' | 'showsCaptcha' | 'asksForLogin'
> {
  url: string;
  status?: number;
}

/** The wall that a page is, if any. Pages with much to read are never walls, whatever they talk about. */
export function findWall(signs: WallSigns): Block | undefined {
  const { url, status = 200, title, wallText } = signs;
  if (wallText === undefined || (signs.isArticle && status < 400 && !signs.showsCaptcha)) return undefined;
  const wall = (kind: Block['kind'], evidence: string): Block => ({
    kind,
    url,
    evidence: status >= 400 ? `HTTP ${status}: ${evidence}` : evidence,
  });
  const lines = [title, ...wallText.split('\n')].map((line) => line.replaceAll('’', "'").trim());
  const says = (phrase: RegExp): string | undefined => {
    // Results pages echo the query, and prose quotes what walls say.
    const line = lines.find((text) => text.length < 250 && phrase.test(text.replace(/["“][^"”]*["”]/g, '')));
    return line && quote(line, 250);
  };

  const challenge = says(CHALLENGE);
  if (challenge && MUST_SIGN_IN.test(challenge)) return wall('login', challenge);
  if (challenge) return wall('captcha', challenge);
  const refusal = says(INTERSTITIAL) ?? says(REFUSAL);
  const login = signs.asksForLogin
    ? isLoginForm(lines) && says(SIGN_IN)
    : status === 401 && 'the site asks for a login';
  if (login) return wall('login', login);
  if (signs.showsCaptcha) return wall('captcha', refusal ?? 'the page shows a CAPTCHA and little else');
  const demand = wallText.length < 300 && says(MUST_SIGN_IN);
  if (demand) return wall('login', demand);
  if (refusal && (status >= 400 || wallText.length < 600)) return wall('bot-refusal', refusal);
  if (status === 403 || status === 429) return wall('bot-refusal', says(/\S/) ?? 'an empty page');
  return undefined;
}

/** Many pages have a "Sign in" link and an e-mail field. A login form also has it as its title, or names a password. */
function isLoginForm([title = '', ...lines]: string[]): boolean {
  return SIGN_IN.test(title) || lines.some((line) => MUST_SIGN_IN.test(line) || /\bpassword\b/i.test(line));
}

/** Whether the page says that it is checking the browser, which may end without anyone's help. */
export function mayClearByItself({ title, wallText }: Pick<PageFacts, 'title' | 'wallText'>): boolean {
  return wallText !== undefined && [title, ...wallText.split('\n')].some((line) => INTERSTITIAL.test(line.trim()));
}
