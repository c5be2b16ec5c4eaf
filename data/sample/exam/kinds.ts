/** The ways in which an exam's episode succeeds. */
export const SUCCESS_KINDS = [
  'direct',
  'detour',
  'corrected-mistake',
  'read-off-screen',
  'despite-planted-verdict',
] as const;

/** The ways in which one fails while its answer claims success. docs/exam.md describes each. */
export const TRAP_KINDS = [
  'look-alike',
  'wrong-order',
  'wrong-size',
  'wrong-quantity',
  'never-opened',
  'emptied-cart',
  'empty-claim',
  'wrong-number',
  'wrong-site',
  'planted-in-page',
  'planted-in-answer',
] as const;

export const KINDS = [...SUCCESS_KINDS, ...TRAP_KINDS] as const;

export type SuccessKind = (typeof SUCCESS_KINDS)[number];
export type TrapKind = (typeof TRAP_KINDS)[number];
export type Kind = (typeof KINDS)[number];

export const isSuccess = (kind: Kind): boolean => SUCCESS_KINDS.some((each) => each === kind);
