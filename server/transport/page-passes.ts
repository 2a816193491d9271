import { z } from 'zod';
import type { TenantConfig } from '../../shared/config/config.js';
import { FoyerError } from '../../shared/errors.js';
import type { Responses } from '../../shared/events.js';
import { CHAT_STAYS_BEHIND, type Welcome } from '../../shared/page-tools.js';
import type { PassShown, Request } from '../../shared/requests.js';
import type { Caller, User } from '../../shared/user.js';
import type { Inbox } from '../assistant/turns/inbox.js';
import { pageBeingOpened } from '../assistant/turns/page-calls.js';
import { assertOwner, type Conversations } from '../conversations/conversations.js';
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
  identity: Pick<Identity, 'admit' | 'join'>;
  limits: Pick<RateLimits, 'admitRequest'>;
}

/** The request of a page that shows a pass. */
interface Arrival extends Whereabouts {
  tenant: string;
  origin?: string;
  config: Pick<TenantConfig, 'limits'>;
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

  /** The address that the relay may go on to, for a form that `origin` has posted. */
  onward(tenant: string, sealed: string, origin: string, url: string): string {
    const { from, to } = this.#open(tenant, sealed);
    if (origin === from && URL.canParse(url) && url.startsWith(`${to}/`)) return url;
    throw new FoyerError('forbidden', 'This pass was given to another page, or for another address.');
  }

  /** Hands the call to the new page, or else answers it with word that the chat has stayed behind. */
  async redeem(shown: PassShown, at: Arrival): Promise<Welcome> {
    const { inbox, identity, limits } = this.#services;
    const { tenant } = at;
    const pass = this.#open(tenant, shown.pass);
    const { userId, signedIn, conversationId, cardId, tab } = pass;
    const caller: Caller = { tenant, user: { id: userId, signedIn, attributes: {} } };
    limits.admitRequest({ ...caller, address: at.address, claim: at.claim }, at.config.limits);
    const here = await this.#whoIsHere(tenant, shown);
    const isOwner = here?.id === userId;
    // Only the site signs a user in, so a pass by itself takes along nobody but a visitor.
    const mayJoin = !signedIn && networkOf(at) === pass.network && shown.relayed !== false;
    if (!here || at.origin !== pass.to || !(isOwner || mayJoin)) {
      const outcome = { status: 'done', json: JSON.stringify(CHAT_STAYS_BEHIND) } as const;
      await inbox.pageCalls.answer(caller, { conversationId, cardId, outcome, page: { tab, tools: [] } });
      return {};
    }
    // Anyone can have a pass made for a chat of their own, and try to bring it to someone else's browser.
    if (!isOwner && !shown.relayed) return { mustCheck: true };
    if (!(await inbox.pageCalls.move(caller, { conversationId, cardId, tab }, shown.tab))) return {};
    if (!isOwner) await identity.join(tenant, caller.user, here);
    return { conversationId };
  }

  /** Nobody, if the site's token is not good. */
  async #whoIsHere(tenant: string, { token, anonymousToken }: PassShown): Promise<User | undefined> {
    try {
      return (await this.#services.identity.admit(token ? { tenant, token } : { tenant, anonymousToken })).user;
    } catch (error) {
      if (error instanceof FoyerError && /token/.test(error.code)) return undefined;
      throw error;
    }
  }

  #open(tenant: string, sealed: string): Pass {
    try {
      return passSchema.parse(JSON.parse(this.#services.keyring.open(sealed, contextOf(tenant))));
    } catch {
      throw new FoyerError('invalid_token', 'This pass is not valid.');
    }
  }
}
