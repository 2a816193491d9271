import { directionOf } from '../chat/direction.js';
import { onTouchScreen, sends } from '../chat/keys.js';
import { optionsIn } from '../chat/tag-options.js';
import { openingHere } from '../loader/address.js';
import { earlyWords } from '../loader/early-words.js';
import { make, write } from '../loader/elements.js';
import type { Shell } from '../loader/shell.js';
import { firstOutlines } from './outlines.js';

declare const WORDS: Record<string, object>;

export interface ScreenState {
  /** There can be no earlier conversation, so the greeting need not wait for the server. */
  isNewcomer: boolean;
  /** What the customer has sent, which waits for the chat. */
  said: string[];
}

export interface Screen {
  panel: HTMLElement;
  box: HTMLTextAreaElement;
  draw(shell: Shell, state: ScreenState): void;
}

/** The panel's header, greeting and message box. */
export function createScreen(on: { send(text: string): void; close(): void; retry(): void }): Screen {
  const submit = (): void => {
    const text = box.value.trim();
    box.value = '';
    noteText();
    if (text) on.send(text);
    box.focus();
  };
  const noteText = (): void => {
    grow.dataset.text = box.value;
    bottom.classList.toggle('filled', !!box.value.trim());
  };
  const [title, subtitle] = [make('bdi', {}), make('small', {})];
  const close = make('button', { className: 'round', onclick: on.close }, icon('close'));
  const top = make('div', { className: 'top' }, mark(), make('div', {}, make('h2', {}, title), subtitle), close);
  const middle = make('div', {});
  const failure = make('p', { role: 'alert' });
  const box = make('textarea', { rows: 1, oninput: noteText });
  const grow = make('div', { className: 'grow' }, box);
  const send = make('button', { className: 'round', onclick: submit }, icon('up'));
  const bottom = make('div', { className: 'bottom' }, grow, send);
  const panel = make('div', { role: 'dialog', tabIndex: -1 }, top, middle, failure, bottom);
  // A phone's keyboard would close and open again if the button took the focus.
  send.onmousedown = (event) => event.preventDefault();
  box.onkeydown = (event) => {
    if (!sends(event)) return;
    event.preventDefault();
    submit();
  };

  let drawn = '';
  const draw = (shell: Shell, { isNewcomer, said }: ScreenState): void => {
    const { appearance, options, failed } = shell;
    const look = { ...appearance, ...optionsIn(openingHere(appearance)), ...optionsIn(options) };
    const { lang, say } = earlyWords(shell, WORDS);
    const state = JSON.stringify([look, lang, failed, isNewcomer, said]);
    noteText();
    if (state === drawn) return;
    drawn = state;

    const name = say(look.name || 'name');
    const className = `${look.side} ${look.colorScheme ?? 'auto'} ${options.launcher === 'none' ? 'alone' : ''}`;
    Object.assign(panel, { className, lang, dir: directionOf(lang), ariaLabel: name });
    const { accent = '', avatar, starters } = look;
    panel.style.setProperty('--tenant-accent', CSS.supports('color', accent) ? accent : '#3d4fdb');
    top.firstChild?.replaceWith(mark(avatar));
    write(title, name);
    write(subtitle, say('subtitle') === name ? '' : say('subtitle'));
    close.ariaLabel = say('close');
    send.ariaLabel = say('send');
    box.placeholder = box.ariaLabel = say('placeholder');
    box.enterKeyHint = onTouchScreen() ? 'enter' : 'send';
    failure.replaceChildren(
      ...(failed ? [say('unavailable'), make('button', { onclick: on.retry }, say('retry'))] : []),
    );

    const greets = isNewcomer && said.length === 0;
    const greeting = say(look.greeting || 'greeting');
    const starter = (text: string): Node => make('button', { onclick: () => on.send(text) }, make('bdi', {}, text));
    middle.className = greets ? 'middle greets' : 'middle';
    middle.replaceChildren(
      ...(greets
        ? [
            mark(avatar),
            make('h3', { className: greeting.length > 70 ? 'long' : '' }, make('bdi', {}, greeting)),
            make('div', { className: 'choices' }, ...(Array.isArray(starters) ? starters : []).map(say).map(starter)),
          ]
        : said.map((text) => make('p', { className: 'said', dir: 'auto' }, make('span', {}, text)))),
    );
  };
  return { panel, box, draw };
}

function mark(src?: string): HTMLElement {
  const element = make('span', { className: 'round mark' }, icon('spark'));
  if (!src) return element;
  const picture = make('img', { alt: '', referrerPolicy: 'no-referrer', src, onerror: () => picture.remove() });
  element.append(picture);
  return element;
}

function icon(name: keyof typeof firstOutlines): Element {
  const shape = (tag: string): Element => document.createElementNS('http://www.w3.org/2000/svg', tag);
  const svg = shape('svg');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.ariaHidden = 'true';
  svg.appendChild(shape('path')).setAttribute('d', firstOutlines[name]);
  return svg;
}
