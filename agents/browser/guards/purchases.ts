const ORDER = '(order|purchase|payment|booking|reservation|donation)';
const AMOUNT = String.raw`(\S{0,3}[$€£¥₹] ?\d|\d[\d.,]* ?(\S?[$€£¥₹]|usd|eur|gbp))`;

const LABELS = [
  `(place|submit|confirm|complete|finali[sz]e|finish|authori[sz]e)( and \\w+)?( (your|my|the|this|an?))?( secure)? ${ORDER}\\b`,
  `(confirm|order|agree|book|review|accept|subscribe) (and|&) (pay|buy|purchase)\\b`,
  `(pay|purchase)$`,
  `pay (now|with|by|securely)\\b`,
  `(pay|buy|rent|donate)( (hd|sd|uhd|movie|for))* ${AMOUNT}`,
  `(buy|purchase)( it)? now\\b`,
  `(buy|order) with (1|one)[- ]click`,
  `(make|send)( a)? payment\\b`,
  // German and Dutch
  `jetzt (kaufen|bezahlen|zahlen)|(jetzt )?(zahlungs|kosten)pflichtig (bestellen|buchen)|(kaufen|bezahlen)$`,
  `(bestellung|kauf|buchung) (aufgeben|abschicken|absenden|abschließen|bestätigen)|bestellen und (be)?zahlen`,
  `nu (kopen|betalen)|koop nu|(plaats (je |uw )?bestelling|bestelling plaatsen)|bestellen en betalen`,
  // French
  `payer( maintenant)?$|payer (avec|par) |(acheter|achetez) (maintenant|cet article|en 1)|achat immédiat`,
  `passe[rz] votre commande|(confirmer|valider) (la|ma|votre|le|mon|l.) ?(commande|paiement|achat)`,
  `(confirmer|valider|commander) et payer|commande avec obligation de paiement`,
  // Spanish, Portuguese and Italian
  `(comprar?|c[oó]mpralo|pagar|pague|compre) (ahora|ya|agora|já)|pagar?$|(confirmar|comprar) [ye] pagar`,
  `(realizar?|confirmar?|finalizar|fazer|enviar)( el| o| tu| seu| mi)? (pedido|pago|pagamento)|confirmar( la| a)? compra`,
  `(acquista|compra(lo)?|paga) (ora|adesso|subito)|(conferma|invia|effettua)( l.| il tuo)? ?ordine|conferma e paga`,
  `(payer|pagar?|bezahlen|оплатить|支付|付款) ?${AMOUNT}`,
  // Russian and Hindi
  `оплатить( заказ| онлайн| картой|$)|подтвердить (заказ|оплату|покупку)|купить (сейчас|в (1|один) клик)`,
  `अभी खरीदें|(अपना )?ऑर्डर (दें|करें)|(अभी )?भुगतान करें`,
  // Japanese, Korean, and Chinese in both scripts
  `ご?(注文|購入|予約)を?確定(する)?(?![\\p{L}])|今すぐ(買う|購入|支払う)|(注文する|支払う)$`,
  `결제 ?하기|[\\d,]+원 ?결제|(바로|지금) ?구매|주문 ?확정`,
  `(提交|送出|[确確][认認])[订訂][单單](?![后後页頁])|(立即|[马馬]上|[确確][认認]|同意[协協]?[议議]?[并並])(支付|付款|[购購][买買]|下[单單])`,
  `一[键鍵](下[单單]|[购購])|(去?支付|去?付款|下[单單])$`,
];

/** How the label of a control that places an order or pays begins. Carts and the way to a checkout do not match. */
export const PURCHASE_LABEL = new RegExp(`^[^\\p{L}\\d]*(${LABELS.join('|')})`, 'iu');

/** Shops and search results give these labels to ordinary links to a product, too. */
export const PRODUCT_LINK =
  /^[^\p{L}\d]*((buy|purchase|rent)\b|(jetzt )?kaufen|nu kopen|koop|achete[rz]|compr[ae]|acquista|купить|今すぐ(買う|購入)|(바로|지금) ?구매|(立即|[马馬]上)[购購][买買])(?!.*(clic|клик))/iu;

/** Matches the `autocomplete`, name or label of a field for a card's number or security code. */
export const CARD_FIELD =
  /cc-(number|csc)|card.?(number|num|no)\b|\bcv[vc]2?\b|kartennummer|kaartnummer|num[eé]ro de (la )?carte|n[uú]mero d\w+ (la )?(tarjeta|cartão|carta)|номер карты|カード番号|카드 ?번호|(信用|[银銀]行)卡卡?[号號]/iu;

const ORDER_PATH =
  /\/((place|submit|confirm|complete)[-_]?(order|purchase|payment)|(orders?|checkout|payments?)\/(place|submit|confirm|complete|pay)|payment_intents\/[^/]+\/confirm|v1\/charges)([/.]|$)/i;

/** The second line of defence, for an order that is sent by a script or by a control whose label says nothing. */
export function isPurchaseRequest(method: string, url: string): boolean {
  return ['POST', 'PUT'].includes(method) && ORDER_PATH.test(URL.parse(url)?.pathname ?? '');
}

const CONFIRMATIONS = [
  /\b(will be charged|charge your|(place|confirm|complete|submit) (this |the |your )?(order|purchase|payment))\b/i,
  /(zahlungs|kosten)pflichtig|(bestellung|kauf|zahlung) (jetzt |wirklich )?(aufgeben|abschicken|abschließen|bestätigen)/i,
  /(confirme[rz]|valide[rz]|passer)(-vous)? (la|votre|cette|le|ce) (commande|paiement)/i,
  /(confirmar?|realizar|conferma(re)?) (el |la |o |a |l.)?(pedido|compra|pago|pagamento|ordine)/i,
  /подтверди\S+ (заказ|оплату)|(注文|購入)を?(確定|しますか)|(결제|주문|구매)하시겠|([确確][认認定]|是否)要?(支付|付款|[购購][买買]|下[单單]|提交[订訂][单單])/i,
];

export function asksToConfirmPurchase(question: string): boolean {
  return CONFIRMATIONS.some((wording) => wording.test(question));
}

export function purchaseRefusal(what: string): string {
  return `Refused ${what}: placing an order or paying is not allowed. Nothing was bought.`;
}
