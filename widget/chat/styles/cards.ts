import { css } from 'lit';

export const cardStyles = css`
  .card { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; padding: 14px; font-size: 14px; }
  .card, .resolved, .result { max-width: 520px; }
  .pending { box-shadow: 0 4px 14px #0001; animation: rise 0.25s; }
  .heading { display: flex; gap: 11px; align-items: center; line-height: 1.35; }
  .heading > div { display: grid; flex: 1; gap: 1px; }
  .heading h3 { font-size: 15px; }
  .pending .heading small { font-size: 12px; }
  .description { color: var(--muted); }
  .buttons { display: flex; flex-wrap: wrap; gap: 8px; margin-top: 2px; }
  .buttons .button { flex: 1 1 auto; min-width: 34%; }
  .card .note { font-size: 13px; }
  .changes { flex: 1; display: grid; gap: 4px; min-width: 0; color: var(--text); }
  .changes ins { font-weight: 600; text-decoration: none; }
  .fine { display: flex; gap: 7px; font-size: 12px; }
  .fine .icon { margin-top: 1px; }
  .points { display: grid; gap: 7px; }
  .points li { display: flex; gap: 8px; align-items: start; }
  .points .badge { margin-inline-start: auto; }
  .points .icon { width: 16px; height: 21px; color: var(--green); }

  .rows { display: grid; gap: 7px; font-size: 14px; }
  .rows > div { display: flex; gap: 16px; justify-content: space-between; }
  dt { flex: none; max-width: 45%; color: var(--muted); }
  dd { font-weight: 500; text-align: end; white-space: pre-wrap; }
  .card .rows { padding: 11px 12px; border-radius: var(--small); background: var(--soft); }

  .line { display: flex; gap: 8px; align-items: center; padding: 9px 12px; border-radius: inherit; font-size: 14px; }
  .line b { flex: 1; font-weight: 500; }
  .line .icon { color: var(--muted); }
  /* Answered cards in a row read as one list. */
  .joined > .resolved { margin-bottom: -11px; border-end-start-radius: 0; border-end-end-radius: 0; }
  .joined + * > .resolved { border-start-start-radius: 0; border-start-end-radius: 0; }
  .resolved + .note { margin-top: 6px; }
  .resolved .rows { padding: 11px 12px; border-top: 1px solid var(--line); }

  .result { font-size: 14px; }
  .result > img { display: block; width: 100%; max-height: 280px; object-fit: contain; background: var(--soft); }
  .item { display: grid; gap: 10px; padding: 12px 14px; }
  .item img { flex: none; width: 44px; height: 44px; border-radius: var(--small); background: var(--soft); object-fit: cover; }
  .item .badge { max-width: 160px; }
  .item .heading a { text-decoration: none; }
  .item .heading a:hover { text-decoration: underline; }
  div.item .heading + .rows { padding-top: 10px; border-top: 1px solid var(--line); }
  li.item { gap: 5px; }
  li.item .rows { display: flex; flex-wrap: wrap; gap: 2px 16px; font-size: 13px; }
  li.item .rows > div { gap: 6px; }
  li.item dt { max-width: 160px; }
  li.item dd { text-align: start; }
  .caption, .rest { display: block; padding: 9px 14px; font-size: 13px; }
  .item + .item, .caption + *, .rest:not(:first-child) { border-top: 1px solid var(--line); }
  .result :is(th, td):first-child { padding-inline-start: 14px; }
`;
