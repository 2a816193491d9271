import { FoyerError } from '../../../shared/errors.js';
import { type Absence, absenceAt } from '../../../shared/office-hours.js';
import type { Request } from '../../../shared/requests.js';
import type { Caller } from '../../../shared/user.js';
import { entitle } from '../../conversations/conversation.js';
import { assertOwner, type Conversations } from '../../conversations/conversations.js';
import { findMessage } from '../../conversations/reading.js';
import type { Summaries } from '../../conversations/summaries.js';
import type { RateLimits, Sender } from '../../tenants/limits/rate-limits.js';
import type { Tenant } from '../../tenants/tenants.js';
import { cancelHandoff, isWithPerson, leaveEmail, leaveMessage, requestHandoff } from './handoffs.js';
import { runningTurn } from './lifecycle.js';
import type { UserChanges } from './user-changes.js';

interface HandoffRequestsOptions {
  changes: UserChanges;
  conversations: Conversations;
  limits: Pick<RateLimits, 'admitMessage'>;
  summaries: Pick<Summaries, 'describe'>;
}

/** The customer's side of a hand-off: asking for a person, giving up, and leaving word. */
export class HandoffRequests {
  readonly #changes: UserChanges;
  readonly #conversations: Conversations;
  readonly #limits: Pick<RateLimits, 'admitMessage'>;
  readonly #summaries: Pick<Summaries, 'describe'>;

  constructor({ changes, conversations, limits, summaries }: HandoffRequestsOptions) {
    this.#changes = changes;
    this.#conversations = conversations;
    this.#limits = limits;
    this.#summaries = summaries;
  }

  /** `byAgent` is given when the running turn asks, which then goes on to tell the customer so. */
  async request(
    caller: Sender,
    tenant: Tenant,
    conversationId: string,
    byAgent?: { summary?: string },
  ): Promise<{ seq: number; absence?: Absence }> {
    const { config } = tenant;
    const before = await this.#conversations.read(conversationId);
    assertOwner(before, caller);
    if (!config.handoff.enabled)
      throw new FoyerError('forbidden', 'This chat has nobody to hand over to. Its owner can set "handoff.enabled".');
    if (isWithPerson(before)) return { seq: before.seq };
    const absence = absenceAt(config.handoff.hours, Date.now());
    const isTold = before.handoff?.closed && before.handoff.backAt === absence?.backAt && !before.handoff.messageLeft;
    if (absence && isTold) return { seq: before.seq, absence };
    if (!byAgent) this.#limits.admitMessage(caller, config.limits);
    const summary = byAgent?.summary || (await this.#summaries.describe(before, config));
    const { seq } = await this.#changes.apply(caller, conversationId, (conversation) => {
      const exceptTurn = byAgent && runningTurn(conversation)?.id;
      if (!byAgent) conversation.user = caller.user;
      requestHandoff(conversation, { timeoutSeconds: config.handoff.timeout_seconds, summary, exceptTurn, absence });
    });
    return { seq, absence };
  }

  cancel(caller: Caller, conversationId: string): Promise<{ seq: number }> {
    return this.#changes.apply(caller, conversationId, cancelHandoff);
  }

  leaveMessage(caller: Sender, tenant: Tenant, left: Request<'handoff:message'>): Promise<{ seq: number }> {
    return this.#changes.applyCounted(caller, tenant, left.conversationId, async (conversation, admit) => {
      if (await findMessage(this.#conversations.archive, conversation, left.id)) return;
      admit();
      leaveMessage(conversation, left);
      entitle(conversation, left.text);
    });
  }

  leaveEmail(caller: Caller, { conversationId, email }: Request<'handoff:email'>): Promise<{ seq: number }> {
    return this.#changes.apply(caller, conversationId, (conversation) => leaveEmail(conversation, email));
  }
}
