import fc from 'fast-check';
import { expect, test } from 'vitest';
import { handoffSchema } from '../../../shared/config/handoff.js';
import { absenceAt, DAYS } from '../../../shared/office-hours.js';

const BERLIN = { time_zone: 'Europe/Berlin', weekdays: '09:00-12:00, 13:00-17:00' };
const NIGHTS = { time_zone: 'America/New_York', saturday: '22:00-06:00' };
const sunday = (span) => ({ time_zone: 'America/New_York', sunday: span });

test.each([
  ['opening time is in', BERLIN, '2027-01-04T08:00Z', 'open'],
  ['closing time is out', BERLIN, '2027-01-04T11:00Z', '2027-01-04T12:00'],
  ['a weekend on which clocks go forward', BERLIN, '2027-03-26T16:00Z', '2027-03-29T07:00'],
  [
    'a day of its own',
    { ...BERLIN, monday: 'Closed', tuesday: '8.30am – 1pm' },
    '2027-01-04T08:00Z',
    '2027-01-05T07:30',
  ],
  ['a holiday', { ...BERLIN, holidays: ['2027-01-04'] }, '2027-01-04T08:00Z', '2027-01-05T08:00'],
  ['holidays over the new year', { ...BERLIN, holidays: ['12-24 to 01-03'] }, '2029-12-27T09:00Z', '2030-01-04T08:00'],
  ['the morning after a span began', NIGHTS, '2027-01-10T10:59Z', 'open'],
  ['a night with an hour more', NIGHTS, '2027-11-07T10:59Z', 'open'],
  ['a night with an hour less', NIGHTS, '2027-03-14T10:00Z', '2027-03-21T02:00'],
  ['a night that began before a holiday', { ...NIGHTS, holidays: ['01-10'] }, '2027-01-10T08:00Z', 'open'],
  ['an opening time that is skipped', sunday('02:30-05:00'), '2027-03-14T05:00Z', '2027-03-14T07:00'],
  ['a span that is skipped whole', sunday('02:10-02:50'), '2027-03-14T05:00Z', '2027-03-21T06:10'],
  ['an opening time that comes twice', sunday('01:30-05:00'), '2027-11-07T04:00Z', '2027-11-07T05:30'],
  ['a zone of 45 minutes', { ...BERLIN, time_zone: 'Asia/Kathmandu' }, '2027-01-03T20:00Z', '2027-01-04T03:15'],
  ['no day left', { ...BERLIN, holidays: ['01-01 to 12-31'] }, '2027-01-04T08:00Z', undefined],
])('office hours: %s', (_name, written, now, expected) => {
  const absence = absenceAt(handoffSchema.parse({ hours: written }).hours, Date.parse(now));
  expect(absence ? absence.backAt?.slice(0, 16) : 'open').toBe(expected);
});

test('the team is in exactly when their own clock says so, and is in at the time that a customer is told', () => {
  const zones = fc.constantFrom(...Intl.supportedValuesOf('timeZone').filter((name) => name.includes('/')));
  const moments = fc.integer({ min: Date.parse('2027-01-01') / 60_000, max: Date.parse('2029-01-01') / 60_000 });
  const holds = fc.property(zones, fc.constantFrom(...DAYS), moments, (timeZone, day, minute) => {
    const hours = { time_zone: timeZone, [day]: '05:15-21:00' };
    const clock = new Intl.DateTimeFormat('en-GB', { timeZone, weekday: 'long', hour: '2-digit', minute: '2-digit' });
    const shown = (moment) => clock.format(new Date(moment)).toLowerCase().replace(',', '');
    const now = minute * 60_000;
    const absence = absenceAt(hours, now);
    expect(!absence).toBe(shown(now) >= `${day} 05:15` && shown(now) < `${day} 21:00`);
    if (absence) expect(shown(absence.backAt)).toBe(`${day} 05:15`);
  });
  fc.assert(holds, { seed: 7, numRuns: 150 });
});

test.each([
  [{ monday: '9-5' }, 'morning or evening'],
  [{ monday: '9:00-5:30' }, 'morning or evening'],
  [{ monday: '1-5pm' }, 'morning or evening'],
  [{ monday: '09:00-25:00' }, 'must be times such as'],
  [{ monday: '09:00' }, 'must be times such as'],
  [{ monday: '00:00-00:00' }, '00:00-24:00'],
  [{ time_zone: 'EST' }, 'America/New_York'],
  [{ time_zone: 'Europe/Berlim' }, 'name of a time zone'],
  [{ holidays: ['2027-02-29'] }, 'is not a date'],
  [{ holidays: ['25/12/2027'] }, 'is not a date'],
  [{ holidays: ['2027-01-02 to 2026-12-24'] }, 'ends before it begins'],
  [{ weekdays: undefined }, 'names no day'],
])('hours of %j are refused with the cause', (change, cause) => {
  const { error } = handoffSchema.safeParse({ hours: { ...BERLIN, ...change } });
  expect(error.issues).toMatchObject([{ message: expect.stringContaining(cause) }]);
});
