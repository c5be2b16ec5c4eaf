/** What walls say in one language. */
interface Phrases {
  /** Asks for proof of being human. */
  challenge: RegExp;
  /** Turns the visitor away. */
  refusal: RegExp;
  /** The title of a check that may clear by itself. */
  waiting: RegExp;
  signIn: RegExp;
  mustSignIn: RegExp;
  password: RegExp;
  /** Marks the title of an article, a help page or a page of results. */
  explains: RegExp;
}

const LANGUAGES: Record<string, Phrases> = {
  english: {
    challenge:
      /(verify|verifying|confirm|prove)( that)? you('re| are) (a )?(human|not a (ro)?bot)|are you a (human|robot)|i('m| am) not a robot|robot or human|(enter|type) the (characters|letters) you see|press (&|and) hold to|(complete|solve) (the|this) (security check|captcha|challenge|puzzle)|select all (images|squares)|(slide|drag the slider) to (verify|complete)/,
    refusal:
      /^access (is )?denied|access to this page has been denied|you('ve| have) been blocked|(unusual|automated|suspicious) (traffic|queries|access|requests)|^pardon our interruption|^request (blocked|unsuccessful)|^too many requests|\bbot (detected|traffic)/,
    waiting: /just a moment|one moment, please/,
    signIn: /\b(sign|log)[ -]?(in|on)\b/,
    mustSignIn:
      /\b(sign|log) ?in (to (continue|view|see|confirm)|(is )?required)|must (be (signed|logged)|sign|log) ?in\b/,
    password: /\bpassword\b/,
    explains: /^(how|what|why|fix(ing)?)\b|\b(explained|wikipedia|blog|faq|search results)\b/,
  },
  chinese: {
    challenge:
      /(拖[动動]|按住|滑[动動]).{0,8}滑[块塊](.{0,12}([验驗][证證]|拼[图圖]|最右|[为為]正|角度)|$)|向右滑[动動].{0,4}[验驗][证證]|完成.{0,6}(安全|人[机機]|下方|拼[图圖])[验驗][证證]|^(百度)?(安全|人[机機]|滑[动動])[验驗][证證]$|[验驗][证證][码碼][拦攔]截|([确確][认認]|[验驗][证證]).{0,3}[您你](是否)?是(真人|人[类類])|不是(一[个個])?([机機]器人|自[动動]程序)|[输輸]入.{0,10}(看到的|[图圖]片?中的?)(字符|字元|[验驗][证證][码碼])|依次[点點][击擊]|[进進]行人[机機]身份[验驗][证證]/,
    refusal:
      /[异異]常流量|流量[异異]常|^([访訪][问問]|存取)(被|遭)拒|^拒[绝絕]([访訪][问問]|存取)|^[访訪][问問]受限|([访訪][问問]|[请請]求|操作)(太|[过過][于於])[频頻]繁|[您你]已被(阻止|屏蔽|封[锁鎖])|([访訪][问問]|[请請]求)(存在|行[为為])?[异異]常/,
    waiting: /[请請]稍[候后後等]/,
    signIn: /登[录錄入陆]/,
    mustSignIn:
      /^[请請]登[录錄入]$|[请請]先登[录錄入]|登[录錄入][后後](才能|即可|可)?([继繼][续續]|查看)|需要登[录錄入]|登[录錄入]以[继繼][续續]/,
    password: /密[码碼]|[扫掃][码碼]登/,
    explains: /如何|怎[么麼样樣]|什[么麼]|原理|教程|方法|百科|博客|搜索[结結]果/,
  },
  japanese: {
    challenge:
      /ロボットでは(ない|ありません)|人間であることを確認|(表示されている|画像に見える|画像の)文字を入力|パズルを完成/,
    refusal: /通常と異なるトラフィック|^アクセスが?(拒否|ブロック|制限)され|^アクセス拒否/,
    waiting: /しばらくお待ちください/,
    signIn: /ログイン|サインイン/,
    mustSignIn: /(ログイン|サインイン)(が必要|してください|して続行)/,
    password: /パスワード/,
    explains: /とは|方法|対処|原因|なぜ|仕組み|検索結果/,
  },
  korean: {
    challenge: /로봇이 아[닙님닌]|사람인지 확인|보안 ?(문자를 입력|확인을 완료)|자동 ?입력 방지/,
    refusal: /비정상적인 (트래픽|접근)|(접근|접속|액세스)[이가] (일시적으로 )?(거부|차단|제한)되/,
    waiting: /잠시만 기다(리십시오|려 ?주세요)/,
    signIn: /로그인/,
    mustSignIn: /로그인이 필요|로그인 후 이용/,
    password: /비밀번호/,
    explains: /방법|이유|원인|검색 ?결과/,
  },
  german: {
    challenge:
      /(sie|ich bin|du) kein (ro)?bot|(dass|ob) sie ein mensch sind|sind sie ein (mensch|roboter)|geben sie die .{0,25}zeichen (unten )?ein/,
    refusal:
      /^zug(riff|ang) (verweigert|gesperrt)|ungewöhnliche[nr] datenverkehr|sie wurden (blockiert|gesperrt)|^zu viele anfragen/,
    waiting: /nur einen moment|einen (moment|augenblick),? bitte/,
    signIn: /\b(anmelden|anmeldung|einloggen)\b/,
    mustSignIn:
      /melden? (sie sich|dich) an, um|anmeldung erforderlich|(müssen|musst) (sich |dich )?an(melden|gemeldet)/,
    password: /\b(passwort|kennwort)\b/,
    explains: /^(wie|was|warum)\b|\b(beheben|erklärt|suchergebnisse)\b/,
  },
  french: {
    challenge:
      /(n'êtes|ne suis) pas un robot|vous êtes (bien )?(un (être )?)?humain|êtes-vous un (humain|robot)|(saisissez|entrez|tapez) les caractères|faites glisser .{0,30}puzzle/,
    refusal:
      /^accès (refusé|interdit|bloqué)|trafic (inhabituel|exceptionnel|suspect)|vous avez été bloqué|^trop de requêtes/,
    waiting: /un instant/,
    signIn: /\b(connexion|se connecter|connectez-vous|s'identifier|identifiez-vous)\b/,
    mustSignIn:
      /(connectez|identifiez)-vous pour (continuer|voir|accéder|confirmer)|devez (vous connecter|être connecté)|connexion requise/,
    password: /\bmot de passe\b/,
    explains: /^(comment|pourquoi|qu'est-ce|que faire)\b|wikipédia|résultats de recherche/,
  },
  spanish: {
    challenge:
      /no (eres|es|soy) un (ro)?bot|(eres|usted es|que es) (un )?(ser )?humano|(introduce|introduzca|escribe|escriba|ingresa) los caracteres/,
    refusal: /^acceso (denegado|bloqueado)|tráfico inusual|(has|ha) sido bloquead|^demasiadas solicitudes/,
    waiting: /un momento/,
    signIn: /\b(iniciar?|inicie|inicio de) sesión/,
    mustSignIn: /inici[ae] sesión para (continuar|ver|confirmar)|debes? iniciar sesión/,
    password: /\bcontraseña\b/,
    explains: /^¿?(cómo|qué|por qué) |resultados de (la )?búsqueda/,
  },
  portuguese: {
    challenge: /não (é|sou) um (robô|bot)|(você|que) é (um )?humano|(digite|insira) os caracteres/,
    refusal: /^acesso (negado|bloqueado)|tráfego (incomum|invulgar)|você foi bloquead/,
    waiting: /um momento/,
    signIn: /\b(entrar|iniciar sessão)/,
    mustSignIn: /(faça login|inicie sessão) para (continuar|ver|confirmar)/,
    password: /\b(senha|palavra-passe)\b/,
    explains: /^(como|o que|por que) /,
  },
  italian: {
    challenge:
      /non (sei|sono|essere) un (ro)?bot|(di essere|che (tu )?s(ei|ia)) (un (essere )?)?umano|(inserisci|digita) i caratteri/,
    refusal: /^accesso (negato|bloccato)|traffico (insolito|anomalo)|sei stato bloccato/,
    waiting: /ci siamo quasi|un attimo/,
    signIn: /\baccedi\b/,
    mustSignIn: /accedi per (continuare|vedere|confermare)|devi (accedere|effettuare l'accesso)/,
    password: /\bpassword\b/,
    explains: /^(come|cosa|cos'è|perché) /,
  },
  dutch: {
    challenge: /geen robot|(dat|of) (u|je) een mens bent|(voer|typ) de (tekens|karakters)/,
    refusal: /^toegang geweigerd|ongebruikelijk verkeer/,
    waiting: /even geduld/,
    signIn: /\b(inloggen|aanmelden)\b/,
    mustSignIn: /log in om (verder|door) te gaan/,
    password: /\bwachtwoord\b/,
    explains: /^(hoe|wat|waarom) /,
  },
  russian: {
    challenge: /(вы|я) не робот|что вы человек|вы, а не робот|введите (символы|текст) с (картинки|изображения)/,
    refusal: /^доступ (запрещ[её]н|ограничен|заблокирован)|(подозрительный|необычный) трафик|^слишком много запросов/,
    waiting: /один момент/,
    signIn: /войти|вход|авторизация/,
    mustSignIn: /войдите.{0,20}, чтобы (продолжить|подтвердить)|(требуется|необходима) авторизация/,
    password: /пароль/,
    explains: /^(как|что|почему) |википедия/,
  },
  hindi: {
    challenge: /रोबोट नहीं (हूँ|हूं|हैं)|आप (मानव|इंसान) हैं/,
    refusal: /असामान्य ट्रैफ़?िक|पहुंच अस्वीकृत/,
    waiting: /बस एक पल/,
    signIn: /(साइन|लॉग) ?इन/,
    mustSignIn: /जारी रखने के लिए (साइन|लॉग) ?इन/,
    password: /पासवर्ड/,
    explains: /कैसे|क्या है|क्यों/,
  },
};

/** One kind of phrase in every language, since a wall need not speak that of its page or of the browser. */
export function inAnyLanguage(kind: keyof Phrases): RegExp {
  const sources = Object.values(LANGUAGES).map((phrases) => phrases[kind].source);
  return new RegExp(sources.join('|'), 'iu');
}
