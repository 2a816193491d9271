const CONTAINED = ['keydown', 'keypress', 'keyup', 'paste'];

/** Safari ends a composition before the Enter that ended it, and marks that key only with this code. */
const IME_KEY_CODE = 229;

/** An on-screen keyboard has no Shift+Enter, so there Enter makes a new line. */
export const onTouchScreen = (): boolean => matchMedia('(pointer: coarse)').matches;

/** Whether this key, in the message box, sends the message. */
export function sends(event: KeyboardEvent): boolean {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.keyCode === IME_KEY_CODE) return false;
  return !onTouchScreen() || event.ctrlKey || event.metaKey;
}

/** Keeps what is typed in the chat from the page's shortcuts, whose handlers cannot see that a text box has the focus. */
export function containKeys(host: HTMLElement, signal: AbortSignal): void {
  // The chat has no listener for characters, so they can stop on their way down, before the page's capturing listeners.
  const stopCharacter = (event: Event): void => {
    const typing = host.shadowRoot?.activeElement?.matches('input, textarea');
    if (typing && (event as KeyboardEvent).key?.length === 1) event.stopImmediatePropagation();
  };
  for (const type of CONTAINED) {
    host.addEventListener(type, (event) => event.stopPropagation(), { signal });
    window.addEventListener(type, stopCharacter, { signal, capture: true });
  }
}
