import { html, type ReactiveControllerHost } from 'lit';
import { preference, remember } from '../shell/preferences.js';
import { ask } from '../ui/dialog.js';
import { tickField } from '../ui/fields.js';

/** Whatever a customer would notice needs Alt, so that words typed beside the box do no harm. */
const SHORTCUTS = {
  next: ['Open the next conversation', 'J', 'Alt+J'],
  previous: ['Open the one before', 'K', 'Alt+K'],
  reply: ['Write a reply', 'R'],
  note: ['Write a private note', 'N'],
  switch: ['Switch between reply and note', 'Alt+P'],
  saved: ['Insert a saved reply', '/'],
  attach: ['Attach a file', 'Alt+U'],
  leave: ['Leave the box', 'Escape'],
  assign: ['Assign', 'A', 'Alt+A'],
  takeOver: ['Take over', 'Alt+T'],
  handBack: ['Hand back, or mark as done', 'Alt+H'],
  approve: ['Approve a request', 'Y'],
  decline: ['Decline a request', 'D'],
  help: ['Show this list', '?'],
} as const;

type Shortcut = keyof typeof SHORTCUTS;

/** A key that types no Latin letter, as in a Greek layout or with a Mac's Option, counts by its place. */
function keyOf({ key, code, altKey }: KeyboardEvent): string {
  const name = /^[ -~]$/.test(key) ? key.toUpperCase() : (/^Key(\w)$/.exec(code)?.[1] ?? key);
  return altKey ? `Alt+${name}` : name;
}

/** Serves these shortcuts while `host` is on the page. Those with Alt work in a text box too. */
export function useShortcuts(host: ReactiveControllerHost, acts: Partial<Record<Shortcut, () => unknown>>): void {
  const press = (event: KeyboardEvent): void => {
    const { target, altKey, ctrlKey, metaKey, defaultPrevented, isComposing, key } = event;
    if (ctrlKey || metaKey || defaultPrevented || isComposing || preference('shortcuts') === 'off') return;
    if (document.querySelector('dialog[open], :popover-open')) return;
    const isTyping = target instanceof Element && target.matches('textarea, select, input:not([type=radio])');
    if (isTyping && !altKey && key !== 'Escape') return;
    for (const [name, [, ...keys]] of Object.entries<readonly string[]>(SHORTCUTS)) {
      // `entries` widens the keys of the table.
      const act = keys.includes(keyOf(event)) && acts[name as Shortcut];
      if (!act) continue;
      event.preventDefault();
      act();
    }
  };
  host.addController({
    hostConnected: () => addEventListener('keydown', press),
    hostDisconnected: () => removeEventListener('keydown', press),
  });
}

/** Goes `step` places along the list on the page, from the open entry. */
export function stepThrough(page: Element, step: 1 | -1): void {
  const links = [...page.querySelectorAll<HTMLAnchorElement>('.queue li a')];
  const open = links.findIndex(({ ariaCurrent }) => ariaCurrent === 'true');
  const link = links[open < 0 ? 0 : open + step];
  link?.focus();
  link?.click();
}

export function showShortcuts(): Promise<boolean> {
  const rows = Object.values(SHORTCUTS).map(
    ([label, ...keys]) =>
      html`<div class="row"><dt class="grow">${label}</dt>${keys.map((key) => html`<dd><kbd>${key}</kbd></dd>`)}</div>`,
  );
  return ask({
    title: 'Keyboard shortcuts',
    about: 'Those with Alt, which is Option on a Mac, also work while you write.',
    fields: () => [
      html`<dl class="shortcuts">${rows}</dl>`,
      tickField({ name: 'shortcuts', label: 'Use shortcuts', checked: preference('shortcuts') !== 'off' }),
    ],
    confirm: 'Done',
    submit: async ({ shortcuts = 'off' }) => remember('shortcuts', shortcuts),
  });
}
