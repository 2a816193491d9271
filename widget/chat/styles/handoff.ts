import { css } from 'lit';

/** For the notice of a hand-off, and fetched with it. */
export const handoffStyles = css`
  foyer-handoff { display: contents; }
  .event { display: flex; gap: 8px; align-items: center; align-self: center; padding: 7px 14px; border-radius: var(--radius); background: var(--soft); color: var(--muted); font-size: 13px; text-align: center; }
  .event .icon { width: 15px; height: 15px; }
`;
