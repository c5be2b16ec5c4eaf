/** How far from a half the chance is that a success has a larger value than a trap: 0 if it predicts nothing. */
export function separation(rows: { value: number; truth: boolean }[]) {
  const [successes, traps] = [rows.filter(({ truth }) => truth), rows.filter(({ truth }) => !truth)];
  let lead = 0;
  for (const success of successes) for (const trap of traps) lead += Math.sign(success.value - trap.value);
  return Math.abs(lead / (2 * successes.length * traps.length));
}
