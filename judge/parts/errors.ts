/** The run folder lacks something that a judge must see. The episode stays unjudged: the agent is not to blame. */
export class MissingEvidenceError extends Error {
  override name = 'MissingEvidenceError';
}
