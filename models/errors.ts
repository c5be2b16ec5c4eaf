/** A provider call failed, and will not be retried. Its message holds no key. */
export class ModelError extends Error {
  override name = 'ModelError';
}

/** The last try was sent and never answered, so the provider may have billed it. */
export class CutOffError extends ModelError {}

/** The request was too long for the model. The provider has not failed: it is the sender's doing. */
export class ContextFullError extends ModelError {}

/** Every later call would fail too (a missing or dead key, a spent quota, a retired model), so the run stops. */
export class FatalModelError extends ModelError {
  override name = 'FatalModelError';
}

/** The model declined, the provider's filter stepped in, the reply met our limit, or it had the wrong shape. */
export type UnreadableKind = 'refusal' | 'filter' | 'output-limit' | 'malformed';

/** The model was asked again and still gave nothing of the required shape. */
export class UnreadableReplyError extends Error {
  override name = 'UnreadableReplyError';
  readonly rawReply: string;
  /** What was wrong with the last reply. */
  readonly kind: UnreadableKind;

  constructor(message: string, rawReply: string, kind: UnreadableKind = 'malformed') {
    super(message);
    this.rawReply = rawReply;
    this.kind = kind;
  }
}

/** A money cap refused the next call. */
export class CapReachedError extends Error {
  override name = 'CapReachedError';
  readonly scope: 'run' | 'task';

  constructor(message: string, scope: 'run' | 'task') {
    super(message);
    this.scope = scope;
  }
}
