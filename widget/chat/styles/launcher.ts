import { css } from 'lit';

/** How the launcher looks while the panel is open or replies are unread. Neither can be so before the chat has loaded. */
export const launcherStates = css`
  [aria-expanded=true] svg { opacity: 0; transform: rotate(-45deg) scale(0.5); }
  [aria-expanded=true] svg + svg { opacity: 1; transform: none; }
  @media (max-width: 520px), (max-height: 480px) { [aria-expanded=true] { display: none; } }
  svg + svg { transform: rotate(-45deg) scale(0.5); }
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
  }
`;
