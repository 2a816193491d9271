import { afterPaint } from '../chat/after-paint.js';
import { FULL_SCREEN, followViewport, wrapTab } from '../chat/floating.js';
import { containKeys } from '../chat/keys.js';
import { createHost } from '../loader/elements.js';
import type { Facade, Run, Shell } from '../loader/shell.js';
import { createScreen, wordsOf } from './screen.js';
import { styles } from './styles.js';

/**
 * `<foyer-facade>` answers a first tap with the panel's first screen, and takes what the customer writes until the chat has
 * come. It connects to nothing and stores nothing.
 */
export function raise(shell: Shell, run: Run): void {
  const { host, shadowRoot } = createHost('foyer-facade', styles);
  let said: string[] = [];
  let showing: AbortController | undefined;

  const close = (): void => {
    run('close');
    if (shell.options.launcher !== 'none') shell.focus();
    else if (facade.opener instanceof HTMLElement) facade.opener.focus();
  };
  const send = (text: string): void => {
    run('send', text);
    said.push(text);
    facade.draw();
  };
  const { panel, box, draw } = createScreen({ send, close, retry: () => run('open') });
  const fill = (): void => draw(shell, { isNewcomer: !shell.returning && !shell.asked, said });
  panel.onkeydown = (event) => {
    if (event.key === 'Escape' && !event.isComposing) close();
    else if (event.key === 'Tab' && matchMedia(FULL_SCREEN).matches) wrapTab(event, panel);
  };
  // The panel lies over the page's own dialogs, whose focus traps would otherwise make it impossible to type in.
  host.addEventListener('focusin', (event) => event.stopPropagation());

  const show = (): void => {
    showing = new AbortController();
    facade.opener = document.activeElement;
    facade.painted = document.hidden ? undefined : afterPaint();
    containKeys(host, showing.signal);
    followViewport(panel, showing.signal);
    shadowRoot.append(panel);
    // On a touch screen the box is left alone, since its keyboard would cover what there is to read.
    (matchMedia('(hover: hover)').matches ? box : panel).focus({ preventScroll: true });
  };
  const facade: Facade = {
    box,
    label: () => wordsOf(shell).say(shell.framed ? 'close' : 'open'),
    draw: () => {
      if (shell.framed && host.isConnected) {
        fill();
        if (!showing) show();
      } else {
        showing?.abort();
        showing = undefined;
        panel.remove();
      }
    },
    clear: () => {
      box.value = '';
      said = [];
      facade.draw();
    },
  };

  /** A browser's first use of a font, a text box or an icon is its slowest. Nothing that this lays out lasts until a frame. */
  const rehearse = (): void => {
    if (showing) return;
    fill();
    shadowRoot.appendChild(panel).getBoundingClientRect();
    panel.remove();
  };

  shell.facade = facade;
  shell.keep(host);
  (window.requestIdleCallback ?? setTimeout)(rehearse);
}
