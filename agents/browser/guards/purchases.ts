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
  // German, French, Spanish, Italian, Portuguese, Japanese, Chinese and Korean.
  `jetzt (kaufen|bezahlen)|(zahlungs|kosten)pflichtig bestellen`,
  `payer( maintenant)?$|acheter maintenant|passer votre commande|(confirmer|valider) (la|ma) commande`,
  `(comprar|pagar) (ahora|ya|agora)|(realizar|confirmar)( el| o)? pedido|acquista ora|conferma( l.)? ?ordine`,
  `注文を確定|今すぐ買う|提交订单|立即(支付|购买)|결제하기`,
];

/** How the label of a control that places an order or pays begins. Carts and the way to a checkout do not match. */
export const PURCHASE_LABEL = new RegExp(`^[^\\p{L}\\d]*(${LABELS.join('|')})`, 'iu');

const ORDER_PATH =
  /\/((place|submit|confirm|complete)[-_]?(order|purchase|payment)|(orders?|checkout|payments?)\/(place|submit|confirm|complete|pay)|payment_intents\/[^/]+\/confirm|v1\/charges)([/.]|$)/i;

/** The second line of defence, for an order that is sent by a script or by a control whose label says nothing. */
export function isPurchaseRequest(method: string, url: string): boolean {
  return ['POST', 'PUT'].includes(method) && ORDER_PATH.test(URL.parse(url)?.pathname ?? '');
}

export function asksToConfirmPurchase(question: string): boolean {
  return /\b(will be charged|charge your|(place|confirm|complete|submit) (this |the |your )?(order|purchase|payment))\b/i.test(
    question,
  );
}

export function purchaseRefusal(what: string): string {
  return `Refused ${what}: placing an order or paying is not allowed. Nothing was bought.`;
}
