/** An empty set of grades is the same as none. */
function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  return Object.entries(value ?? {})
    .map(([name, grade]) => `${name} ${String(grade)}`)
    .sort()
    .join(', ');
}

/**
 * Carries what a person typed on the `old` form over to a `newer` one that was saved somewhere else. A field that was
 * changed in both gets the newer value, and `displaced` holds what the person had typed there.
 */
export function mergeForms<Form extends object>(
  old: Form,
  typed: Form,
  newer: Form,
): { form: Form; displaced: string[] } {
  const form = { ...newer };
  const displaced: string[] = [];
  for (const field of Object.keys(typed) as (keyof Form & string)[]) {
    const [before, mine, theirs] = [old, typed, newer].map((each) => textOf(each[field]));
    if (mine === before || mine === theirs) continue;
    if (theirs === before) form[field] = typed[field];
    else displaced.push(`Your unsaved ${field}: ${mine}`);
  }
  return { form, displaced };
}
