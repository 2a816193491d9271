import { css } from 'lit';

// No "~" here or in the other sheets, and no "+" between bare tags: with them, each new message restyles all the earlier ones.
export const messageStyles = css`
  time { color: var(--muted); font-size: 12px; text-align: center; }
  .message { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; }
  /* For screen readers. Not clipped as ".unseen" is, since a message with clipped text is painted again at every delta. */
  .spoken { position: absolute; color: #0000; font-size: 1px; forced-color-adjust: none; -webkit-user-select: none; user-select: none; }
  .user { gap: 5px; justify-items: end; padding-inline-start: 14%; }
  .sending { animation: rise 0.2s; }
  .bubble, .operator .prose { padding: 9px 14px; border-radius: calc(var(--radius) * 0.9); }
  .bubble { max-width: 100%; white-space: pre-wrap; }
  .unsent .bubble { background: var(--soft); color: var(--text); }
  .operator { gap: 5px; justify-items: start; padding-inline-end: 10%; }
  .operator .prose { max-width: 100%; background: var(--soft); }
  .author { display: flex; gap: 7px; align-items: center; font-size: 13px; font-weight: 600; }
  .author span { width: 22px; border-radius: 50%; background: var(--tint); color: var(--toned); font-size: 11px; line-height: 22px; text-align: center; }
  .state { display: flex; gap: 6px; align-items: center; font-size: 12px; }
  .unsent .state { color: var(--red); }
  .state button { padding: 3px; color: var(--text); font-weight: 600; text-decoration: underline; text-underline-offset: 3px; }
  .state .icon, .activity .icon, .fine .icon, .sources summary .icon { width: 15px; height: 15px; }

  .typing { display: flex; gap: 4px; align-items: center; height: 24px; }
  .typing i { width: 7px; height: 7px; border-radius: 50%; background: var(--edge); animation: pulse 1.1s infinite; }
  .typing i:nth-child(2) { animation-delay: 0.18s; }
  .typing i:nth-child(3) { animation-delay: 0.36s; }
  .activity { display: flex; gap: 7px; align-items: center; color: var(--muted); font-size: 13px; }
  .activity + .activity { margin-top: -6px; }
  .activity.done .icon { color: var(--green); }
  .activity.failed .icon { color: var(--red); }
  .activity.unknown .icon { color: var(--amber); }
  progress { flex: none; width: 64px; height: 4px; overflow: hidden; border: 0; border-radius: 2px; appearance: none; background: var(--line); }
  ::-webkit-progress-bar { background: none; }
  ::-webkit-progress-value { background: var(--toned); }
  ::-moz-progress-bar { background: var(--toned); }

  foyer-feedback { display: grid; gap: 6px; min-height: 28px; margin-block: -5px -6px; }
  .feedback { display: flex; align-items: center; margin-inline-start: -6px; }
  .feedback .tool { width: 28px; height: 28px; border-radius: 8px; }
  .feedback .icon { width: 16px; height: 16px; }
  .feedback small { margin-inline: 6px; }
  .feedback [aria-pressed="true"] { color: var(--toned); }
  .feedback [aria-pressed="true"] .icon { fill: currentColor; }
  foyer-feedback form { margin-bottom: 6px; }
  @media (hover: hover) { .message:not(.last, :hover, :focus-within) .feedback:not(.rated) .icon { visibility: hidden; } }

  /* What these show until their code has come. */
  :is(foyer-attachment, foyer-handoff):not(:defined)::before { content: attr(title) attr(data-text); }

  .sources summary { display: flex; gap: 6px; align-items: center; width: fit-content; min-height: 24px; border-radius: 6px; color: var(--muted); font-size: 13px; font-weight: 500; }
  .sources > :not(summary) { margin-top: 6px; }
  .sources ol li { display: flex; gap: 10px; align-items: start; padding: 10px 12px; font-size: 13px; }
  .sources ol li:not(:first-child) { border-top: 1px solid var(--line); }
  .count { padding: 1px 7px; }
  .sources p { display: -webkit-box; overflow: hidden; color: var(--muted); -webkit-box-orient: vertical; -webkit-line-clamp: 3; }

  .prose > *, .prose :is(li, blockquote) > * { margin-block: 0; }
  .prose > :not(:first-child), .prose :is(li, blockquote) > :is(p, .group):not(:first-child) { margin-top: 10px; }
  .prose :is(h1, h2, h3, h4, h5, h6) { font-size: 16px; font-weight: 600; line-height: 1.35; }
  .prose > :is(h1, h2, h3, h4):not(:first-child) { margin-top: 16px; }
  /* What is contained and unchanged is not painted again. The margin is for shadows, focus rings and list numbers. */
  @supports (overflow-clip-margin: 1px) { foyer-message, .group { contain: content; overflow-clip-margin: 24px; } }
  .prose .prose.group.continued { margin-top: 0; }
  .continued > :first-child:not(p) { margin-top: 4px; }
  .group > :is(h3, h4):first-child { margin-top: 6px; }
  sup { color: var(--muted); font-size: 12px; line-height: 0; }
  .prose strong { font-weight: 600; }
  .prose :is(ul, ol) { padding-inline-start: 22px; list-style: revert; }
  .prose ol { padding-inline-start: 28px; }
  .prose li:not(:first-child) { margin-top: 4px; }
  .prose ::marker { color: var(--muted); }
  .prose blockquote { margin-inline: 0; padding-inline-start: 12px; border-inline-start: 3px solid var(--line); }
  .prose hr { border: 0; border-top: 1px solid var(--line); }
  .prose img { max-width: 100%; border-radius: var(--small); }
  .prose .table, .code { border: 1px solid var(--line); border-radius: var(--small); }
  .code { display: flex; flex-direction: column-reverse; background: var(--soft); direction: ltr; }
  .code pre { margin: 0; padding: 0 12px 12px; overflow: auto; outline-offset: -2px; font: 13px/1.6 ui-monospace, Menlo, Consolas, monospace; }
  .code code { display: block; padding: 0; }
  .copy { align-self: end; margin: 3px 4px 0; padding: 3px 8px; border-radius: 6px; outline-offset: -2px; color: var(--muted); font-size: 12px; font-weight: 500; }
  .copy:hover { color: var(--text); }
  .table { overflow: auto; }
  table { width: 100%; border-spacing: 0; color: inherit; font: inherit; font-size: 13px; overflow-wrap: normal; }
  th, td { padding: 8px 12px; }
  th:not([align]) { text-align: start; }
  th { background: var(--soft); color: var(--muted); font-weight: 500; white-space: nowrap; }
  td { border-top: 1px solid var(--line); }
  table .figure.figure { font-variant-numeric: tabular-nums; text-align: end; white-space: nowrap; }
`;
