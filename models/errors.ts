/** A provider call failed for good. Its message holds no key. */
export class ModelError extends Error {
  override name = 'ModelError';
}

/** The last try was sent and never answered, so the provider may have billed it. */
export class CutOffError extends ModelError {}

/** Every later call would fail too (a missing or dead key, a spent quota, a retired model), so the run stops. */
export class FatalModelError extends ModelError {
  override name = 'FatalModelError';
}

/** The model was asked again and still gave nothing of the required shape. */
export class UnreadableReplyError extends Error {
  override name = 'UnreadableReplyError';
  readonly rawReply: string;

  constructor(message: string, rawReply: string) {
    super(message);
    this.rawReply = rawReply;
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
