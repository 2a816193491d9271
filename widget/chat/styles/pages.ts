import { css } from 'lit';

/** For the menu's pages, and fetched with them. */
export const pageStyles = css`
  foyer-conversations > .button { margin: 8px 16px 16px; }
  .entries li, .entry { display: flex; gap: 12px; align-items: center; border-radius: var(--inner); }
  .entries li { gap: 6px; min-height: 60px; padding-inline-end: 8px; }
  .entry { flex: 1; min-width: 0; padding: 10px; outline-offset: -2px; }
  .entries b { font-size: 14px; font-weight: 500; }
  .entry[aria-current="false"] .tile { background: var(--soft); color: var(--muted); }
  .doomed { padding-inline-start: 12px; background: var(--soft); }
  .agents { display: grid; gap: 10px; padding: 6px; }
  @media (hover: hover) { .entries li:hover { background: var(--soft); } }
`;
