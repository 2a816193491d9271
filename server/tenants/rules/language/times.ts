import { Duration } from '@marcbachmann/cel-js/evaluator';
import { LRUCache } from 'lru-cache';
import { type Meter, NoValue } from './meter.js';
import { cel } from './syntax.js';

const DAY_MS = 86_400_000;
const MAX_CHARS = 40;
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const OFFSET = /([+-])(\d\d):?(\d\d)?(?::\d\d)?$/;
const DURATION = /^(-?)(?:(\d+(?:\.\d+)?)d)?((?:\d+(?:\.\d+)?(?:h|ms|m|s))*)$/;
const offsetFormats = new LRUCache<string, Intl.DateTimeFormat>({
  max: 500,
  memoMethod: (timeZone) => new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }),
});
const celDuration = cel.parse('duration(text)');

/** From ISO 8601 text, or seconds since 1970. Text that names no offset is in `zone`, never in the server's own. */
export function toTimestamp(value: unknown, meter: Meter, zone = 'UTC'): Date {
  if (value instanceof Date) return value;
  if (typeof value === 'number') return timestampAt(value * 1000);
  meter.spend(20);
  const [, day, time = '00:00', seconds = ':00', offset] =
    (typeof value === 'string' && value.length <= MAX_CHARS && ISO.exec(value)) || [];
  const clock = Date.parse(`${day}T${time}${seconds}Z`);
  // JavaScript would take 30 February for a day in March.
  if (!day || Number.isNaN(clock) || new Date(clock).getUTCDate() !== Number(day.slice(8)))
    throw new NoValue('needs a time such as 2030-01-31 or 2030-01-31T09:00:00Z');
  if (offset) return timestampAt(clock - offsetIn(offset));
  return timestampAt(clock - offsetAt(clock - offsetAt(clock, zone, meter), zone, meter));
}

export function timestampAt(epochMs: number): Date {
  const date = new Date(epochMs);
  const year = date.getUTCFullYear();
  // This is also what stops milliseconds from passing for seconds.
  if (!(year >= 1 && year <= 9999)) throw new NoValue('is outside the years 1 to 9999');
  return date;
}

/** A date whose UTC fields are what the clocks of `zone` showed. */
export function clockIn(zone: string, at: Date, meter: Meter): Date {
  return new Date(+at + offsetAt(+at, zone, meter));
}

/** Whole years, as an age is counted. Someone born on 29 February is a year older on 1 March. */
export function yearsBetween(from: Date, to: Date): number {
  const dayOf = (date: Date): number => date.getUTCMonth() * 31 + date.getUTCDate();
  return to.getUTCFullYear() - from.getUTCFullYear() - Number(dayOf(to) < dayOf(from));
}

/** As CEL writes it, such as `1h30m`, and with `d` for days of 24 hours. */
export function toDuration(value: unknown, meter: Meter): Duration {
  if (value instanceof Duration) return value;
  meter.spend(40);
  const [whole, sign, days, rest] =
    (typeof value === 'string' && value.length <= MAX_CHARS && DURATION.exec(value)) || [];
  if (!whole || !(days || rest)) throw new NoValue('needs a duration such as 30d, 24h or 1h30m');
  const ms = Number(days ?? 0) * DAY_MS + (rest ? Number(celDuration({ text: rest })) : 0);
  return durationOf(sign ? -ms : ms);
}

export function durationOf(ms: number): Duration {
  return new Duration(BigInt(Math.trunc(ms / 1000)), Math.round((ms % 1000) * 1e6));
}

function offsetAt(epochMs: number, zone: string, meter: Meter): number {
  if (zone === 'UTC') return 0;
  if (/^[+-]\d\d:\d\d$/.test(zone)) return offsetIn(zone);
  meter.spend(50);
  meter.spendOnce(zone, 5000);
  try {
    return offsetIn(offsetFormats.memo(zone.slice(0, MAX_CHARS)).format(epochMs));
  } catch {
    meter.spend(5000);
    throw new NoValue('needs a time zone such as Europe/Berlin');
  }
}

function offsetIn(text: string): number {
  const [, sign = '+', hours = 0, minutes = 0] = OFFSET.exec(text) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}
