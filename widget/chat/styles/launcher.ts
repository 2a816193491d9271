import { css } from 'lit';

/** How the launcher looks under a pointer, while the panel is open and while replies are unread. Each of these loads the chat. */
export const launcherStates = css`
  button { cursor: pointer; -webkit-tap-highlight-color: #0000; }
  button:hover { scale: 1.06; }
  [aria-expanded=true]::before { clip-path: path("M5 10a1 1 0 0 1 1.6-1.4L12 14l5.4-5.4A1 1 0 0 1 19 10l-6 6q-1 1-2 0"); }
  [aria-expanded=true] b { display: none; }
  @media (prefers-reduced-motion: no-preference) { button { transition: scale 0.2s; } }
  @media (max-width: 520px), (max-height: 480px) { [aria-expanded=true] { display: none; } }
  b {
    position: absolute;
    top: -3px;
    right: -3px;
    padding: 0 6px;
    min-width: 8px;
    border-radius: 10px;
    background: #d92d20;
    color: #fff;
    font: 600 12px/20px system-ui, sans-serif;
    text-align: center;
    pointer-events: none;
  }
`;
