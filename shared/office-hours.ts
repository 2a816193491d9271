// When the team is at its desks. The server and the console both read hours with this.

export const DAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'] as const;

export type OfficeHours = {
  time_zone: string;
  /** For each of Monday to Friday that has no entry of its own. */
  weekdays?: string;
  holidays?: string[];
} & { [Day in (typeof DAYS)[number]]?: string };

/** The team is away. `backAt` is ISO 8601, and absent if they open on no day of the coming year. */
export interface Absence {
  backAt?: string;
}

/** Minutes from the start of its day. One that runs over midnight ends after 1,440. */
type Span = [from: number, to: number];

const MINUTE_MS = 60_000;
const DAY_MINUTES = 24 * 60;
const DAY_MS = DAY_MINUTES * MINUTE_MS;
const DAYS_AHEAD = 366;
const TIME = String.raw`(\d\d?)(?:[:.]([0-5]\d))?\s*(am|pm)?`;
const SPAN = new RegExp(String.raw`^${TIME}\s*(?:[-–—]|to)\s*${TIME}$`);
const DATE = String.raw`((?:\d{4}-)?\d\d-\d\d)`;
const HOLIDAY = new RegExp(String.raw`^${DATE}(?:\s*(?:\.\.|to)\s*${DATE})?$`);

/** Reads `09:00-12:00, 13:00-17:00` or `closed`. Throws an error that says how to write it. */
export function readSpans(text: string): Span[] {
  const written = text.trim().toLowerCase();
  return written === 'closed' ? [] : written.split(/\s*[,;]\s*/).map(readSpan);
}

function readSpan(text: string): Span {
  const [, fromHour = '', fromMinute, fromHalf, toHour = '', toMinute, toHalf] = SPAN.exec(text) ?? [];
  const from = minutesOf(fromHour, fromMinute, fromHalf);
  const to = minutesOf(toHour, toMinute, toHalf);
  if (!(from < DAY_MINUTES && to <= DAY_MINUTES))
    throw new Error('must be times such as "09:00-17:00" or "09:00-12:00, 13:00-17:00", or else "closed"');
  // "9-5" is an office's day to its writer, and twenty hours on a 24-hour clock.
  const mayBeAfternoon = to < from && from < 13 * 60 && !toHalf && !toHour.startsWith('0');
  if (mayBeAfternoon || Boolean(fromHalf) !== Boolean(toHalf))
    throw new Error(`has "${text}", which could mean morning or evening. Write it like "09:00-17:00" or "9am-5pm"`);
  if (from === to) throw new Error(`has "${text}", which ends as it begins. For the whole day, write "00:00-24:00"`);
  return [from, to < from ? to + DAY_MINUTES : to];
}

function minutesOf(hour: string, minute = '0', half = ''): number {
  const hours = Number.parseInt(hour, 10);
  if (!half) return hours * 60 + Number(minute);
  return hours > 12 ? Number.NaN : ((hours % 12) + (half === 'pm' ? 12 : 0)) * 60 + Number(minute);
}

/** Reads `2027-03-26`, `12-25` for every year, or a range of either. Gives the test of a date. */
export function readHoliday(text: string): (date: string) => boolean {
  const [, first = '', last = first] = HOLIDAY.exec(text.trim()) ?? [];
  if (!isDate(first) || !isDate(last) || first.length !== last.length)
    throw new Error(
      `has "${text}", which is not a date such as "2027-03-26", a month and day such as "12-25", or a range such as "12-24 to 01-02"`,
    );
  if (first.length > 5 && last < first) throw new Error(`has "${text}", which ends before it begins`);
  return (date) => {
    const day = date.slice(-first.length);
    return first <= last ? first <= day && day <= last : first <= day || day <= last;
  };
}

function isDate(text: string): boolean {
  // A leap year, so that 02-29 is a day.
  const date = text.length === 5 ? `2000-${text}` : text;
  return new Date(date).toJSON()?.slice(0, 10) === date;
}

/** Undefined while the team is in, which with no hours is always. A span belongs to the day on which it begins. */
export function absenceAt(hours: OfficeHours | undefined, now: number): Absence | undefined {
  if (!hours) return undefined;
  const offsetAt = offsetsIn(hours.time_zone);
  const holidays = (hours.holidays ?? []).map(readHoliday);
  const week = DAYS.map((day, index) => readSpans(hours[day] ?? (index < 5 ? hours.weekdays : undefined) ?? 'closed'));
  const today = Math.floor((now + offsetAt(now)) / DAY_MS);
  for (let day = today - 1; day <= today + DAYS_AHEAD; day++) {
    const date = new Date(day * DAY_MS);
    if (holidays.some((covers) => covers(date.toISOString().slice(0, 10)))) continue;
    const momentOf = (minutes: number): number => firstMoment(day * DAY_MS + minutes * MINUTE_MS, offsetAt);
    const openings = (week[(date.getUTCDay() + 6) % 7] ?? []).flatMap(([from, to]) =>
      momentOf(to) > Math.max(now, momentOf(from)) ? momentOf(from) : [],
    );
    if (openings.length === 0) continue;
    const opening = Math.min(...openings);
    return opening <= now ? undefined : { backAt: new Date(opening).toISOString() };
  }
  return {};
}

/** How far a zone's clocks are ahead of UTC at a moment, in milliseconds. */
function offsetsIn(timeZone: string): (moment: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (moment) => {
    const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(moment)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  };
}

/** When the clocks first show `wall` or later. Daylight saving skips some times, and shows others twice. */
function firstMoment(wall: number, offsetAt: (moment: number) => number): number {
  let moment = wall - Math.max(offsetAt(wall - DAY_MS), offsetAt(wall + DAY_MS));
  while (moment + offsetAt(moment) < wall) moment += MINUTE_MS;
  return moment;
}
