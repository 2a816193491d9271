import type { LauncherState, Shell } from './shell.js';

/** "Open chat" by language. The build takes it from the locales. */
declare const OPEN_LABELS: Record<string, string>;

// Only an important rule from inside outranks the page's important rules on the host.
const css = String;
const styles = css`
  :host { all: initial !important; display: contents !important; color: #fff !important; }
  button, p {
    all: initial;
    position: fixed;
    z-index: var(--foyer-z-index, 2147483000);
    bottom: calc(var(--foyer-offset-y, 20px) + env(safe-area-inset-bottom));
    right: var(--foyer-offset-x, 20px);
    display: grid;
    box-shadow: 0 4px 20px #0004;
    /* In WebKit, "all" leaves the page's font family. */
    font: 600 15px/3 system-ui;
  }
  button {
    place-items: center;
    width: 56px;
    height: 56px;
    border-radius: 50%;
    outline: 1px solid #8883;
    background: var(--a);
    /* A browser that cannot do this sum inherits white. */
    --v: clamp(0, (.179 - .2126 * r - .7152 * g - .0722 * b) * 9999, 1);
    color: color(from var(--a) srgb-linear var(--v) var(--v) var(--v) / 1);
  }
  p {
    bottom: calc(var(--foyer-offset-y, 20px) + 70px);
    width: var(--foyer-width, 400px);
    height: min(var(--foyer-height, 700px), 100% - 110px);
    border-radius: var(--foyer-radius, 20px);
    background: var(--foyer-background, canvas);
    color: var(--foyer-text, canvastext);
    text-indent: 63px;
  }
  @media (max-width: 520px), (max-height: 480px) { p { inset: 0 !important; width: auto; height: auto; border-radius: 0; } }
  button:focus-visible { outline: 2px solid #fff; box-shadow: 0 0 0 4px #111; }
  .left { right: auto; left: var(--foyer-offset-x, 20px); }
  /* The icon is cut from a border, which forced colours keep. */
  button::before {
    content: "";
    border: 12px solid;
    scale: 1.17;
    /* Drawing the launcher replaces it, and a press that began on it would then be no click. */
    pointer-events: none;
    clip-path: path("M7 3h10a5 5 0 0 1 5 5v6a5 5 0 0 1-5 5h-5l-4.4 3A1 1 0 0 1 6 21.2V19a5 5 0 0 1-4-5V8a5 5 0 0 1 5-5M8 8a1 1 0 0 0 0 2h8a1 1 0 0 0 0-2m-8 4a1 1 0 0 0 0 2h5a1 1 0 0 0 0-2");
  }
  [hidden] { display: none; }
  @media print { button, p { display: none; } }
`;

export interface Launcher {
  host: HTMLElement;
  button: HTMLButtonElement;
  draw(shell: Shell, state: LauncherState): void;
}

export function createLauncher(): Launcher {
  const host = document.createElement('foyer-launcher');
  const root = host.attachShadow({ mode: 'open' });
  // The panel's outline and title, so that the answer to a first tap waits for no network.
  const frame = root.appendChild(document.createElement('p'));
  const button = root.appendChild(document.createElement('button'));
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  button.part = 'launcher';
  button.onkeydown = (event) => {
    if (event.key === ' ') event.stopPropagation();
  };

  const draw = (
    { options, appearance, framed, facade }: Shell,
    { open, badge = '', label, sheets = [] }: LauncherState,
  ): void => {
    const { accent = '', side = '', locale, launcher, name = '', colorScheme = 'auto' } = { ...appearance, ...options };
    const language = (locale || document.documentElement.lang || navigator.language).slice(0, 2);
    const strings = { ...appearance?.strings, ...options.strings };
    root.adoptedStyleSheets = [sheet, ...sheets];
    button.hidden = launcher === 'none';
    button.className = frame.className = side;
    // Only the launcher can close it.
    frame.hidden = !framed || !!facade || button.hidden;
    frame.textContent = name;
    frame.style.colorScheme = `${colorScheme}`.replace('auto', 'light dark');
    host.style.setProperty('--a', `var(--foyer-accent,${CSS.supports('color', accent) ? accent : '#3d4fdb'})`);
    button.ariaExpanded = `${!!(open || framed)}`;
    button.ariaLabel = label ?? strings[language]?.open ?? strings['*']?.open ?? OPEN_LABELS[language] ?? 'Open chat';
    button.replaceChildren(badge);
  };
  return { host, button, draw };
}
