import { z } from 'zod';
import { FoyerError } from '../../shared/errors.js';
import type { Responses } from '../../shared/events.js';
import { CHAT_STAYS_BEHIND, type Welcome } from '../../shared/page-tools.js';
import type { PassShown, Request } from '../../shared/requests.js';
import type { Caller } from '../../shared/user.js';
import type { Inbox } from '../assistant/turns/inbox.js';
import { pageBeingOpened } from '../assistant/turns/page-calls.js';
import { assertOwner, type Conversations } from '../conversations/conversations.js';
import { listConversations } from '../conversations/reading.js';
import type { Identity } from '../platform/identity/identity.js';
import type { Keyring } from '../platform/identity/keyring.js';
import type { RateLimits, Sender, Whereabouts } from '../tenants/limits/rate-limits.js';

const passSchema = z.object({
  userId: z.string(),
  signedIn: z.boolean(),
  conversationId: z.string(),
  cardId: z.string(),
  tab: z.string(),
  from: z.string(),
  to: z.string(),
  network: z.string(),
});
type Pass = z.infer<typeof passSchema>;

export interface PassServices {
  keyring: Keyring;
  conversations: Conversations;
  inbox: Pick<Inbox, 'pageCalls'>;
  identity: Pick<Identity, 'admit' | 'visitorToken'>;
  limits: Pick<RateLimits, 'admitRequest'>;
}

const contextOf = (tenant: string): string => `page-pass ${tenant}`;
const networkOf = ({ address, claim }: Whereabouts): string => `${address} ${claim}`;

/**
 * Takes a chat along when `open_page` leads to another origin, whose storage the browser keeps apart. A pass stands for
 * the one card that waits for that page, so it is good once, and for no longer than the card.
 */
export class PagePasses {
  readonly #services: PassServices;

  constructor(services: PassServices) {
    this.#services = services;
  }

  /** For the page load that has taken the call. `from` is its origin. */
  async issue(
    caller: Sender,
    { conversationId, load }: Request<'page:pass'>,
    from: string | undefined,
  ): Promise<Responses['page:pass']> {
    const { conversations, keyring } = this.#services;
    const conversation = await conversations.read(conversationId);
    assertOwner(conversation, caller);
    const card = pageBeingOpened(conversation, load);
    if (!card || !from) return {};
    const to = new URL(String(card.arguments.url)).origin;
    // Anyone on the way could read what a page without TLS is given.
    if (from.startsWith('https:') && !to.startsWith('https:')) return {};
    const { id: userId, signedIn } = caller.user;
    const network = networkOf(caller);
    const pass: Pass = { userId, signedIn, conversationId, cardId: card.id, tab: card.tab, from, to, network };
    return { pass: keyring.seal(JSON.stringify(pass), contextOf(caller.tenant)) };
  }

  /** Hands the call to the new page, or else answers it with word that the chat has stayed behind. */
  async redeem(
    shown: PassShown,
    at: { tenant: string; origin?: string; limits: Parameters<RateLimits['admitRequest']>[1] } & Whereabouts,
  ): Promise<Welcome> {
    const { inbox, identity, limits } = this.#services;
    const { tenant } = at;
    const pass = this.#open(tenant, shown.pass);
    const { userId, signedIn, conversationId, cardId, tab } = pass;
    const caller: Caller = { tenant, user: { id: userId, signedIn, attributes: {} } };
    limits.admitRequest({ ...caller, address: at.address, claim: at.claim }, at.limits);
    // Anyone can have a pass made for a chat of their own, and try to bring it to someone else's browser.
    const isSameTrip = at.origin === pass.to && shown.from === pass.from && networkOf(at) === pass.network;
    if (!isSameTrip || !(await this.#hasRoom(tenant, pass, shown))) {
      const outcome = { status: 'done', json: JSON.stringify(CHAT_STAYS_BEHIND) } as const;
      await inbox.pageCalls.answer(caller, { conversationId, cardId, outcome, page: { tab, tools: [] } });
      return {};
    }
    if (!(await inbox.pageCalls.move(caller, { conversationId, cardId, tab }, shown.tab))) return {};
    return { conversationId, token: shown.user ? undefined : await identity.visitorToken(tenant, userId) };
  }

  /** Only the site signs a user in. A visitor goes on where that displaces nobody who has anything to lose. */
  async #hasRoom(tenant: string, pass: Pass, { user, anonymousToken, hasUnsent }: PassShown): Promise<boolean> {
    if (user || pass.signedIn) return user === pass.userId;
    const { identity, conversations } = this.#services;
    const { user: resident } = await identity.admit({ tenant, anonymousToken });
    if (resident.id === pass.userId) return true;
    return (
      !hasUnsent && (await listConversations(conversations, { tenant, user: resident })).conversations.length === 0
    );
  }

  #open(tenant: string, sealed: string): Pass {
    try {
      return passSchema.parse(JSON.parse(this.#services.keyring.open(sealed, contextOf(tenant))));
    } catch {
      throw new FoyerError('invalid_token', 'This pass is not valid.');
    }
  }
}
