import type { UserErasure, UserExport } from '../../shared/admin/user-data.js';
import { FoyerError } from '../../shared/errors.js';
import { cancelApprovals } from '../assistant/turns/approvals.js';
import type { Turns } from '../assistant/turns/turns.js';
import { hasApprovals } from '../conversations/approval-queue.js';
import { type Conversations, unlessGone } from '../conversations/conversations.js';
import { conversationIds, wholeConversation } from '../conversations/reading.js';
import { usersWithEmail } from '../conversations/search.js';
import { withoutSecrets } from '../conversations/secrets.js';
import { forEvery } from '../platform/database/every.js';
import type { DataStore } from './data-store.js';

type Belongings = Omit<UserExport, 'userId' | 'conversations'> & { conversations: string[] };

interface TenantDataOptions {
  conversations: Conversations;
  turns: Pick<Turns, 'change'>;
  stores: Record<string, DataStore>;
  /** Tells open chats that what they show is gone. */
  announce(notice: { type: 'deleted'; conversationId: string } | { type: 'dismissed'; tenant: string }): void;
}

/** Does one thing to a tenant's or a user's data in every store that holds any. */
export class TenantData {
  readonly #options: TenantDataOptions;

  constructor(options: TenantDataOptions) {
    this.#options = options;
  }

  async exportUser(tenant: string, userId: string): Promise<UserExport> {
    const belongings = await this.#belongingsOf(tenant, userId);
    const whole: UserExport['conversations'] = [];
    for (const id of belongings.conversations) whole.push(await wholeConversation(this.#options.conversations, id));
    // It passes through the hands of staff, and a customer has no need to be sent their own password.
    const said = whole.flatMap(({ messages }) => messages);
    return withoutSecrets({ userId, ...belongings, conversations: whole }, said);
  }

  moveUser(tenant: string, visitorId: string, userId: string): Promise<void> {
    return this.#inEach((store) => store.moveUser?.(tenant, visitorId, userId));
  }

  /** The conversation goes after what it owns, so that an erasure which fails midway can be asked for again. */
  async eraseConversation(tenant: string, conversationId: string): Promise<void> {
    const eraseOwned = (): Promise<void> => this.#inEach((store) => store.eraseConversation?.(tenant, conversationId));
    await this.#cancelApprovals(conversationId);
    await eraseOwned();
    await this.#options.conversations.delete(conversationId);
    // Deleting hands over the conversation's last events, and a turn or an upload may have written meanwhile.
    await eraseOwned();
    this.#options.announce({ type: 'deleted', conversationId });
  }

  async eraseUser(tenant: string, userId: string): Promise<UserErasure> {
    const had = await this.#belongingsOf(tenant, userId);
    for await (const id of conversationIds(this.#options.conversations, { tenant, userId }))
      await this.eraseConversation(tenant, id);
    await this.#inEach((store) => store.eraseUser?.(tenant, userId));
    const counts = Object.entries(had).map(([kind, list]) => [kind, list.length]);
    return { userId, found: !isEmpty(had), ...Object.fromEntries(counts) };
  }

  /** A conversation's age is that of its last message. */
  async eraseBefore(tenant: string, cutoff: Date): Promise<void> {
    const { conversations } = this.#options;
    await forEvery(
      conversationIds(conversations, { tenant, updatedAt: { $lt: cutoff } }),
      (id) => `conversation ${id}`,
      async (id) => (await conversations.closeIfIdleSince(id, cutoff)) && this.eraseConversation(tenant, id),
    ).finally(() => this.#inEach((store) => store.eraseBefore?.(tenant, cutoff)));
  }

  /** Its keys and webhooks stop at once, and what its conversations write as they go is removed after them. */
  async eraseTenant(tenant: string): Promise<void> {
    const eraseStored = (): Promise<void> => this.#inEach((store) => store.eraseTenant?.(tenant));
    this.#options.announce({ type: 'dismissed', tenant });
    await eraseStored();
    for await (const id of conversationIds(this.#options.conversations, { tenant }))
      await this.eraseConversation(tenant, id);
    await eraseStored();
  }

  reseal(): Promise<void> {
    return forEvery(
      Object.entries(this.#options.stores),
      ([name]) => name,
      async ([, store]) => store.reseal?.(),
    );
  }

  /** So that whoever was told of an approval hears of its end. */
  async #cancelApprovals(conversationId: string): Promise<void> {
    const { conversations, turns } = this.#options;
    if (await hasApprovals(conversations, conversationId))
      await turns.change(conversationId, cancelApprovals).catch(unlessGone);
  }

  async #inEach(work: (store: DataStore) => Promise<unknown> | undefined): Promise<void> {
    for (const store of Object.values(this.#options.stores)) await work(store);
  }

  /** Requests to export or erase arrive by email. Given that address in place of the id, "nothing" would be a wrong answer. */
  async #belongingsOf(tenant: string, userId: string): Promise<Belongings> {
    const { conversations } = this.#options;
    const held: Belongings = {
      conversations: [],
      installs: [],
      connections: [],
      files: [],
      knowledge: [],
      audit: [],
      actions: [],
      insights: [],
    };
    for await (const id of conversationIds(conversations, { tenant, userId })) held.conversations.push(id);
    await this.#inEach(async (store) => Object.assign(held, await store.exportUser?.(tenant, userId)));
    const owners = isEmpty(held) && userId.includes('@') ? await usersWithEmail(conversations, tenant, userId) : [];
    if (owners.length === 0) return held;
    const named = owners.map((id) => JSON.stringify(id)).join(', ');
    throw new FoyerError('not_found', `There is no user with the id "${userId}". That address was given by ${named}.`);
  }
}

function isEmpty(belongings: Belongings): boolean {
  return Object.values(belongings).every((list) => list.length === 0);
}
