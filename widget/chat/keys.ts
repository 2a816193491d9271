const CONTAINED = ['keydown', 'keypress', 'keyup', 'paste'];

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
