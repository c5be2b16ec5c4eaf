import { slug } from '../../../util/names.ts';
import { DOMAINS } from '../task.ts';

export type Domain = (typeof DOMAINS)[number];

const lettersOf = (name: string): string => slug(name).replace(/-(and-)?|s$/g, '');

const SPELLINGS = new Map<string, Domain>([
  ...DOMAINS.map((domain): [string, Domain] => [lettersOf(domain), domain]),
  ['media', 'Media Retrieval'],
  ['knowledge', 'Knowledge Lookup'],
  ['local', 'Local / Maps'],
  ['map', 'Local / Maps'],
]);

/** Whatever its case, spacing and punctuation: `ecommerce`, `Local & Maps`, `other`. */
export function domainNamed(name: string): Domain | undefined {
  return DOMAINS.find((domain) => domain === name) ?? SPELLINGS.get(lettersOf(name));
}
