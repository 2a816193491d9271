import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import type { FoyerEvent } from '../../../shared/admin/events.js';
import { ANONYMOUS_PREFIX } from '../../../shared/user.js';
import type { Conversation } from '../../conversations/conversation.js';
import { type Conversations, unlessGone } from '../../conversations/conversations.js';
import { userOf } from '../../conversations/search.js';
import type { Deliveries } from '../../platform/deliveries/deliveries.js';
import type { Letter } from '../../platform/mail/letter.js';
import type { Mailer } from '../../platform/mail/mailer.js';
import { isAddress } from '../../platform/mail/options.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import type { Counters } from '../../tenants/limits/counters.js';
import type { Tenants } from '../../tenants/tenants.js';
import { mayAskToConfirm } from './confirmation-limits.js';
import { confirmationLetter, newsLetter } from './customer-letters.js';
import type { MailLinks } from './links.js';
import { MAX_NEWS, type News, newsOf } from './news.js';
import { type Phrasebook, phrasebook } from './phrases.js';
import { Reminders } from './reminders.js';
import { lastContext, siteName, wayBack } from './site.js';
import { type Recipient, recipientOf, type Stops } from './stops.js';

/** Time for an open chat to say that the reply was seen, and for a page to load. */
const TIME_TO_SEE_MS = 5000;
/** A chat that is connected and has not shown the reply is in the background, or never says what it shows. */
const PATIENCE_MS = 10 * 60_000;
const LOOK_AGAIN_MS = 30_000;
/** The least time between two mails about one conversation. */
const GAP_MS = 2 * 60_000;
const CONFIRM_LIFE_MS = 7 * 24 * 60 * 60_000;

interface CustomerMailOptions {
  conversations: Conversations;
  tenants: Pick<Tenants, 'current'>;
  deliveries: Deliveries;
  mailer: Mailer;
  counters: Counters;
  stops: Stops;
  links: MailLinks;
  /** A socket of this process follows the conversation. */
  isFollowed(conversationId: string): boolean;
  log: Logger;
}

/** Whom a conversation's mail goes to, and how it is worded. */
interface Reader {
  conversation: Conversation;
  to: string;
  recipient: Recipient;
  /** The site signed the address, or its owner confirmed it. */
  isProven: boolean;
  phrases: Phrasebook;
  senderName?: string;
  backUrl?: string;
}

/** Mails what staff said or decided to a customer who has not seen it. A typed address is first asked to confirm. */
export class CustomerMail {
  readonly #options: CustomerMailOptions;
  readonly #news: Reminders;
  readonly #addresses: Reminders;

  constructor(options: CustomerMailOptions) {
    this.#options = options;
    this.#news = new Reminders(options, 'news', ({ conversationId, at }) => this.#lookForNews(conversationId, at));
    this.#addresses = new Reminders(options, 'address', ({ conversationId }) => this.#lookAtAddress(conversationId));
  }

  /** A sink of events. */
  async keep(events: FoyerEvent[]): Promise<void> {
    for (const event of events) {
      if (event.type === 'handoff' && event.email)
        await this.#addresses.add({ ...event, id: fingerprint([event.conversationId, event.email]) }, 0);
      else if (event.type === 'message' && event.message.role === 'operator')
        await this.#news.add(event, TIME_TO_SEE_MS);
      else if (event.type === 'approval' && event.status !== 'pending') await this.#news.add(event, TIME_TO_SEE_MS);
    }
  }

  /** False if the conversation has gone or has another address by now, or if its mail has been stopped. */
  async confirm(conversationId: string, { tenant, hash }: Recipient): Promise<boolean> {
    const reader = await this.#readerOf(conversationId).catch(unlessGone);
    if (reader?.recipient.tenant !== tenant || reader.recipient.hash !== hash) return false;
    const { userId } = await this.#remember(conversationId, { confirmed: hash });
    // They have asked for it, so it waits for no open chat.
    const at = new Date(Date.now() - PATIENCE_MS).toISOString();
    await this.#news.add({ id: randomUUID(), tenant, userId, conversationId, at }, 0);
    return true;
  }

  async #lookAtAddress(conversationId: string): Promise<undefined> {
    const reader = await this.#readerOf(conversationId);
    if (reader && !reader.isProven) await this.#askToConfirm(reader, false);
  }

  async #lookForNews(conversationId: string, at: Date): Promise<Date | undefined> {
    const { conversations, isFollowed } = this.#options;
    const reader = await this.#readerOf(conversationId);
    const news = reader ? await newsOf(conversations.archive, reader.conversation) : [];
    if (!reader || news.length === 0) return undefined;
    const now = Date.now();
    if (isFollowed(conversationId) && now < at.getTime() + PATIENCE_MS) return new Date(now + LOOK_AGAIN_MS);
    const next = (reader.conversation.mail?.toldAt ?? 0) + GAP_MS;
    if (next > now) return new Date(next);
    await (reader.isProven ? this.#tell(reader, news) : this.#askToConfirm(reader, true));
    return undefined;
  }

  async #tell(reader: Reader, news: News[]): Promise<void> {
    const { conversation, phrases, backUrl: url } = reader;
    const ids = news.map(({ id }) => id);
    const isVisitor = conversation.userId.startsWith(ANONYMOUS_PREFIX);
    await this.#send(reader, newsLetter(phrases, news, { url, isVisitor }), `news/${ids.at(-1)}`);
    await this.#options.conversations.update(conversation.id, (draft) => {
      const told = [...new Set([...(draft.mail?.told ?? []), ...ids])].slice(-2 * MAX_NEWS);
      draft.mail = { ...draft.mail, told, toldAt: Date.now() };
    });
  }

  /** At most twice for one address and conversation: when it is left, and when staff have answered. */
  async #askToConfirm(reader: Reader, hasNews: boolean): Promise<void> {
    const { conversation, recipient, phrases } = reader;
    const { id: conversationId, tenant, mail } = conversation;
    if (hasNews && mail?.reminded === recipient.hash) return;
    if (!(await mayAskToConfirm(this.#options.counters, { tenant, conversationId, address: reader.to, hasNews })))
      return;
    const ticket = { recipient, language: phrases.language.tag, conversationId, until: Date.now() + CONFIRM_LIFE_MS };
    const url = this.#options.links.make({ action: 'confirm', ...ticket });
    await this.#send(reader, confirmationLetter(phrases, url, hasNews), `confirm/${hasNews}`);
    if (hasNews) await this.#remember(conversationId, { reminded: recipient.hash });
  }

  #remember(conversationId: string, learnt: Conversation['mail']): Promise<Conversation> {
    return this.#options.conversations.update(conversationId, (draft) => {
      draft.mail = { ...draft.mail, ...learnt };
    });
  }

  async #send(
    { conversation, to, recipient, phrases, senderName }: Reader,
    letter: Letter,
    key: string,
  ): Promise<void> {
    const { mailer, links, conversations, deliveries } = this.#options;
    const { id: conversationId, tenant, userId } = conversation;
    const url = links.make({ action: 'stop', recipient, language: phrases.language.tag });
    const heading = { to, tenant, userId, conversationId, key: `${conversationId}/${recipient.hash}/${key}` };
    await mailer.send({ ...letter, ...heading, senderName, stop: { label: phrases.say('stop'), url } });
    // An erasure that ran meanwhile has missed it.
    if (!(await conversations.exists(conversationId))) await deliveries.eraseConversation(tenant, conversationId);
  }

  /** Nobody, if there is no address or its owner has asked for no more mail. */
  async #readerOf(conversationId: string): Promise<Reader | undefined> {
    const { conversations, tenants, stops } = this.#options;
    const conversation = await conversations.read(conversationId);
    const user = await userOf(conversations.archive, conversation);
    const signed = user?.signedIn && user.id === conversation.userId ? user.email?.trim() : undefined;
    // Format 1 kept a typed address only on the hand-off.
    const to = conversation.email ?? conversation.handoff?.email ?? signed;
    if (!to || !isAddress(to)) return undefined;
    const recipient = recipientOf(conversation.tenant, 'customers', to);
    if (await stops.has(recipient)) return undefined;
    const { config, grants } = await tenants.current(conversation.tenant);
    // A confined tenant could sign any address, and the mail server is not its own.
    const isVouched = !grants && to.toLowerCase() === signed?.toLowerCase();
    const context = await lastContext(conversations.archive, conversation);
    return {
      conversation,
      to,
      recipient,
      isProven: isVouched || conversation.mail?.confirmed === recipient.hash,
      phrases: phrasebook([context?.locale, config.widget.locale], siteName(config)),
      senderName: config.widget.name,
      backUrl: wayBack(config, context),
    };
  }
}
