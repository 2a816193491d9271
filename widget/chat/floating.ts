/** The same query as in the styles. */
export const FULL_SCREEN = '(max-width: 520px), (max-height: 480px)';

/** Keeps `--top` and `--height` on `target` equal to what the on-screen keyboard leaves visible. */
export function followViewport(target: HTMLElement, signal: AbortSignal): void {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const resize = (): void => {
    // Pinching also shrinks the visual viewport, and following it then would undo the zoom.
    const zoomed = viewport.scale > 1.01;
    target.style.setProperty('--top', zoomed ? null : `${viewport.offsetTop}px`);
    target.style.setProperty('--height', zoomed ? null : `${viewport.height}px`);
  };
  for (const type of ['resize', 'scroll']) viewport.addEventListener(type, resize, { signal });
  resize();
}

/** Wraps Tab around a panel that covers the page. It never takes focus back, so it cannot fight the page's own trap. */
export function wrapTab(event: KeyboardEvent, panel: HTMLElement): void {
  const stops = [
    ...panel.querySelectorAll<HTMLElement>('button, textarea, input, select, summary, a, [tabindex="0"]'),
  ].filter((element) => element.offsetParent && !element.matches(':disabled'));
  const [from, to] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
  if (event.target !== from) return;
  event.preventDefault();
  to?.focus();
}
