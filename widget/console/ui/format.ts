import { html, type TemplateResult } from 'lit';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** Making one is slow, and each row of a list needs it. */
const DATE_TIME = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'medium' });

type Moment = string | number | Date;

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function compact(value: number): string {
  return value.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 });
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function percent(part: number, whole: number): string {
  return whole === 0 ? '–' : (part / whole).toLocaleString('en', { style: 'percent', maximumFractionDigits: 1 });
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < MINUTE) return `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 0))} s`;
  if (ms < 2 * HOUR) return `${Math.round(ms / MINUTE)} min`;
  return ms < 2 * DAY ? `${Math.round(ms / HOUR)} h` : `${Math.round(ms / DAY)} days`;
}

export function dateTime(moment: Moment): string {
  return DATE_TIME.format(new Date(moment));
}

export function clock(moment: Moment): TemplateResult {
  const date = new Date(moment);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const);
  return time(date, date.toLocaleString('en', { ...day, hour: 'numeric', minute: '2-digit' }));
}

export function ago(moment: Moment): TemplateResult {
  const date = new Date(moment);
  const age = Date.now() - date.getTime();
  if (age < MINUTE) return time(date, 'just now');
  if (age >= HOUR && age < 2 * HOUR) return time(date, '1 h ago');
  return time(date, age < 7 * DAY ? `${duration(age)} ago` : date.toLocaleDateString('en', { dateStyle: 'medium' }));
}

function time(date: Date, text: string): TemplateResult {
  return html`<time datetime=${date.toISOString()} title=${dateTime(date)}>${text}</time>`;
}
