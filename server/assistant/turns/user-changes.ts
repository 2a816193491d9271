import type { Caller } from '../../../shared/user.js';
import type { Conversation } from '../../conversations/conversation.js';
import { assertOwner } from '../../conversations/conversations.js';
import type { RateLimits, Sender } from '../../tenants/limits/rate-limits.js';
import type { Tenant } from '../../tenants/tenants.js';
import type { Turns } from './turns.js';

/** The one way in which a user changes a conversation: it must be theirs, and a message counts against their limits. */
export class UserChanges {
  readonly #turns: Pick<Turns, 'change'>;
  readonly #limits: Pick<RateLimits, 'admitMessage' | 'countTurn'>;

  constructor(turns: Pick<Turns, 'change'>, limits: Pick<RateLimits, 'admitMessage' | 'countTurn'>) {
    this.#turns = turns;
    this.#limits = limits;
  }

  async apply(
    caller: Caller,
    conversationId: string,
    change: (conversation: Conversation) => void | Promise<void>,
  ): Promise<{ seq: number }> {
    const { seq } = await this.#turns.change(conversationId, (conversation) => {
      assertOwner(conversation, caller);
      return change(conversation);
    });
    return { seq };
  }

  /**
   * A change that may start a turn, and calls `admit` if it does. It may be run again on a newer copy, and is counted once.
   * Its place is held while it is written, or a burst would all pass before the first of its turns was counted.
   */
  async applyCounted(
    sender: Sender,
    { config }: Tenant,
    conversationId: string,
    change: (conversation: Conversation, admit: () => void) => Promise<void>,
  ): Promise<{ seq: number }> {
    let admitted = false;
    const admit = (): void => {
      if (admitted) return;
      this.#limits.admitMessage(sender, config.limits);
      this.#limits.countTurn(sender.tenant, 1);
      admitted = true;
    };
    try {
      return await this.apply(sender, conversationId, (conversation) => change(conversation, admit));
    } finally {
      if (admitted) this.#limits.countTurn(sender.tenant, -1);
    }
  }
}
