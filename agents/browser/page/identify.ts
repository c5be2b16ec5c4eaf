import { onOneLine } from './dom.ts';

/** Names the control at or around a node, much as the accessibility tree would. */
export function identifyElement(path: EventTarget[]): { role: string; name: string; control?: Element } {
  const CONTROLS = 'a[href], button, input, select, textarea, summary, option, [contenteditable], [onclick]';
  const CONTROL_ROLES = /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*|combobox|textbox|searchbox)$/;
  const ROLES: Record<string, string> = {
    a: 'link',
    button: 'button',
    summary: 'button',
    option: 'option',
    select: 'combobox',
    textarea: 'textbox',
    img: 'img',
  };
  const INPUT_ROLES: Record<string, string> = {
    submit: 'button',
    button: 'button',
    image: 'button',
    reset: 'button',
    file: 'button',
    checkbox: 'checkbox',
    radio: 'radio',
    range: 'slider',
    search: 'searchbox',
  };

  const elements = path.filter((target) => target instanceof Element);
  const control = elements.find((element) => element.matches(CONTROLS) || CONTROL_ROLES.test(element.role ?? ''));
  const element = control ?? elements[0];
  if (!element || element.matches('html, body')) return { role: 'the page', name: '' };

  const isInput = element instanceof HTMLInputElement;
  const isField = isInput || element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;
  const role = element.role ?? (isInput ? (INPUT_ROLES[element.type] ?? 'textbox') : ROLES[element.localName]);
  const root = element.getRootNode() as Document | ShadowRoot;
  const ownText = (label: Element): string =>
    [...label.childNodes].map((node) => (node.contains(element) ? '' : node.textContent)).join(' ');
  const labelledBy = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const names = [
    labelledBy.map((id) => root.getElementById?.(id)?.textContent ?? '').join(' '),
    element.ariaLabel,
    isField && [...(element.labels ?? [])].map(ownText).join(' '),
    isInput && role === 'button' && element.value,
    !isField && element instanceof HTMLElement && element.innerText,
    ...['alt', 'placeholder', 'title'].map((attribute) => element.getAttribute(attribute)),
    element.querySelector('img[alt]')?.getAttribute('alt'),
    // A web component's button gets its text from the host, through a slot.
    element.querySelector('slot') && root instanceof ShadowRoot && root.host.textContent,
  ];
  const name = names.map((text) => onOneLine(text || '')).find(Boolean) ?? '';
  return { role: role ?? 'generic', name: name.slice(0, 300), control };
}
