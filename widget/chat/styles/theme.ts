import { css } from 'lit';

export const themeStyles = css`
  :host { display: block; height: 600px; }
  :host([hidden]) { display: none; }
  /* Only an important rule from inside outranks the page's important rules on the host. */
  :host([floating]) { all: initial !important; display: contents !important; }

  /* Whatever the page passes down by inheritance stops here. */
  .root {
    all: initial;
    display: contents;
    --paper: #fff;
    --ink: #17181c;
    --red: #b42318;
    --amber: #8a4b00;
    --green: #0a6b3d;
    --accent: var(--foyer-accent, var(--tenant-accent));
    --on-accent: #fff;
    --bg: var(--foyer-background, var(--paper));
    --text: var(--foyer-text, var(--ink));
    --muted: color-mix(in srgb, var(--text) 68%, var(--bg));
    --edge: color-mix(in srgb, var(--text) 48%, var(--bg));
    --line: color-mix(in srgb, var(--text) 11%, var(--bg));
    --soft: color-mix(in srgb, var(--text) 5%, var(--bg));
    --tint: color-mix(in srgb, var(--accent) 11%, var(--bg));
    --toned: color-mix(in srgb, var(--accent) 35%, var(--text));
    --radius: var(--foyer-radius, 20px);
    --inner: calc(var(--radius) * 0.7);
    --small: calc(var(--radius) * 0.5);
    color: var(--text);
    color-scheme: light;
    font: 400 15px/1.5 var(--foyer-font, Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif);
    -webkit-font-smoothing: antialiased;
    -webkit-tap-highlight-color: transparent;
    -webkit-text-size-adjust: 100%;
    overflow-wrap: anywhere;
    scrollbar-color: var(--line) transparent;
  }
  /* Black or white, whichever has the higher contrast with the accent: they tie at a luminance of 0.179.
     The test has the same sum, since Safari before 18 knows relative colours but not sums on their channels. */
  @supports (color: color(from red srgb-linear clamp(0, (0.179 - 0.2126 * r - 0.7152 * g - 0.0722 * b) * 9999, 1) g b)) {
    .root {
      --level: clamp(0, (0.179 - 0.2126 * r - 0.7152 * g - 0.0722 * b) * 9999, 1);
      --on-accent: color(from var(--accent) srgb-linear var(--level) var(--level) var(--level) / 1);
    }
  }
  .root.dark { --paper: #191a1f; --ink: #f1f2f5; --red: #ff9b91; --amber: #f5c065; --green: #6fd8a0; color-scheme: dark; }
  @media (prefers-color-scheme: dark) {
    .root.auto { --paper: #191a1f; --ink: #f1f2f5; --red: #ff9b91; --amber: #f5c065; --green: #6fd8a0; color-scheme: dark; }
  }

  *, ::after { box-sizing: border-box; scrollbar-width: thin; }
  h2, h3, p, ul, ol, dl, dd, form, fieldset, legend { margin: 0; padding: 0; border: 0; }
  ul, ol { list-style: none; }
  h2, h3, b { font-size: inherit; font-weight: 600; }
  small { font-size: 13px; color: var(--muted); }
  a { color: inherit; text-decoration-color: var(--edge); text-underline-offset: 3px; }
  a:hover { text-decoration-color: currentColor; }
  code { padding: 1px 5px; border-radius: 5px; background: var(--soft); font: 13px/1.6 ui-monospace, Menlo, Consolas, monospace; }
  [hidden] { display: none !important; }
  :focus-visible { outline: 2px solid var(--toned); outline-offset: 2px; }
  [tabindex="-1"]:not(button) { outline: 0; }
  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; -webkit-user-select: none; user-select: none; }
  .root > .unseen { position: fixed; top: 0; }

  /* On an SVG element, only "transform" is animated off the main thread. */
  @keyframes spin { to { transform: rotate(360deg); } }
  @keyframes rise { from { opacity: 0; translate: 0 8px; } }
  @keyframes pulse { 50% { opacity: 0.35; } }
`;

/** Whether the browser can do the theme's sum for the text on the accent. */
export const doesSums = (): boolean =>
  CSS.supports('color', 'color(from red srgb-linear clamp(0,(0.179 - 0.2126*r - 0.7152*g - 0.0722*b)*9999,1) g b)');

export const preferenceStyles = css`
  @media (prefers-reduced-motion) { * { animation: none !important; transition: none !important; } }
  @media (forced-colors) {
    .bubble, .note, .badge, .send, .menu, .operator .prose, .typing i { border: 1px solid; }
    [aria-disabled="true"] { color: GrayText; }
    .composer:focus-within { outline: 2px solid; }
  }
  /* iOS zooms the page when a smaller field gets the focus. */
  @media (max-width: 520px), (pointer: coarse) {
    input, select, textarea, .grow::after { font-size: 16px !important; }
    .header .tool, .composer :is(.send, .b-clip) { width: 40px; height: 40px; }
    .feedback .tool { width: 36px; height: 36px; }
    .chip { min-height: 38px; }
    .menu button, .button:not(.small) { min-height: 44px; }
  }
  @media print { .floating { display: none; } }
`;
