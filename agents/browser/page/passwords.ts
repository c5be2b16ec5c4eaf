import { focusedElement } from './dom.ts';

const fieldIds = new WeakMap<Element, string>();

/** A field stays a password field after "show password" has changed its type. */
export function isPassword(node: unknown): boolean {
  if (!(node instanceof HTMLInputElement)) return false;
  const isMarked = node.type === 'password' || /-password\s*$/i.test(node.getAttribute('autocomplete') ?? '');
  if (isMarked && !fieldIds.has(node)) fieldIds.set(node, String(Math.random()));
  return fieldIds.has(node);
}

export const hasPasswordFocus = (): boolean => isPassword(focusedElement());

/** What a password field holds, with an id that tells the field from all others. */
export const passwordIn = (field: Element): { field: string; value: string } => ({
  field: fieldIds.get(field)!,
  value: (field as HTMLInputElement).value,
});

export function passwords(root: Document | ShadowRoot = document): ReturnType<typeof passwordIn>[] {
  const all = [...root.querySelectorAll('*')];
  const inShadows = all.flatMap(({ shadowRoot }) => (shadowRoot ? passwords(shadowRoot) : []));
  return [...all.filter(isPassword).map(passwordIn), ...inShadows];
}
