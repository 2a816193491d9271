import type { ParsedComponents } from 'chrono-node';
import { casual } from 'chrono-node/en';
import type { Draft } from './draft.js';
import type { Field } from './fields.js';

export interface Clock {
  now: Date;
  /** The customer's IANA zone. Default: UTC. */
  timeZone?: string;
}

const ENDING = /\b(?:end|ends|to|until|before|max|out|return)\b/;
const DURATION = /\bfor (?:\d+|an?|one|two|three|four|five|six) (?:min|hour|night|day|week|month)\w*/gi;

/** With `wholeDays`, a day with no hour runs from its first to its last second; otherwise the hour must be asked. */
export function fillDates(draft: Draft, { now, timeZone }: Clock, wholeDays: boolean): void {
  const fields = draft.open('date', 'time', 'date-time');
  if (fields.length === 0) return;
  const text = draft.rest.replace(DURATION, (duration) => ' '.repeat(duration.length));
  const reference = { instant: now, timezone: offsetMinutes(now, timeZone) };
  const results = casual.parse(text, reference, { forwardDate: !/\b(?:last|ago|since|was|did)\b/i.test(text) });
  const [first, second] = results;
  if (!first) return;
  const moments = results.map(({ start }) => start);
  const used = new Set<string>();
  for (const field of fields) {
    const isEnd = ENDING.test(field.label) && fields.some((other) => other !== field && other.kind === field.kind);
    const role = `${field.kind} ${isEnd}`;
    if (used.has(role)) continue;
    used.add(role);
    const end = first.end ?? second?.start ?? (wholeDays && !hasHour(first.start) ? first.start : undefined);
    const start = field.kind === 'time' ? moments.find(hasHour) : moments.find(hasDay);
    const moment = isEnd ? end : (start ?? (field.kind === 'date-time' ? first.start : undefined));
    if (!moment || (field.kind === 'date-time' && !hasHour(moment) && !wholeDays)) continue;
    draft.offer(field, written(field, moment, isEnd, timeZone));
  }
  for (const { index, text: words } of results) draft.blank(index, words.length);
}

function written(field: Field, moment: ParsedComponents, isEnd: boolean, timeZone: string | undefined): string {
  const day = `${moment.get('year')}-${two(moment.get('month'))}-${two(moment.get('day'))}`;
  if (field.kind === 'date') return day;
  const hour = moment.get('hour') ?? 0;
  // Nobody who says "at 3" means three in the morning.
  const afternoon = !moment.isCertain('meridiem') && hour >= 1 && hour <= 7 && !moment.get('minute') ? 12 : 0;
  const edge = isEnd ? '23:59:59' : '00:00:00';
  const time = hasHour(moment) ? `${two(hour + afternoon)}:${two(moment.get('minute'))}:00` : edge;
  if (field.kind === 'time' && field.schema.constraints?.format !== 'time') return time.slice(0, 5);
  const asUtc = Date.parse(`${day}T${time}Z`);
  const nearby = new Date(asUtc - offsetMinutes(new Date(asUtc), timeZone) * 60_000);
  const offset = offsetMinutes(nearby, timeZone);
  const size = Math.abs(offset);
  const zone = offset === 0 ? 'Z' : `${offset < 0 ? '-' : '+'}${two(Math.floor(size / 60))}:${two(size % 60)}`;
  return field.kind === 'time' ? time + zone : `${day}T${time}${zone}`;
}

function offsetMinutes(at: Date, timeZone = 'UTC'): number {
  try {
    const name = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).format(at);
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(name) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  } catch {
    // The zone's name comes from a browser, and may be one that this machine does not know.
    return 0;
  }
}

function hasHour(moment: ParsedComponents): boolean {
  return moment.isCertain('hour') || moment.tags().has('casualReference/noon');
}

function hasDay(moment: ParsedComponents): boolean {
  return moment.isCertain('day') || moment.isCertain('weekday');
}

function two(value: number | null): string {
  return String(value ?? 0).padStart(2, '0');
}
