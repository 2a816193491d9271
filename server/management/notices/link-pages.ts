import { FoyerError } from '../../../shared/errors.js';
import type { Tenants } from '../../tenants/tenants.js';
import type { CustomerMail } from './customer-mail.js';
import type { MailLinks } from './links.js';
import { type Phrasebook, phrasebook } from './phrases.js';
import { siteName } from './site.js';
import type { Stops } from './stops.js';

export interface LinkServices {
  links: MailLinks;
  stops: Stops;
  tenants: Pick<Tenants, 'current'>;
  /** Absent once the SMTP server has been taken away. A stop still counts. */
  customers: Pick<CustomerMail, 'confirm'> | undefined;
}

export interface LinkPage {
  isValid: boolean;
  language: Phrasebook['language'];
  site: string;
  text: string;
  /** Posts to the same link. */
  button?: { label: string; undoes?: boolean };
}

/** Mail filters open every link, so `look` changes nothing. Only a press of the page's button does. */
export async function followLink(
  services: LinkServices,
  token: string,
  act: 'look' | 'do' | 'undo',
): Promise<LinkPage> {
  const { links, stops, tenants, customers } = services;
  const ticket = links.read(token);
  const tenant = ticket && (await tenants.current(ticket.recipient.tenant).catch(unlessDeleted));
  const site = tenant ? (ticket.recipient.list === 'staff' ? tenant.id : siteName(tenant.config)) : '';
  const { say, language } = phrasebook([ticket?.language], site);
  const page = (text: string, button?: LinkPage['button']): LinkPage => ({
    isValid: true,
    language,
    site,
    text,
    button,
  });
  const invalid = { ...page(say('invalid')), isValid: false };
  if (!ticket || !tenant) return invalid;

  if (ticket.action === 'confirm') {
    if (ticket.until < Date.now()) return invalid;
    if (act === 'look') return page(say('confirmText'), { label: say('confirm') });
    if (!(await customers?.confirm(ticket.conversationId, ticket.recipient))) return invalid;
    return page(say('confirmed'));
  }
  if (act === 'look') return page(say('stopQuestion'), { label: say('stop') });
  if (act === 'undo') {
    await stops.remove(ticket.recipient);
    return page(say('resumed'));
  }
  await stops.add(ticket.recipient);
  return page(say('stopped'), { label: say('resume'), undoes: true });
}

function unlessDeleted(error: unknown): undefined {
  if (!(error instanceof FoyerError && error.code === 'unknown_tenant')) throw error;
}
