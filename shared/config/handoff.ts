import { z } from 'zod';
import { messageOf } from '../errors.js';
import { readHoliday, readSpans } from '../office-hours.js';

/** Text that `read` accepts. What it throws is the message. */
function readable(read: (text: string) => unknown): z.ZodString {
  return z
    .string()
    .max(200)
    .superRefine((text, context) => {
      try {
        read(text);
      } catch (error) {
        context.addIssue({ code: 'custom', message: messageOf(error) });
      }
    });
}

function readZone(timeZone: string): void {
  try {
    // An abbreviation such as EST or BST is accepted too, as a zone that its writer did not mean.
    if (timeZone.includes('/') || timeZone === 'UTC') return void new Intl.DateTimeFormat('en', { timeZone });
  } catch {}
  throw new Error('must be "UTC", or the name of a time zone such as "Europe/Berlin" or "America/New_York"');
}

const day = readable(readSpans).optional();

const hours = z
  .strictObject({
    time_zone: readable(readZone),
    weekdays: day,
    monday: day,
    tuesday: day,
    wednesday: day,
    thursday: day,
    friday: day,
    saturday: day,
    sunday: day,
    holidays: z.array(readable(readHoliday)).max(200).optional(),
  })
  .refine(
    ({ time_zone: _zone, holidays: _holidays, ...days }) => Object.values(days).some(Boolean),
    'names no day, so the team would never be in. Add one, such as weekdays: "09:00-17:00"',
  );

export const handoffSchema = z.strictObject({
  enabled: z.boolean().default(false),
  timeout_seconds: z.number().positive().default(300),
  hours: hours.optional(),
});
