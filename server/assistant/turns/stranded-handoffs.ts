import { textOf } from '../../../shared/messages.js';
import { ANONYMOUS_PREFIX } from '../../../shared/user.js';
import type { Conversation } from '../../conversations/conversation.js';
import { type Conversations, newId } from '../../conversations/conversations.js';
import { pageBefore } from '../../conversations/reading.js';
import { userOf } from '../../conversations/search.js';
import { forEvery } from '../../platform/database/every.js';
import type { Tenants } from '../../tenants/tenants.js';
import { holdTurns, isWithPerson, MAX_HELD_TURNS } from './handoffs.js';

/**
 * Format 1 gave no turn to a message that waited for a person, and set no clock for their reply. This gives such
 * messages both. It must run before the first sweep, which would end their hand-off with nothing to answer.
 */
export async function holdStranded(conversations: Conversations, tenants: Pick<Tenants, 'settings'>): Promise<void> {
  const hold = async (conversation: Conversation): Promise<void> => {
    if (conversation.handoffs || !isWithPerson(conversation)) return;
    const { tenant, userId: id, nextPosition } = conversation;
    const { config, version } = await tenants.settings(tenant);
    const { messages } = await pageBefore(conversations.archive, conversation, nextPosition, MAX_HELD_TURNS);
    const user = await userOf(conversations.archive, conversation);
    for (const message of messages.slice(messages.findLastIndex(({ role }) => role !== 'user') + 1)) {
      const files = message.parts.flatMap((part) => (part.type === 'file' ? part.id : []));
      conversation.turns.push({
        id: newId(),
        position: message.position + 1,
        status: 'queued',
        user: user?.id === id ? user : { id, signedIn: !id.startsWith(ANONYMOUS_PREFIX), attributes: {} },
        createdAt: message.createdAt,
        tenantVersion: version,
        input: { text: textOf(message), files },
        steps: [],
        calls: [],
        agents: [],
        takeovers: 0,
        retries: 0,
      });
    }
    holdTurns(conversation, config.handoff.timeout_seconds);
  };

  // The tenant is named only so that the index of hand-offs serves.
  const stranded = conversations.collection.find(
    { tenant: { $gt: '' }, handoff: { $exists: true, $in: ['requested', 'active'] }, state: { $not: /"handoffs":\{/ } },
    { projection: { _id: 1 } },
  );
  await forEvery(
    stranded,
    ({ _id }) => _id,
    ({ _id }) => conversations.update(_id, hold),
  );
}
