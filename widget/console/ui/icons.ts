import { html, type TemplateResult } from 'lit';

const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18';

/** Strokes on a 24-unit grid. */
const outlines = {
  alert: 'M10.3 4.5 2.9 17.5A2 2 0 0 0 4.6 20.5h14.8a2 2 0 0 0 1.7-3L13.7 4.5a2 2 0 0 0-3.4 0M12 10v4m0 3v.01',
  back: 'm14 6-6 6 6 6',
  bell: 'M6 10a6 6 0 0 1 12 0c0 4 1 5.5 2 7H4c1-1.5 2-3 2-7m4 10.5h4',
  book: 'M12 7c-2-2-5-2.5-9-2v13c4-.5 7 0 9 2 2-2 5-2.5 9-2V5c-4-.5-7 0-9 2v13',
  card: 'M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2m3.5 7 2.5 2.5 4.5-5',
  chart: 'M4 4v14a2 2 0 0 0 2 2h14M9 16v-4m4.5 4V7m4.5 9v-6',
  chat: 'M7 4h10a4 4 0 0 1 4 4v6a4 4 0 0 1-4 4h-5l-5 3v-3a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4',
  check: 'm5 12.5 4.5 4.5L19 7.5',
  clock: `${RING}m0 4.5V12l3 2`,
  close: 'M6 6l12 12M18 6 6 18',
  code: 'm8 7-5 5 5 5m8-10 5 5-5 5',
  copy: 'M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2M5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1',
  dislike: 'M8 13V4H4v9h4l3.5 7c2 0 3-1.5 2.5-3.5l-.5-2H18a2 2 0 0 0 2-2.4l-1.2-6.5A2 2 0 0 0 16.8 4H8',
  download: 'M12 4v11m-4.5-4 4.5 4.5 4.5-4.5M5 20h14',
  file: 'M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zv5h5M9 13h6m-6 4h4',
  inbox: 'M3 13 6 5h12l3 8v4a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zh5l1.5 2.5h5L16 13h5',
  info: `${RING}m0 8.5V16m0-8v.01`,
  keyboard:
    'M4 6h16a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H4a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2m2.5 4h.01M10 10h.01M14 10h.01m3.5 0h.01M8 14.5h8',
  leave: 'M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4m6-12 4 4-4 4m4-4H9',
  like: 'M8 11v9H4v-9h4l3.5-7c2 0 3 1.5 2.5 3.5l-.5 2H18a2 2 0 0 1 2 2.4l-1.2 6.5A2 2 0 0 1 16.8 20H8',
  lock: 'M7 11h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-5a2 2 0 0 1 2-2m1 0V8a4 4 0 0 1 8 0v3',
  mail: 'M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2M3.5 8 12 13.5 20.5 8',
  next: 'm9 6 6 6-6 6',
  paperclip: 'm20 11.5-8 8a5 5 0 0 1-7-7l8.5-8.5a3.3 3.3 0 0 1 4.7 4.7L10 17a1.7 1.7 0 0 1-2.4-2.4L15 7',
  person: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20c1-6 13-6 14 0',
  plug: 'M9 3v4m6-4v4M6 7h12v4a6 6 0 0 1-12 0zm6 10v4',
  plus: 'M12 5v14M5 12h14',
  refresh: 'M20.5 12A8.5 8.5 0 1 1 18 6l2.5 2.5m0-4.5v4.5H16',
  route: 'M3 12h6c4 0 3-6 8-6h3M9 12c4 0 3 6 8 6h3M17.5 3l3 3-3 3m0 6 3 3-3 3',
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14m9 16-4-4',
  send: 'M12 19V5m-6 6 6-6 6 6',
  shield: 'm12 3 7.5 3v6c0 4.5-3.5 7.5-7.5 9-4-1.5-7.5-4.5-7.5-9V6zm-3 9 2 2 4-4',
  sliders: 'M4 7h9m4 0h3M4 17h3m4 0h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4',
  spark: 'M11 4c.7 5 3 7.3 8 8-5 .7-7.3 3-8 8-.7-5-3-7.3-8-8 5-.7 7.3-3 8-8M19 3v4m-2-2h4',
  stamp: 'M5 21h14M5 17v-1a3 3 0 0 1 3-3h8a3 3 0 0 1 3 3v1zm5-4V9.5a3.5 3.5 0 1 1 4 0V13',
  switch: 'm8 9 4-4 4 4m-8 6 4 4 4-4',
  theme: `${RING}v18m0-13h7.5M12 12h9m-9 4h7.5`,
  tool: 'M13 3 5 13.5h6L10.5 21 19 10.5h-6z',
  trash: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13m-8 4v5m4-5v5',
  undo: 'M8 4 4 8l4 4M4 8h10a6 6 0 0 1 0 12H9',
};

export type IconName = keyof typeof outlines;

export function icon(name: IconName): TemplateResult {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${outlines[name]} /></svg>`;
}
