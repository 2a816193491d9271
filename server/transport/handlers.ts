import { FoyerError } from '../../shared/errors.js';
import type { Responses } from '../../shared/events.js';
import type { Request, RequestName } from '../../shared/requests.js';
import type { Connections } from '../connections/connections.js';
import type { ApprovedContract } from '../contracts/contract.js';
import type { Registry } from '../contracts/registry/registry.js';
import type { Conversation } from '../conversations/conversation.js';
import { assertOwner, type Conversations } from '../conversations/conversations.js';
import { latestConversation, listConversations, pageBefore, snapshotOf } from '../conversations/reading.js';
import type { Files } from '../files/files.js';
import type { Guardrails } from '../guardrails/guardrails.js';
import { inputRules, screenInput } from '../guardrails/screen-input.js';
import type { Caller } from '../identity/user.js';
import type { Sender } from '../limits/rate-limits.js';
import type { Tenants } from '../tenants/tenants.js';
import type { OpenCard } from '../turns/card-answer.js';
import type { Inbox } from '../turns/inbox.js';
import type { ChatSocket } from './socket.js';
import type { Viewers } from './viewers.js';

export type Handlers = {
  [Name in RequestName]: (request: Request<Name>, caller: Sender, socket: ChatSocket) => Promise<Responses[Name]>;
};

export interface HandlerServices {
  tenants: Pick<Tenants, 'current'>;
  conversations: Conversations;
  inbox: Inbox;
  viewers: Viewers;
  registry: Pick<Registry, 'pinned' | 'isRevoked'>;
  connections: Connections;
  files: Files;
  guardrails: Guardrails;
  deleteConversation(tenant: string, conversationId: string): Promise<void>;
  /** The server's address as this socket's browser sees it. */
  baseUrlOf(socket: ChatSocket): string;
}

/** What each socket event does. The request has been parsed; every path here checks that the conversation is the caller's. */
export function createHandlers(services: HandlerServices): Handlers {
  const { tenants, conversations, inbox, viewers, registry, connections, files } = services;

  const own = async (caller: Caller, conversationId: string): Promise<Conversation> => {
    const conversation = await conversations.read(conversationId);
    assertOwner(conversation, caller);
    return conversation;
  };

  const contractOf = async ({ tenant }: Caller, { terms }: OpenCard): Promise<ApprovedContract> => {
    const id = terms.contractId ?? '';
    const [approved] = (await registry.isRevoked(tenant, id)) ? [] : await registry.pinned(tenant, [id]);
    if (!approved) throw new FoyerError('not_found', 'This agent is no longer available.');
    return approved;
  };

  return {
    'conversation:open': async ({ conversationId, fresh, after }, caller, socket) => {
      const isFollowing = conversationId !== undefined && conversationId === socket.data.conversationId;
      const found = conversationId
        ? await own(caller, conversationId)
        : await latestConversation(conversations, caller, fresh);
      viewers.follow(socket, found.id);
      // Read once more after joining, so that no change falls between the snapshot and the events.
      const conversation = isFollowing ? found : await own(caller, found.id);
      const snapshot = await snapshotOf(conversations.archive, conversation, conversationId ? after : undefined);
      setImmediate(() => viewers.caughtUp(snapshot.conversationId, snapshot.seq, snapshot.busy));
      return snapshot;
    },
    'conversation:older': async ({ conversationId, before }, caller) =>
      pageBefore(conversations.archive, await own(caller, conversationId), before),
    'conversation:list': ({ after }, caller) => listConversations(conversations, caller, after),
    'conversation:delete': async ({ conversationId }, caller) => {
      await own(caller, conversationId);
      await services.deleteConversation(caller.tenant, conversationId);
      return null;
    },

    'message:send': async (request, caller) => {
      const { conversationId, text, files: fileIds = [] } = request;
      const tenant = await tenants.current(caller.tenant);
      const { limits, require_sign_in } = tenant.config;
      if (require_sign_in && !caller.user.signedIn)
        throw new FoyerError('sign_in_required', 'Please sign in to use the chat.');
      if (!text.trim() && fileIds.length === 0)
        throw new FoyerError('invalid_request', 'A message needs text or a file.');
      if (text.length > limits.max_message_chars) {
        throw new FoyerError(
          'too_large',
          `A message holds at most ${limits.max_message_chars} characters; this one has ${text.length}.`,
        );
      }
      const rules = inputRules(tenant.config);
      // The inbox checks the owner too, but a rule's event and a file's use come before it.
      if (rules.length > 0 || fileIds.length > 0) await own(caller, conversationId);
      const screened = await screenInput(services.guardrails, rules, caller, request);
      const attached = fileIds.length > 0 ? await files.describe(caller.tenant, conversationId, fileIds) : [];
      return inbox.send(caller, tenant, screened, attached);
    },
    'message:feedback': async (request, caller) => {
      const { conversationId, feedback } = request;
      if (!feedback?.comment) return inbox.feedback(caller, request);
      await own(caller, conversationId);
      const rules = inputRules((await tenants.current(caller.tenant)).config);
      const comment = await services.guardrails.screen(feedback.comment, {
        direction: 'input',
        rules,
        caller,
        conversationId,
      });
      return inbox.feedback(caller, { ...request, feedback: { ...feedback, comment } });
    },

    'card:answer': async ({ accept, values, ...to }, caller) => {
      // A customer's key goes straight to the encrypted store. The answer that is written down carries nothing.
      const open =
        accept && values?.apiKey !== undefined
          ? await inbox.pendingCard(caller, to.conversationId, to.cardId)
          : undefined;
      if (open?.card.kind !== 'connect' || open.card.method !== 'api_key')
        return inbox.answer(caller, to, { accept, values });
      await connections.saveKey(caller, await contractOf(caller, open), values?.apiKey);
      return inbox.answer(caller, to, { accept }, true);
    },
    'card:ticket': async ({ conversationId, cardId }, caller, socket) => {
      const open = await inbox.pendingCard(caller, conversationId, cardId);
      if (open?.card.kind !== 'connect' || open.card.method !== 'oauth2')
        throw new FoyerError('not_found', 'No such card is waiting for a sign-in.');
      const scopes = open.card.scopes.map(({ name }) => name);
      const browser = { origin: socket.handshake.headers.origin, baseUrl: services.baseUrlOf(socket) };
      return connections.ticket({
        caller,
        approved: await contractOf(caller, open),
        scopes,
        conversationId,
        cardId,
        ...browser,
      });
    },

    'turn:stop': ({ conversationId, upTo }, caller) => inbox.stop(caller, conversationId, upTo),
    'turn:retry': async (request, caller) => inbox.retry(caller, await tenants.current(caller.tenant), request),

    'file:ticket': async ({ conversationId, fileId }, caller) => {
      const [{ config }] = await Promise.all([tenants.current(caller.tenant), own(caller, conversationId)]);
      if (!fileId && !config.attachments.enabled)
        throw new FoyerError('forbidden', 'This chat takes no attachments. Its owner can set "attachments.enabled".');
      return { path: files.ticket({ caller, conversationId, fileId, maxBytes: config.attachments.max_bytes }) };
    },

    'agent:list': async (_request, caller) => ({ agents: await connections.list(caller) }),
    'agent:disconnect': ({ agentId }, caller) => connections.disconnect(caller, agentId).then(() => null),
    'agent:uninstall': ({ agentId }, caller) => connections.uninstall(caller, agentId).then(() => null),

    'handoff:request': async ({ conversationId }, caller) =>
      inbox.requestHandoff(caller, await tenants.current(caller.tenant), conversationId),
    'handoff:email': (request, caller) => inbox.leaveEmail(caller, request),
  };
}
