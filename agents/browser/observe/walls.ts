import type { Block } from '../../../data/run/records.ts';
import { CAPTCHA_FRAME } from '../guards/captchas.ts';
import type { PageFacts } from '../page/facts.ts';
import { quote } from '../record/words.ts';
import { inAnyLanguage } from './wallPhrases.ts';

const CHALLENGE = inAnyLanguage('challenge');
const REFUSAL = inAnyLanguage('refusal');
const SIGN_IN = inAnyLanguage('signIn');
const MUST_SIGN_IN = inAnyLanguage('mustSignIn');
const PASSWORD = inAnyLanguage('password');
const EXPLAINS = inAnyLanguage('explains');
const WAITING_TITLE = new RegExp(`^(${inAnyLanguage('waiting').source})\\P{L}*$`, 'iu');
const CHECKING = /^(just a moment|one moment, please)|checking (your browser|if the site connection is secure)/i;
const QUOTED = /["“„«「『《][^"“”»」』》]*["“”»」』》]/g;
const SHORT_TEXT = 1500;

/** A Chinese, Japanese or Korean character says about as much as three letters. */
function lengthOf(text: string): number {
  return text.length + 2 * (text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu)?.length ?? 0);
}

interface WallSigns extends Pick<PageFacts, 'title' | 'wallText' | 'isArticle' | 'showsCaptcha' | 'asksForLogin'> {
  url: string;
  status?: number;
}

/** The wall that a page is, if any. Pages with much to read are never walls, whatever they talk about. */
export function findWall(signs: WallSigns): Block | undefined {
  const { url, status = 200, title, wallText } = signs;
  if (wallText === undefined) return undefined;
  const length = lengthOf(wallText);
  const wall = (kind: Block['kind'], evidence: string): Block => ({
    kind,
    url,
    evidence: status >= 400 ? `HTTP ${status}: ${evidence}` : evidence,
  });
  const lines = [title, ...wallText.split('\n')].map((line) => line.replaceAll('’', "'").replace(/\s+/g, ' ').trim());
  const seemsOrdinary = status < 400 && !signs.showsCaptcha;
  if (seemsOrdinary && (signs.isArticle || length >= SHORT_TEXT)) return undefined;
  // A page that explains walls uses their words. A demand to sign in may still be laid over it.
  const explains = seemsOrdinary && EXPLAINS.test(lines.find(Boolean) ?? '');
  const says = (phrase: RegExp): string | undefined => {
    // Results pages echo the query, and prose quotes what walls say.
    const line = lines.find((text) => lengthOf(text) < 250 && phrase.test(text.replace(QUOTED, '')));
    return line && quote(line, 250);
  };

  const challenge = says(CHALLENGE);
  if (challenge && MUST_SIGN_IN.test(challenge)) return wall('login', challenge);
  if (challenge && !explains) return wall('captcha', challenge);
  const refusal = (WAITING_TITLE.test(title) ? quote(title) : says(CHECKING)) ?? says(REFUSAL);
  const login = signs.asksForLogin
    ? isLoginForm(lines) && says(SIGN_IN)
    : status === 401 && 'the site asks for a login';
  if (login) return wall('login', login);
  if (signs.showsCaptcha || CAPTCHA_FRAME.test(url))
    return wall('captcha', refusal ?? 'the page shows a CAPTCHA and little else');
  const demand = length < 300 && says(MUST_SIGN_IN);
  if (demand) return wall('login', demand);
  if (refusal && !explains && (status >= 400 || length < 600)) return wall('bot-refusal', refusal);
  if (status === 403 || status === 429) return wall('bot-refusal', says(/\S/) ?? 'an empty page');
  return undefined;
}

/** Many pages have a "Sign in" link and an e-mail field. A login form also has it as its title, or names a password. */
function isLoginForm([title = '', ...lines]: string[]): boolean {
  return SIGN_IN.test(title) || lines.some((line) => MUST_SIGN_IN.test(line) || PASSWORD.test(line));
}

/** Whether the page says that it is checking the browser, which may end without anyone's help. */
export function mayClearByItself({ title, wallText }: Pick<PageFacts, 'title' | 'wallText'>): boolean {
  if (wallText === undefined) return false;
  return WAITING_TITLE.test(title) || [title, ...wallText.split('\n')].some((line) => CHECKING.test(line.trim()));
}
