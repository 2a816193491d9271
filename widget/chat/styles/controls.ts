import { css } from 'lit';

export const controlStyles = css`
  button, input, select, textarea { margin: 0; padding: 0; border: 0; background: none; color: inherit; font: inherit; }
  button, summary { cursor: pointer; text-align: start; transition: background-color 0.15s, color 0.15s, opacity 0.15s; }
  summary { list-style: none; }
  summary::-webkit-details-marker { display: none; }
  ::placeholder { color: var(--muted); opacity: 1; }

  .icon { flex: none; width: 18px; height: 18px; fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round; }
  .i-spinner { animation: spin 0.9s linear infinite; }
  .i-dislike, [open] > summary .i-chevron { rotate: 180deg; }
  .i-chevron { width: 15px; transition: rotate 0.2s; }
  .i-more, .i-stop { stroke-width: 3.5; }
  a .icon { width: 14px; height: 14px; margin-inline-start: 3px; vertical-align: -2px; color: var(--muted); }
  [dir="rtl"] :is(.i-back, .i-next, .i-link) { scale: -1 1; }

  .tool, .send, .tile, .avatar { display: grid; flex: none; place-items: center; width: 34px; height: 34px; border-radius: var(--small); }
  .tool { color: var(--muted); }
  @media (hover: hover) { .tool:hover { background: var(--soft); color: var(--text); } }
  .tile { width: 38px; height: 38px; overflow: hidden; background: var(--tint); color: var(--toned); }
  .tile .icon, .header .icon { width: 20px; height: 20px; }

  .button {
    display: inline-flex;
    flex: none;
    gap: 6px;
    align-items: center;
    justify-content: center;
    min-height: 40px;
    padding: 6px 16px;
    border: 1px solid var(--line);
    border-radius: var(--small);
    background: var(--bg);
    color: var(--text);
    font-size: 14px;
    font-weight: 600;
    line-height: 1.3;
    text-align: center;
  }
  .button:hover, .chip:hover { background: var(--soft); }
  .button.small { min-height: 32px; padding: 4px 12px; font-size: 13px; }
  .button.primary, .send, .avatar, .bubble { background: var(--accent); color: var(--on-accent); box-shadow: inset 0 0 0 1px #8883; }
  .button.destructive { background: #c4281c; color: #fff; }
  .primary, .destructive { border-color: transparent !important; }
  .primary:hover, .destructive:hover, .send:hover { opacity: 0.9; }
  .button[aria-disabled="true"] { opacity: 0.5; cursor: default; }
  .chips { display: flex; flex-wrap: wrap; gap: 8px; }
  .chip { padding: 6px 14px; border: 1px solid color-mix(in srgb, var(--toned) 28%, var(--bg)); border-radius: var(--radius); color: var(--toned); font-size: 14px; font-weight: 500; }

  .field { display: grid; gap: 5px; min-width: 0; font-size: 14px; }
  .label { display: flex; gap: 6px; align-items: baseline; font-weight: 500; }
  .label small { font-weight: 400; }
  legend { margin-bottom: 5px; }
  .field > :is(input, select, textarea), .inline input {
    width: 100%;
    min-width: 0;
    min-height: 40px;
    padding: 8px 11px;
    border: 1px solid var(--edge);
    border-radius: var(--small);
    outline-offset: -1px;
    background: var(--bg);
    font-size: 14px;
  }
  .field > textarea { resize: vertical; }
  .field > [aria-invalid="true"] { border-color: var(--red); outline-color: var(--red); }
  .field > select { padding-inline-end: 32px; appearance: none; }
  select + .icon { justify-self: end; margin: -34px 11px -5px; pointer-events: none; }
  .tick { display: flex; gap: 9px; min-height: 24px; cursor: pointer; }
  .tick input { flex: none; width: 17px; height: 17px; margin-top: 2px; accent-color: var(--accent); }
  .tick .field { gap: 0; }
  .inline { display: flex; gap: 8px; }

  .box { overflow: hidden; border: 1px solid var(--line); border-radius: var(--inner); background: var(--bg); }
  .box :is(summary, .table):focus-visible, .starters button, .scroller { outline-offset: -2px; }
  .lines { display: grid; flex: 1; min-width: 0; line-height: 1.35; }
  .lines > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .badge, .count { flex: none; padding: 2px 9px; border-radius: 12px; background: var(--soft); color: var(--muted); font-size: 12px; font-weight: 500; }
  .badge { display: inline-block; }
  .tinted { background: var(--tint); color: var(--toned); }
  .note { display: flex; gap: 9px; align-items: center; padding: 10px 12px; border-radius: var(--small); background: var(--soft); font-size: 14px; line-height: 1.4; }
  .note p { flex: 1; color: var(--text); }
  .note b { display: block; }
  .danger, .problem, .hint.problem { color: var(--red); }
  .warning { background: color-mix(in srgb, #f5a300 13%, var(--bg)); color: var(--amber); }
  .good { color: var(--green); }
  .danger { background: color-mix(in srgb, #f0392b 9%, var(--bg)); }
  .badge.good { background: color-mix(in srgb, #12b76a 13%, var(--bg)); }

  .blank { display: grid; flex: 1; gap: 6px; place-content: center; justify-items: center; padding: 32px; text-align: center; }
  .blank .tile { width: 52px; height: 52px; margin-bottom: 8px; border-radius: 50%; }
  .blank p { max-width: 250px; color: var(--muted); font-size: 14px; }
  .blank .button { margin-top: 10px; }
  .skeleton { display: grid; gap: 12px; padding: 8px 0; animation: glow 0.8s 0.3s infinite alternate backwards; }
  @keyframes glow { from { opacity: 0; } }
  .skeleton i { width: 82%; height: 14px; border-radius: 18px; background: var(--line); }
  .skeleton :first-child { justify-self: end; width: 50%; height: 38px; margin-bottom: 8px; }
  .skeleton :last-child { width: 45%; }
`;
