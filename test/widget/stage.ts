import { render } from 'lit';
import { Desk } from '../../widget/chat/desk.js';
import '../../widget/chat/extras.js';
import '../../widget/chat/files.js';
import '../../widget/chat/handoff-notice.js';
import { define } from '../../widget/chat/index.js';
import { createLanguage } from '../../widget/chat/language.js';
import { styles } from '../../widget/chat/styles/styles.js';
import { imageRule } from '../../widget/chat/view.js';

define();

/** Two frames: one for the pieces to draw, and one for their resize observers. */
export const drawn = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));

/**
 * A shadow root with the widget's styles, for pieces that are tested apart from a server.
 * `asked` lists what they asked of the chat, and `replies` gives its answers by method.
 */
export function stage({ scheme = 'light', accent = '#3d4fdb', replies = {}, ...viewFields } = {}) {
  document.querySelector('main')?.remove();
  const host = document.body.appendChild(document.createElement('main'));
  host.style.cssText = 'width: 400px; height: auto';
  const shadow = host.attachShadow({ mode: 'open' });
  shadow.adoptedStyleSheets = styles.map(({ styleSheet }) => styleSheet);
  const root = shadow.appendChild(Object.assign(document.createElement('div'), { className: `root ${scheme}` }));
  root.style.setProperty('--tenant-accent', accent);
  const panel = root.appendChild(Object.assign(document.createElement('div'), { className: 'panel' }));
  const asked = [];
  const warnings = [];
  const method =
    (name) =>
    (...args) => {
      asked.push([name, ...args]);
      return replies[name]?.(...args);
    };
  const chat = new Proxy({}, { get: (_, name) => (name === 'then' ? undefined : method(name)) });
  sessionStorage.clear();
  const desk = new Desk('test', 'inline');
  const view = {
    ...createLanguage('en-US'),
    name: 'Acme',
    results: {},
    imageAllowed: imageRule('https://chat.example', []),
    context: () => ({}),
    chat: async () => chat,
    attempt: async (act) => {
      await act(chat);
      return true;
    },
    send: (text, files) => chat.send(text, { files }),
    desk: () => desk,
    warn: (text) => warnings.push(text),
    redraw: () => {},
    ...viewFields,
  };
  return {
    host,
    shadow,
    panel,
    asked,
    warnings,
    view,
    $: (selector) => panel.querySelector(selector),
    text: () => panel.textContent,
    button: (label) =>
      [...panel.querySelectorAll('button')].find((button) => (button.ariaLabel ?? button.textContent.trim()) === label),
    show(template) {
      render(template, panel);
      return drawn();
    },
  };
}

export async function press(button) {
  button.focus();
  button.click();
  await drawn();
}

export async function fill(control, value) {
  control.value = value;
  control.dispatchEvent(new Event('input', { bubbles: true }));
  await drawn();
}
