import { buffer } from 'node:stream/consumers';
import type { Actor } from '../../shared/admin/access.js';
import type { ConversationsApi } from '../../shared/admin/conversations.js';
import {
  conversationQuerySchema,
  deleteSchema,
  followUpSchema,
  handBackSchema,
  messagePageSchema,
  postSchema,
  takeOverSchema,
  unknownOutcomeQuerySchema,
} from '../../shared/admin/conversations.js';
import { idSchema } from '../../shared/admin/tenants.js';
import { FoyerError } from '../../shared/errors.js';
import type { Message } from '../../shared/messages.js';
import { absenceAt } from '../../shared/office-hours.js';
import { checkHandBack, checkPost, checkTakeOver, isHolder } from '../assistant/turns/handoff-claims.js';
import { handBack, miss, post, requeue, takeOver } from '../assistant/turns/handoffs.js';
import type { Turns } from '../assistant/turns/turns.js';
import { type Conversation, isBusy, type TurnRecord } from '../conversations/conversation.js';
import { type Conversations, newId, noSuchConversation } from '../conversations/conversations.js';
import { figureFilter } from '../conversations/digest.js';
import type { Files } from '../conversations/files/files.js';
import { findMessage, pageBefore } from '../conversations/reading.js';
import { searchConversations, summaryOf, userOf } from '../conversations/search.js';
import { withoutSecrets } from '../conversations/secrets.js';
import { timelineOf } from '../conversations/timeline.js';
import { followUp, unknownOutcomes } from '../conversations/unknown-outcomes.js';
import { parseInput } from '../platform/schemas/parse-input.js';
import type { Tenants } from '../tenants/tenants.js';
import type { Insights } from './insights/insights.js';
import type { TenantData } from './tenant-data.js';

export interface ConversationServices {
  conversations: Conversations;
  files: Pick<Files, 'exportUser' | 'read' | 'describe'>;
  actor?: Actor;
  insights: Pick<Insights, 'catchUp'>;
  data: Pick<TenantData, 'eraseConversation'>;
  turns: Pick<Turns, 'change'>;
  tenants: Pick<Tenants, 'settings'>;
}

/** For this long, a conversation that was found unchanged takes no message, so none comes between the check and the deletion. */
const DELETING_MS = 60_000;

/** Another tenant's conversation is reported exactly as one that does not exist. */
export function conversationsApi(services: ConversationServices, tenant: string): ConversationsApi {
  const { conversations, turns, tenants, files } = services;
  const { archive } = conversations;
  const staffId = services.actor?.kind === 'staff' ? services.actor.id : undefined;
  const idOf = (given: unknown, of = 'conversation'): string => parseInput(`The ${of}'s id`, idSchema, given);
  const owned = (conversation: Conversation): Conversation => {
    if (conversation.tenant !== tenant) throw noSuchConversation();
    return conversation;
  };
  const read = async (id: string): Promise<Conversation> => owned(await conversations.read(idOf(id)));
  const change = async (id: string, edit: (draft: Conversation) => void | Promise<void>): Promise<void> => {
    await turns.change(idOf(id), (draft) => edit(owned(draft)));
  };
  const turnOf = async (conversation: Conversation, turnId: string): Promise<TurnRecord | undefined> =>
    conversation.turns.find(({ id }) => id === turnId) ?? archive.turn(conversation.id, turnId);
  const forStaff = async <Shown>(shown: Shown, { id, messages }: Conversation): Promise<Shown> =>
    withoutSecrets(shown, [...messages, ...(await archive.withForms(id))]);
  const replyOf = async (
    id: string,
    turnId: string,
  ): Promise<{ conversation: Conversation; turn: TurnRecord; reply: Message }> => {
    const conversation = await read(id);
    const reply = await findMessage(archive, conversation, idOf(turnId, 'turn'));
    const turn = reply && (await turnOf(conversation, turnId));
    if (!turn) throw new FoyerError('not_found', 'No turn of this conversation wrote such a reply.');
    return { conversation, turn, reply };
  };

  return {
    list: async (given = {}) => {
      const query = parseInput('conversations.list', conversationQuerySchema, given);
      const pending = query.search || figureFilter(query) ? await services.insights.catchUp(tenant) : 0;
      return { ...(await searchConversations(conversations, tenant, query)), pending: pending || undefined };
    },

    get: async (id, page = {}) => {
      const { before, limit } = parseInput('conversations.get', messagePageSchema, page);
      const conversation = await read(id);
      const { messages, hasOlder } = await pageBefore(
        archive,
        conversation,
        before ?? conversation.nextPosition,
        limit,
      );
      const user = await userOf(archive, conversation);
      const shown = await forStaff(messages, conversation);
      return { ...summaryOf(conversation), user, messages: shown, hasOlder, busy: isBusy(conversation) };
    },

    timeline: async (id, turnId) => {
      const { conversation, turn, reply } = await replyOf(id, turnId);
      return forStaff(timelineOf(turn, reply, await conversations.prompts.of(conversation, turn)), conversation);
    },

    post: async (id, message) => {
      const {
        text,
        files: fileIds = [],
        author: named,
        id: given,
        operator,
        seenSeq,
      } = parseInput('conversations.post', postSchema, message);
      // A customer chooses the ids of their own messages, so these have a mark that theirs cannot.
      const messageId = `post.${given ?? newId()}`;
      let posted: Message | undefined;
      await change(id, async (draft) => {
        posted = given === undefined ? undefined : await findMessage(archive, draft, messageId);
        if (posted) return;
        const claim = { operator: named ?? operator, staffId, seenSeq };
        checkPost(draft, claim);
        // They may have changed their name since they took over.
        if (named && draft.handoff && isHolder(draft, claim)) draft.handoff.operator = named;
        const attached = await files.describe(tenant, draft.id, fileIds);
        const author = named ?? draft.handoff?.operator;
        post(draft, { id: messageId, text, files: attached, role: author ? 'operator' : 'assistant', author }, seenSeq);
        posted = draft.messages.at(-1);
      });
      if (!posted) throw noSuchConversation();
      return posted;
    },

    takeOver: async (id, options) => {
      const claim = parseInput('conversations.takeOver', takeOverSchema, options);
      const { config } = await tenants.settings(tenant);
      await change(id, (draft) => {
        checkTakeOver(draft, { ...claim, staffId });
        takeOver(draft, { id: staffId, name: claim.operator }, config.handoff.timeout_seconds);
      });
    },

    handBack: async (id, options = {}) => {
      const claim = parseInput('conversations.handBack', handBackSchema, options);
      const { config } = await tenants.settings(tenant);
      await change(id, (draft) => {
        checkHandBack(draft, { ...claim, staffId });
        const absence = absenceAt(config.handoff.hours, Date.now());
        if (claim.to !== 'queue') handBack(draft);
        else if (absence && draft.handoff?.status === 'active') miss(draft, absence);
        else requeue(draft, config.handoff.timeout_seconds);
      });
    },

    delete: async (id, options = {}) => {
      const { seenSeq } = parseInput('conversations.delete', deleteSchema, options);
      if (seenSeq !== undefined) {
        await change(id, (draft) => {
          if (draft.seq !== seenSeq)
            throw new FoyerError('conflict', 'This conversation has changed since you read it, so it was not deleted.');
          draft.erasingUntil = Date.now() + DELETING_MS;
        });
      }
      await services.data.eraseConversation(tenant, (await read(id)).id);
    },

    attachment: async (id, fileId) => {
      const { id: conversationId, userId } = await read(id);
      const listed = await files.exportUser(tenant, userId);
      if (!listed.some((file) => file.id === fileId && file.conversationId === conversationId))
        throw new FoyerError('not_found', 'There is no such file in this conversation.');
      const { file, content } = await files.read(tenant, fileId);
      return new File([new Uint8Array(await buffer(content))], file.name, { type: file.mediaType.replace(/;.*/, '') });
    },

    unknownOutcomes: async (query = {}) =>
      unknownOutcomes(
        conversations,
        tenant,
        parseInput('conversations.unknownOutcomes', unknownOutcomeQuerySchema, query),
      ),

    followUp: async (id, turnId, options = {}) => {
      const signature = parseInput('conversations.followUp', followUpSchema, options);
      await followUp(conversations, { tenant, conversationId: idOf(id), turnId: idOf(turnId, 'turn') }, signature);
    },
  };
}
