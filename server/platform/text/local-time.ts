import { LRUCache } from 'lru-cache';

export interface LocalTime {
  /** `Wednesday 2026-12-30`. */
  day: string;
  /** `11:53`. */
  time: string;
  /** `Pacific/Auckland, GMT+13:00`. */
  zone: string;
}

/** A format is slow to make and quick to use. */
const formats = new LRUCache<string, Intl.DateTimeFormat>({
  max: 500,
  memoMethod: (timeZone) =>
    new Intl.DateTimeFormat('en', {
      timeZone,
      weekday: 'long',
      year: 'numeric',
      month: '2-digit',
      day: '2-digit',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
      timeZoneName: 'longOffset',
    }),
});

/** A zone's name comes from a browser, so it may be missing, or be any text at all. */
export function isTimeZone(name: string | undefined): name is string {
  try {
    return Boolean(name && formats.memo(name));
  } catch {
    return false;
  }
}

/** The clock at the ISO 8601 moment `at`: in `timeZone` if that is one, and otherwise in UTC. */
export function localTime(at: string, timeZone?: string): LocalTime {
  const name = isTimeZone(timeZone) ? timeZone : 'UTC';
  const parts = formats.memo(name).formatToParts(new Date(at));
  const { weekday, year, month, day, hour, minute, timeZoneName } = Object.fromEntries(
    parts.map(({ type, value }) => [type, value]),
  );
  return {
    day: `${weekday} ${year}-${month}-${day}`,
    time: `${hour}:${minute}`,
    zone: name === 'UTC' ? name : `${name}, ${timeZoneName}`,
  };
}
