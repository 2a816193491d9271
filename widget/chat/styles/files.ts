import { css } from 'lit';

/** For a file in a message, and fetched with its element. */
export const fileStyles = css`
  foyer-attachment { max-width: 100%; }
  .file { display: flex; gap: 10px; align-items: center; max-width: min(100%, 260px); padding: 7px; padding-inline-end: 14px; font-size: 14px; }
  /* A picture's box has its size before the picture has come, so that nothing moves. */
  .file img { width: 240px; height: 160px; object-fit: cover; }
  .picture { flex-wrap: wrap; width: 240px; padding: 0 0 8px; }
  .picture .tile { width: 100%; height: 160px; border-radius: 0; }
  .picture .lines { padding: 0 12px; }
  .file b { font-weight: 500; }
`;
