import { css } from 'lit';

export const panelStyles = css`
  .panel { position: relative; height: 100%; overflow: hidden; border: 1px solid var(--line); border-radius: var(--radius); background: var(--bg); }
  .floating {
    --top: 0px;
    --height: 100%;
    --x: var(--foyer-offset-x, 20px);
    --y: calc(var(--foyer-offset-y, 20px) + 70px);
    position: fixed;
    z-index: var(--foyer-z-index, 2147483000);
    right: var(--x);
    bottom: var(--y);
    width: var(--foyer-width, 400px);
    max-width: calc(100% - var(--x) - 20px);
    height: var(--foyer-height, 700px);
    max-height: calc(100% - var(--y) - 20px);
    box-shadow: 0 2px 8px #0001, 0 16px 56px #0003;
    transform-origin: 100% 100%;
    transition: opacity 0.15s, scale 0.25s, width 0.25s, height 0.25s;
    animation: appear 0.25s cubic-bezier(0.2, 0.9, 0.3, 1);
  }
  @keyframes appear { from { opacity: 0; scale: 0.92; } }
  .alone { --y: var(--foyer-offset-y, 20px); }
  .left { right: auto; left: var(--x); transform-origin: 0 100%; }
  .expanded { width: 720px; height: 100%; }
  .wordless > * { clip-path: inset(50%); }
  .restored, .restored .thread .welcome { animation: none; }
  .closed { visibility: hidden; opacity: 0; scale: 0.92; transition: opacity 0.15s, scale 0.15s, visibility 0.15s; animation: none; }
  .closed .skeleton { display: none; }
  @media (max-width: 520px), (max-height: 480px) {
    .floating {
      inset: var(--top) 0 auto;
      width: auto;
      max-width: none;
      height: var(--height);
      max-height: none;
      padding: env(safe-area-inset-top) env(safe-area-inset-right) env(safe-area-inset-bottom) env(safe-area-inset-left);
      border: 0;
      border-radius: 0;
      transition-property: opacity, scale;
    }
    .b-expand, .b-collapse { display: none; }
    .aside { inset: auto 0 0; height: max(42%, 220px); border-radius: var(--radius) var(--radius) 0 0; }
    .aside .b-expand { display: grid; }
  }

  foyer-panel, .body, foyer-transcript, foyer-conversations, foyer-agents, .page { position: relative; display: flex; flex: 1; flex-direction: column; min-height: 0; }
  foyer-panel { height: 100%; }
  .header { position: relative; display: flex; flex: none; gap: 2px; align-items: center; height: 64px; padding-inline: 16px 12px; border-bottom: 1px solid var(--line); }
  .header .lines { margin-inline: 9px; }
  .b-back { margin-inline: -6px -4px; }
  .avatar { position: relative; width: 36px; height: 36px; overflow: hidden; border-radius: 50%; }
  .avatar img { position: absolute; inset: 0; width: 100%; height: 100%; background: var(--bg); object-fit: cover; }
  .i-spark { fill: currentColor; stroke-width: 1.4; }

  .menu { position: absolute; z-index: 3; top: 56px; inset-inline-end: 12px; display: grid; min-width: 220px; max-height: calc(100vh - 64px); padding: 6px; overflow: auto; border: 1px solid var(--line); border-radius: var(--inner); background: var(--bg); box-shadow: 0 10px 32px #00000024; animation: rise 0.15s; }
  .menu button { display: flex; gap: 10px; align-items: center; padding: 9px 10px; border-radius: 8px; outline-offset: -2px; font-size: 14px; }
  .menu button:hover { background: var(--soft); }
  .menu .icon { width: 18px; color: var(--muted); }

  .unread { flex: none; min-width: 18px; margin-inline-start: auto; padding: 0 5px; border-radius: 10px; background: #d92d20; color: #fff; font-size: 11px; font-weight: 600; line-height: 18px; text-align: center; }
  .tool .unread { position: absolute; margin: -20px -22px 0 0; }

  .banner { display: flex; gap: 8px; align-items: center; padding: 7px 18px; font-size: 13px; font-weight: 500; }
  .banner .icon, .waits .icon { width: 15px; }
  .waits, .offline .skeleton { display: none; }
  .offline .waits { display: flex; gap: 6px; align-items: center; justify-content: center; }
  .skeleton + .waits { flex: 1; font-size: 15px; }
  .body > .waits { width: 100%; padding-bottom: 6px; }

  .scroller, .page { flex: 1; overflow: hidden auto; overflow-anchor: none; }
  /* So that a reply that grows lays out nothing around the transcript, and a pointer outside it is tested against no message. */
  .scroller { position: absolute; inset: 0; contain: strict; clip-path: inset(0); }
  .floating :is(.scroller, .page) { overscroll-behavior: contain; }
  .thread { position: relative; display: flex; flex-direction: column; gap: 14px; max-width: 760px; min-height: 100%; margin: auto; padding: 16px 16px 12px; }
  .thread > * { flex: none; }
  .handed .note .button { display: none; }
  .empty { background: radial-gradient(130% 60% at 50% 0, var(--tint), transparent); }
  .older { align-self: center; }
  .b-down { position: absolute; bottom: 10px; left: calc(50% - 17px); border: 1px solid var(--line); border-radius: 50%; background: var(--bg); box-shadow: 0 4px 14px #0001; animation: rise 0.2s; }

  .thread .welcome { display: flex; flex: 1 0 auto; flex-direction: column; gap: 16px; animation: rise 0.25s; }
  .welcome .avatar { width: 52px; height: 52px; margin: auto auto 0; }
  .welcome .i-spark { width: 28px; height: 28px; }
  .welcome h3 { margin: 0 16px auto; padding-bottom: 8px; font-size: 22px; line-height: 1.3; text-align: center; text-wrap: balance; }
  .welcome .long { font-size: 17px; font-weight: 500; line-height: 1.45; }
  .starters { display: grid; }
  .starters button { display: flex; gap: 8px; align-items: center; justify-content: space-between; padding: 12px 14px; font-size: 14px; font-weight: 500; }
  .starters button:not(:first-child) { border-top: 1px solid var(--line); }
  .starters button:hover { background: var(--soft); }
  .starters .icon { width: 16px; color: var(--muted); }

  foyer-composer { width: 100%; max-width: 760px; margin: 0 auto; padding: 2px 16px 16px; }
  .hint { padding: 4px 8px 6px; color: var(--muted); font-size: 12px; text-align: center; }
  .hint:empty { display: none; }
  .composer { display: flex; flex-wrap: wrap; align-items: end; padding: 7px; border: 1px solid color-mix(in srgb, var(--text) 20%, var(--bg)); border-radius: calc(var(--radius) * 1.25); }
  .composer:focus-within { border-color: color-mix(in srgb, var(--accent) 60%, var(--text)); box-shadow: 0 0 0 3px var(--tint); }
  /* A hidden copy of the text gives the box its height, with no measuring. With a basis of 0, it would fit beside the uploads. */
  .grow { position: relative; flex: 1 1px; align-self: center; min-width: 0; }
  .grow::after, .grow textarea { max-height: 144px; padding: 6px 10px; font-size: 15px; line-height: 22px; white-space: pre-wrap; overflow-wrap: anywhere; }
  .grow::after { content: attr(data-text) " "; display: block; overflow: hidden; visibility: hidden; }
  .grow textarea { position: absolute; width: 100%; height: 100%; outline: 0; resize: none; }
  .send { border-radius: var(--radius); }
  .i-up { stroke-width: 2.2; }
  .send[aria-disabled="true"] { background: var(--soft); color: var(--edge); box-shadow: none; cursor: default; }
  .toast { margin: 4px 16px 8px; padding-block: 4px; padding-inline-end: 4px; animation: rise 0.2s; }

  .page { padding: 10px; animation: rise 0.2s; }
`;
