/** What most people said. A tie is nobody's answer, so scores leave it out. */
export function majority(votes: boolean[]): boolean | 'tie' {
  const lead = votes.reduce((sum, vote) => sum + (vote ? 1 : -1), 0);
  return lead === 0 ? 'tie' : lead > 0;
}
