/** Gives what most people said. Scores leave out a tie. */
export function majority(votes: boolean[]): boolean | 'tie' {
  const lead = votes.reduce((sum, vote) => sum + (vote ? 1 : -1), 0);
  return lead === 0 ? 'tie' : lead > 0;
}
