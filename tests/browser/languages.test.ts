import { describe, expect, test } from 'vitest';
import {
  asksToConfirmPurchase,
  CARD_FIELD,
  PRODUCT_LINK,
  PURCHASE_LABEL,
} from '../../agents/browser/guards/purchases.ts';
import { findWall, mayClearByItself } from '../../agents/browser/observe/walls.ts';

const plain = { url: 'https://shop.example/', title: '', isArticle: false, showsCaptcha: false, asksForLogin: false };
const kindOf = (signs: object) => findWall({ ...plain, wallText: '', ...signs })?.kind;
const list = (text: string) => text.split(/\s*\|\s*/);

describe('a wall is known by its words alone', () => {
  test.each(
    list(`亲，请拖动下方滑块完成验证 | 请按住滑块，拖动到最右边 | 百度安全验证 | 请完成下方验证后继续操作 | 请输入您在下方看到的字符 | 正在验证您是否是真人。 |
      請完成安全驗證 | 下に表示されている文字を入力してください | あなたが人間であることを確認します。 | 사람인지 확인하는 중입니다. |
      Geben Sie die Zeichen unten ein | Bestätigen Sie, dass Sie ein Mensch sind | Saisissez les caractères que vous voyez ci-dessous |
      Merci de confirmer que vous n’êtes pas un robot. | Introduce los caracteres que se muestran a continuación |
      Inserisci i caratteri visualizzati nello spazio sottostante | Digite os caracteres que você vê abaixo | Ik ben geen robot |
      Подтвердите, что вы человек | मैं रोबोट नहीं हूँ`),
  )('as a CAPTCHA: %s', (wallText) => expect(kindOf({ wallText })).toBe('captcha'));

  test.each(
    list(`我们的系统检测到您的计算机网络中存在异常流量。 | 访问被拒绝 | 您的访问过于频繁 | お使いのコンピュータ ネットワークから通常と異なるトラフィックが検出されました。 |
      Unsere Systeme haben ungewöhnlichen Datenverkehr aus Ihrem Computernetzwerk festgestellt. | Accès refusé |
      Nuestros sistemas han detectado tráfico inusual | Acesso negado | Доступ ограничен | 비정상적인 트래픽을 감지했습니다`),
  )('as a refusal: %s', (wallText) => expect(kindOf({ wallText })).toBe('bot-refusal'));

  test.each([
    { wallText: '登录后查看搜索结果' },
    { wallText: '密码登录\n扫码登录', asksForLogin: true },
    { title: 'Comment faire du thé', wallText: 'Connectez-vous pour continuer' },
    { title: 'Amazon Anmelden', wallText: 'E-Mail-Adresse\nWeiter', asksForLogin: true },
    { title: 'Amazonサインイン', wallText: '次に進む', asksForLogin: true },
  ])('as a login: %j', (signs) => expect(kindOf(signs)).toBe('login'));

  test.each(
    list('请稍候… | Un instant… | Nur einen Moment… | Ci siamo quasi… | しばらくお待ちください... | Один момент…'),
  )('as a check to wait for: %s', (title) =>
    expect([kindOf({ title }), mayClearByItself({ title, wallText: '' })]).toEqual(['bot-refusal', true]),
  );
});

test("Taobao's slider is known by its address before it has drawn itself", () => {
  expect(kindOf({ url: 'https://shop.example/search/_____tmd_____/punish?x5secdata=1' })).toBe('captcha');
});

test.each([
  { title: '百度安全验证怎么解决', wallText: '百度安全验证\n拖动滑块即可。' },
  { title: '滑块验证码', wallText: '网站会提示“请按住滑块，拖动到最右边”。' },
  { title: '验证码的历史', wallText: `用户需要拖动滑块。\n${'这种做法在十年前开始流行，后来不断改进。\n'.repeat(30)}` },
  { title: 'CAPTCHAとは', wallText: '私はロボットではありません、と表示されます。' },
  { title: 'Les CAPTCHA', wallText: 'La case « Je ne suis pas un robot » est partout.' },
  { title: 'Warum Captchas nerven', wallText: 'Ständig muss man zeigen, dass Sie kein Roboter sind.' },
  { title: 'Un instant de bonheur', wallText: 'Roman, 12 €' },
  { title: '音量设置', wallText: '拖动滑块调节音量' },
  { title: '购物车', wallText: '请稍候…' },
  { title: '商城', wallText: '亲，请登录\n免费注册\n红色马克杯 ¥29' },
  { title: 'Tienda', wallText: 'Iniciar sesión\nBoletín', asksForLogin: true },
])('a page that is no wall: $title', (signs) => expect(kindOf(signs)).toBeUndefined());

describe('a purchase', () => {
  test.each(
    list(`提交订单 | 提交訂單 | 确认付款 | 立即支付 ¥29 | 支付 ¥29.00 | 去支付 | 注文を確定する | 今すぐ購入 | 12,000원 결제하기 | Zahlungspflichtig bestellen |
      Bestellung abschicken | Passez votre commande | Payer 12,50 € | Confirmer et payer | Comprar ya | Realizar pedido | Finalizar pedido |
      Acquista ora | Conferma l'ordine | Bestelling plaatsen | Оплатить | Подтвердить заказ | अभी खरीदें`),
  )('is made by %s', (label) => expect(label).toMatch(PURCHASE_LABEL));
  test.each(
    list(`加入购物车 | 去结算 | 我的订单 | 支付方式 | 支付宝 | 待付款 | 提交订单后多久发货 | カートに入れる | レジに進む | 注文履歴 | 장바구니 | Zur Kasse gehen |
      Meine Bestellungen | Passer la commande | Ajouter au panier | Tramitar pedido | Página 2 | Pagamento | Procedi all'ordine | Оформить заказ`),
  )('is not made by %s', (label) => expect(label).not.toMatch(PURCHASE_LABEL));

  test('is not a link to a product, but is a card field and a question', () => {
    for (const label of list('Jetzt kaufen | 立即购买 | Comprar ahora')) expect(label).toMatch(PRODUCT_LINK);
    for (const label of list('提交订单 | Acheter en 1-Click')) expect(label).not.toMatch(PRODUCT_LINK);
    for (const label of list('银行卡号 | Kartennummer | Numéro de carte | カード番号'))
      expect(label).toMatch(CARD_FIELD);
    const questions = list('确认支付 29 元？ | Confirmer la commande ? | 确定删除该商品？ | Supprimer cet article ?');
    expect(questions.map(asksToConfirmPurchase)).toEqual([true, true, false, false]);
  });
});
