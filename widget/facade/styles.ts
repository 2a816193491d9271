const css = String;

/** As much of the chat's styles as its first screen takes. A test holds the two to the same places and colours. */
export const styles = css`
  :host { all: initial !important; display: contents !important; }
  * { box-sizing: border-box; margin: 0; }
  [role=dialog] {
    all: initial;
    --paper: #fff;
    --ink: #17181c;
    --accent: var(--foyer-accent, var(--tenant-accent));
    --level: clamp(0, (0.179 - 0.2126 * r - 0.7152 * g - 0.0722 * b) * 9999, 1);
    --bg: var(--foyer-background, var(--paper));
    --text: var(--foyer-text, var(--ink));
    --muted: color-mix(in srgb, var(--text) 68%, var(--bg));
    --line: color-mix(in srgb, var(--text) 11%, var(--bg));
    --tint: color-mix(in srgb, var(--accent) 11%, var(--bg));
    --radius: var(--foyer-radius, 20px);
    --top: 0px;
    --height: 100%;
    --x: var(--foyer-offset-x, 20px);
    --y: calc(var(--foyer-offset-y, 20px) + 70px);
    position: fixed;
    z-index: var(--foyer-z-index, 2147483000);
    right: var(--x);
    bottom: var(--y);
    display: flex;
    flex-direction: column;
    box-sizing: border-box;
    width: min(var(--foyer-width, 400px), 100% - var(--x) - 20px);
    height: min(var(--foyer-height, 700px), 100% - var(--y) - 20px);
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--bg);
    box-shadow: 0 2px 8px #0001, 0 16px 56px #0003;
    color: var(--text);
    font: 15px/1.5 var(--foyer-font, Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif);
    -webkit-font-smoothing: antialiased;
    -webkit-tap-highlight-color: transparent;
    -webkit-text-size-adjust: 100%;
    overflow-wrap: anywhere;
  }
  .alone { --y: var(--foyer-offset-y, 20px); }
  .left { right: auto; left: var(--x); }
  .dark { --paper: #191a1f; --ink: #f1f2f5; }
  @media (prefers-color-scheme: dark) { .auto { --paper: #191a1f; --ink: #f1f2f5; } }
  button, textarea { padding: 0; border: 0; background: none; color: inherit; font: inherit; }
  button { cursor: pointer; }
  svg { width: 20px; height: 20px; fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round; }
  .round { display: grid; flex: none; place-items: center; width: 34px; height: 34px; border-radius: var(--radius); color: var(--muted); }
  .mark, .said, .filled .round { background: var(--accent); color: #fff; }
  /* A browser that cannot do this sum inherits white. */
  .mark > *, .said > *, .filled svg { color: color(from var(--accent) srgb-linear var(--level) var(--level) var(--level) / 1); }
  .mark { position: relative; width: 36px; height: 36px; overflow: hidden; border-radius: 50%; }
  .mark svg { width: 20px; fill: currentColor; stroke-width: 1.4; }
  img { position: absolute; inset: 0; width: 100%; height: 100%; object-fit: cover; }

  .top { display: flex; flex: none; gap: 11px; align-items: center; height: 64px; padding-inline: 16px 12px; border-bottom: 1px solid var(--line); }
  .top div { display: grid; flex: 1; line-height: 1.35; }
  h2, small { overflow: hidden; font-size: 15px; text-overflow: ellipsis; white-space: nowrap; }
  h2, h3 { font-weight: 600; }
  small { color: var(--muted); font-size: 13px; }
  .middle { display: flex; flex: 1; flex-direction: column; gap: 16px; padding: 16px 16px 12px; overflow: auto; overscroll-behavior: contain; }
  /* A conversation may be on its way. */
  .middle:empty::before { content: ""; width: 82%; height: 14px; margin-top: 66px; border-radius: 18px; background: var(--line); animation: glow 0.8s 0.3s infinite alternate backwards; }
  @keyframes glow { from { opacity: 0; } }
  @media (prefers-reduced-motion) { ::before { animation: none !important; } }
  .greets { background: radial-gradient(130% 60% at 50% 0, var(--tint), transparent); }
  .middle .mark { width: 52px; height: 52px; margin: auto auto 0; }
  .middle svg { width: 28px; height: 28px; }
  h3 { margin: 0 16px auto; padding-bottom: 8px; font-size: 22px; line-height: 1.3; text-align: center; text-wrap: balance; }
  .long { font-size: 17px; font-weight: 500; line-height: 1.45; }
  .choices { display: grid; border: 1px solid var(--line); border-radius: calc(var(--radius) * 0.7); background: var(--bg); }
  .choices button { padding-block: 12px; padding-inline: 14px 38px; font-size: 14px; font-weight: 500; text-align: start; }
  .choices button + button { border-top: 1px solid var(--line); }
  .said { align-self: end; max-width: 86%; padding: 9px 14px; border-radius: calc(var(--radius) * 0.9); white-space: pre-wrap; }
  [role=alert] { padding: 8px 16px; font-size: 14px; text-align: center; }
  [role=alert] button { padding: 8px; font-weight: 600; text-decoration: underline; }
  :empty:is([role=alert], .choices) { display: none; }

  .bottom { display: flex; align-items: end; margin: 2px 16px 16px; padding: 7px; border: 1px solid color-mix(in srgb, var(--text) 20%, var(--bg)); border-radius: calc(var(--radius) * 1.25); }
  .bottom:focus-within { border-color: color-mix(in srgb, var(--accent) 60%, var(--text)); box-shadow: 0 0 0 3px var(--tint); }
  .bottom:not(.filled) .round { background: color-mix(in srgb, var(--text) 5%, var(--bg)); color: color-mix(in srgb, var(--text) 48%, var(--bg)); }
  .bottom svg { width: 18px; stroke-width: 2.2; }
  /* An unseen copy of the text gives the box its height, since WebKit has no field-sizing. */
  .grow { position: relative; flex: 1; align-self: center; min-width: 0; }
  .grow::after { content: attr(data-text) " "; display: block; box-sizing: border-box; overflow: hidden; visibility: hidden; }
  .grow::after, textarea { max-height: 144px; padding: 6px 10px; line-height: 22px; white-space: pre-wrap; overflow-wrap: anywhere; }
  textarea { position: absolute; width: 100%; height: 100%; outline: 0; resize: none; }
  ::placeholder { color: var(--muted); opacity: 1; }

  @media (max-width: 520px), (max-height: 480px) {
    [role=dialog] {
      inset: var(--top) 0 auto;
      width: auto;
      height: var(--height);
      padding: env(safe-area-inset-top) env(safe-area-inset-right) env(safe-area-inset-bottom) env(safe-area-inset-left);
      border: 0;
      border-radius: 0;
    }
  }
  @media (max-width: 520px), (pointer: coarse) { .grow { font-size: 16px; } button.round { width: 40px; height: 40px; } }
  @media print { [role=dialog] { display: none; } }
`;
