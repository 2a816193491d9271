import { CustomerMail } from '../management/notices/customer-mail.js';
import { MailLinks } from '../management/notices/links.js';
import { StaffNotices } from '../management/notices/staff-notices.js';
import { mailRoutes } from '../transport/mail-routes.js';
import type { Foundations } from './foundations.js';
import { consoleUrlOf } from './serve-staff.js';
import type { Stores } from './stores.js';

/** Mail to staff about what waits, and to customers about what they missed. Without an SMTP server, no event is looked at. */
export function assembleNotices(foundations: Foundations, stores: Stores): StaffNotices {
  const { options, collections, keyring, events, log } = foundations;
  const { router, mounts, viewers } = foundations.transport;
  const { isOn } = stores.mailer;
  const links = new MailLinks(keyring, () => mounts.url);
  const parts = { ...stores, collections, links, log };
  const hasConsole = Boolean(options.adminKey);
  const staff = new StaffNotices({ ...parts, consoleUrl: () => consoleUrlOf(foundations) }, isOn && hasConsole);
  const customers = isOn ? new CustomerMail({ ...parts, isFollowed: (id) => viewers.isFollowed(id) }) : undefined;
  if (customers) {
    events.addSink((kept) => staff.keep(kept));
    events.addSink((kept) => customers.keep(kept));
  }
  mailRoutes(router, { ...parts, customers });
  return staff;
}
