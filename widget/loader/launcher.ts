import type { LauncherState, Shell } from './shell.js';

/** "Open chat" by language. The build takes it from the locales. */
declare const OPEN_LABELS: Record<string, string>;

// Only an important rule from inside outranks the page's important rules on the host.
const css = String;
const styles = css`
  :host { all: initial !important; display: contents !important; }
  button {
    all: initial;
    --a: var(--foyer-accent, var(--accent));
    position: fixed;
    z-index: var(--foyer-z-index, 2147483000);
    bottom: calc(var(--foyer-offset-y, 20px) + env(safe-area-inset-bottom));
    right: var(--foyer-offset-x, 20px);
    display: grid;
    place-items: center;
    width: 56px;
    height: 56px;
    border-radius: 50%;
    outline: 1px solid #8883;
    outline-offset: -1px;
    background: var(--a);
    color: #fff;
    box-shadow: 0 2px 6px #0002, 0 8px 28px #0003;
    cursor: pointer;
    transition: scale 0.2s;
  }
  @supports (color: color(from red srgb-linear clamp(0, (0.179 - 0.2126 * r - 0.7152 * g - 0.0722 * b) * 9999, 1) g b)) {
    button {
      --v: clamp(0, (0.179 - 0.2126 * r - 0.7152 * g - 0.0722 * b) * 9999, 1);
      color: color(from var(--a) srgb-linear var(--v) var(--v) var(--v) / 1);
    }
  }
  button:hover { scale: 1.06; }
  button:focus-visible { outline: 2px solid #fff; box-shadow: 0 0 0 4px #111; }
  .left { right: auto; left: var(--foyer-offset-x, 20px); }
  svg { grid-area: 1/1; width: 28px; fill: currentColor; transition: 0.2s; }
  svg + svg { opacity: 0; }
  [aria-busy=true] svg { opacity: 0.5; }
  b:empty, [hidden] { display: none; }
  @media (prefers-reduced-motion) { button, svg { transition: none; } }
  @media print { button { display: none; } }
`;

const BUBBLE =
  'M7 3h10a5 5 0 0 1 5 5v6a5 5 0 0 1-5 5h-5l-4.4 3A1 1 0 0 1 6 21.2V19a5 5 0 0 1-4-5V8a5 5 0 0 1 5-5M8 8a1 1 0 0 0 0 2h8a1 1 0 0 0 0-2m-8 4a1 1 0 0 0 0 2h5a1 1 0 0 0 0-2';
const CHEVRON = 'M5 10a1 1 0 0 1 1.6-1.4L12 14l5.4-5.4A1 1 0 0 1 19 10l-6 6q-1 1-2 0';

export interface Launcher {
  host: HTMLElement;
  button: HTMLButtonElement;
  draw(shell: Shell, state: LauncherState): void;
}

export function createLauncher(): Launcher {
  const host = document.createElement('foyer-launcher');
  const root = host.attachShadow({ mode: 'open' });
  const button = root.appendChild(document.createElement('button'));
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  button.part.add('launcher');
  for (const outline of [BUBBLE, CHEVRON]) {
    const svg = button.appendChild(document.createElementNS('http://www.w3.org/2000/svg', 'svg'));
    svg.setAttribute('viewBox', '0 0 24 24');
    svg.appendChild(document.createElementNS('http://www.w3.org/2000/svg', 'path')).setAttribute('d', outline);
  }
  const badge = button.appendChild(document.createElement('b'));
  badge.part.add('badge');
  button.addEventListener('keydown', (event) => event.key === ' ' && event.stopPropagation());

  const draw = ({ options, appearance }: Shell, { open, unread, label, sheets = [] }: LauncherState): void => {
    const { accent = '', side, locale, launcher } = { ...appearance, ...options };
    const language = (locale || document.documentElement.lang || navigator.language).slice(0, 2);
    const strings = { ...appearance?.strings, ...options.strings };
    root.adoptedStyleSheets = [sheet, ...sheets];
    button.hidden = launcher === 'none';
    button.className = side ?? '';
    button.style.setProperty('--accent', CSS.supports('color', accent) ? accent : '#3d4fdb');
    button.ariaExpanded = `${!!open}`;
    button.ariaLabel = label ?? strings[language]?.open ?? strings['*']?.open ?? OPEN_LABELS[language] ?? 'Open chat';
    badge.textContent = unread ? `${unread}` : '';
  };
  return { host, button, draw };
}
