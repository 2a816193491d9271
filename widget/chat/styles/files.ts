import { css } from 'lit';

/** For files in a message and in the composer, and fetched with their elements. */
export const fileStyles = css`
  foyer-attachment { max-width: 100%; }
  .file { display: flex; gap: 10px; align-items: center; max-width: min(100%, 260px); padding: 7px; padding-inline-end: 14px; font-size: 14px; }
  /* A picture's box has its size before the picture has come, so that nothing moves. */
  .file img { width: 240px; height: 160px; object-fit: cover; }
  .picture { flex-wrap: wrap; width: 240px; padding: 0 0 8px; }
  .picture .tile { width: 100%; height: 160px; border-radius: 0; }
  .picture .lines { padding: 0 12px; }
  .file b { font-weight: 500; }

  foyer-uploads { display: contents; }
  .offline .composer .waits { justify-content: start; width: 100%; padding: 0 10px 6px; }
  .uploads { display: flex; flex-wrap: wrap; gap: 6px; width: 100%; padding: 2px 2px 6px; }
  .uploads li { display: flex; gap: 5px; align-items: center; max-width: 200px; padding: 3px; padding-inline-start: 9px; border-radius: var(--inner); background: var(--soft); font-size: 13px; }
  .uploads bdi { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .uploads .tool { width: 24px; height: 24px; }
  .uploads .icon { width: 15px; }
  .drop { position: absolute; inset: 10px; display: flex; gap: 8px; align-items: center; justify-content: center; border: 2px dashed var(--toned); border-radius: var(--inner); background: var(--tint); color: var(--toned); font-weight: 600; opacity: 0.96; pointer-events: none; }
  .b-clip { position: relative; z-index: 1; margin-inline-end: -7px; border-radius: var(--radius); }
`;
