const MOST_PER_STEP = 12;

/** What happened besides the action. Each notice reaches the agent once and the episode once. */
export class Notices {
  readonly #unread = { agent: new Set<string>(), episode: new Set<string>() };
  /** Why a guard stopped the action under way, if one did. */
  refusal: string | undefined;

  add(notice: string): void {
    this.#unread.agent.add(notice);
    this.#unread.episode.add(notice);
  }

  refuse(reason: string): void {
    this.refusal = reason;
    this.add(reason);
  }

  take(reader: 'agent' | 'episode'): string[] {
    const all = [...this.#unread[reader]];
    this.#unread[reader].clear();
    // A page that causes many notices must not push a refusal out of the record.
    const kept = all.filter((notice, index) => index < MOST_PER_STEP || notice === this.refusal);
    return kept.length < all.length ? [...kept, `${all.length - kept.length} more notices were left out.`] : kept;
  }
}
