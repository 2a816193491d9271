import { afterPaint } from '../chat/after-paint.js';
import { FULL_SCREEN, followViewport, wrapTab } from '../chat/floating.js';
import { containKeys } from '../chat/keys.js';
import { carried } from '../loader/carried.js';
import { createHost } from '../loader/elements.js';
import type { Facade, Greeter } from '../loader/shell.js';
import { hasChatted, storageKey } from '../loader/tenure.js';
import { createScreen } from './screen.js';
import { styles } from './styles.js';

/**
 * `<foyer-facade>` answers a first tap with the panel's first screen, and takes what the customer writes until the chat has
 * come. It connects to nothing and stores nothing.
 */
export const greet: Greeter = (shell, run) => {
  const returning = hasChatted(storageKey(shell.server, shell.tenant)) || carried();
  const { host, shadowRoot } = createHost('foyer-facade', styles);
  let said: string[] = [];
  let showing: AbortController | undefined;

  const attempt: typeof run = (...call) => {
    shell.failed = false;
    run(...call);
  };
  const close = (): void => {
    run('close');
    if (shell.options.launcher !== 'none') shell.focus();
    else if (facade.opener instanceof HTMLElement) facade.opener.focus();
  };
  const send = (text: string): void => {
    attempt('send', text);
    said.push(text);
    redraw();
  };
  const { panel, box, draw } = createScreen({ send, close, retry: () => attempt('open') });
  const fill = (): void => draw(shell, { isNewcomer: !returning && !shell.asked, said });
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
    // Android's Back. Elsewhere that takes an entry in the history, which is left to the chat.
    if (matchMedia(FULL_SCREEN).matches && 'CloseWatcher' in window) new CloseWatcher(showing).onclose = close;
    // On a touch screen the box is left alone, since its keyboard would cover what there is to read.
    (matchMedia('(hover: hover)').matches ? box : panel).focus({ preventScroll: true });
  };
  const redraw = (): void => {
    if (shell.framed && host.isConnected) {
      const hadFocus = shadowRoot.activeElement;
      fill();
      if (!showing) show();
      // A button that was pressed may have gone with this drawing.
      else if (hadFocus && !shadowRoot.activeElement) panel.focus();
    } else {
      showing?.abort();
      showing = undefined;
      shell.failed = false;
      panel.remove();
    }
  };
  const facade: Facade = {
    box,
    clear: () => {
      box.value = '';
      said = [];
      redraw();
    },
  };

  shell.facade = facade;
  shell.keep(host);
  // The finger is still down, and a browser's first use of a font, a text box or an icon is its slowest.
  if (!shell.framed) {
    fill();
    shadowRoot.appendChild(panel).getBoundingClientRect();
  }
  redraw();
  return redraw;
};
