import type { Cell } from '../../shared/results.js';
import type { Language } from './language.js';

const DAY_MS = 86_400_000;

/** "Today, 14:05", or the date where it is further off than yesterday or tomorrow. */
export function formatMoment(iso: string, locale: string): string {
  const date = new Date(iso);
  const days = Math.round((new Date(iso).setHours(0, 0, 0, 0) - new Date().setHours(0, 0, 0, 0)) / DAY_MS);
  if (!(Math.abs(days) <= 1)) return date.toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'short' });
  const day = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' }).format(days, 'day');
  const time = date.toLocaleTimeString(locale, { timeStyle: 'short' });
  return `${day.charAt(0).toLocaleUpperCase(locale)}${day.slice(1)} · ${time}`;
}

/** A value that does not fit its format is shown as it came. */
export function formatCell({ value, format, currency }: Cell, { locale, t }: Language): string {
  if (value === null || value === '') return '–';
  if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
  const number = Number(value);
  // Given as text, a long number is formatted without being rounded.
  const write = (options: Intl.NumberFormatOptions): string =>
    new Intl.NumberFormat(locale, options).format(value as Intl.StringNumericLiteral);
  try {
    if (format === 'money' && Number.isFinite(number)) {
      return write(currency ? { style: 'currency', currency } : { minimumFractionDigits: 2 });
    }
    if (format === 'number' && Number.isFinite(number))
      return write({ maximumFractionDigits: number === value ? 10 : 20 });
    if (format === 'date') {
      // A bare date is the same day everywhere.
      const bare = /^\d{4}-\d\d-\d\d$/.test(`${value}`);
      const options = bare ? { timeZone: 'UTC' } : ({ timeStyle: 'short' } as const);
      const moment = typeof value === 'number' && value < 1e11 ? value * 1000 : value;
      return new Intl.DateTimeFormat(locale, { dateStyle: 'medium', ...options }).format(new Date(moment));
    }
  } catch {
    // An unknown currency, or not a date.
  }
  return `${value}`;
}
