import { html, nothing, type TemplateResult } from 'lit';
import { firstOutlines } from '../facade/outlines.js';
import type { lateOutlines } from './late-icons.js';

const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18';
const THUMB = 'M8 11v9H4v-9h4l3.5-7c2 0 3 1.5 2.5 3.5l-.5 2H18a2 2 0 0 1 2 2.4l-1.2 6.5A2 2 0 0 1 16.8 20H8';

/** Strokes on a 24-unit grid. */
const own = {
  ...firstOutlines,
  back: 'm15 5-7 7 7 7',
  next: 'm9 6 6 6-6 6',
  chevron: 'm6 9 6 6 6-6',
  down: 'M12 5v14m-6-6 6 6 6-6',
  stop: 'M9 9h6v6H9zm3 2v2',
  more: 'M5 12v.01M12 12v.01M19 12v.01',
  expand: 'M14 4h6v6m0-6-6 6m-4 10H4v-6m0 6 6-6',
  collapse: 'M20 10h-6V4m0 6 6-6M4 14h6v6m0-6-6 6',
  history: 'M3.5 12A8.5 8.5 0 1 0 6 6L3.5 8.5m0-4.5v4.5H8m4-.5v4.5l3 1.5',
  plus: 'M12 5v14M5 12h14',
  download: 'M12 4v11m-4.5-4 4.5 4.5 4.5-4.5M5 20h14',
  apps: 'M4 4h6v6H4zm0 10h6v6H4zm10 0h6v6h-6zm3-10v6m-3-3h6',
  person: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20c1-6 13-6 14 0',
  file: 'M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zv5h5M9 13h6m-6 4h4',
  check: 'm5 12.5 4.5 4.5L19 7.5',
  shield: 'm12 3 7.5 3v6c0 4.5-3.5 7.5-7.5 9-4-1.5-7.5-4.5-7.5-9V6zm-3 9 2 2 4-4',
  pen: 'm4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5',
  lock: 'M6 11h12a1 1 0 0 1 1 1v7a1 1 0 0 1-1 1H6a1 1 0 0 1-1-1v-7a1 1 0 0 1 1-1m2 0V8a4 4 0 0 1 8 0v3',
  link: 'M7 17 17 7M8 7h9v9',
  copy: 'M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2M5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1',
  alert: `${RING}m0 5v4.5m0 3.5v.01`,
  info: `${RING}m0 8.5V16m0-8v.01`,
  clock: `${RING}m0 5v4.5l3 1.5`,
  spinner: 'M12 4a8 8 0 1 1-8 8',
  like: THUMB,
  dislike: THUMB,
};

export type IconName = keyof typeof own | keyof typeof lateOutlines;

/** A piece that is fetched later adds its own. */
export const outlines: Partial<Record<IconName, string>> = own;

export function icon(name: IconName): TemplateResult {
  return html`<svg class="icon i-${name}" viewBox="0 0 24 24" aria-hidden="true"><path d=${outlines[name]} /></svg>`;
}

export function iconButton(name: IconName, label: string, act: () => unknown, pressed?: boolean): TemplateResult {
  return html`<button type="button" class="tool b-${name}" title=${label} aria-label=${label}
    aria-pressed=${pressed ?? nothing} @click=${act}>${icon(name)}</button>`;
}
