import type { ApprovedContract } from '../../shared/contract.js';
import { FoyerError } from '../../shared/errors.js';
import type { Responses } from '../../shared/events.js';
import type { JsonObject } from '../../shared/json.js';
import type { Request, RequestName } from '../../shared/requests.js';
import type { Caller } from '../../shared/user.js';
import type { Guardrails } from '../assistant/guardrails/guardrails.js';
import { InputScreen } from '../assistant/guardrails/screen-input.js';
import type { OpenCard } from '../assistant/turns/card-answer.js';
import type { Inbox } from '../assistant/turns/inbox.js';
import type { Conversation } from '../conversations/conversation.js';
import { assertOwner, type Conversations } from '../conversations/conversations.js';
import type { Files } from '../conversations/files/files.js';
import {
  findMessage,
  latestConversation,
  listConversations,
  pageBefore,
  snapshotOf,
} from '../conversations/reading.js';
import { markRead } from '../conversations/unread.js';
import type { RateLimits, Sender } from '../tenants/limits/rate-limits.js';
import type { Tenants } from '../tenants/tenants.js';
import type { Connections } from '../tools/connections/connections.js';
import type { Registry } from '../tools/contracts/registry/registry.js';
import { wasStoredBeforeMove } from './moved-message.js';
import { beginNamed } from './named-conversation.js';
import type { PagePasses } from './page-passes.js';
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
  passes: Pick<PagePasses, 'issue'>;
  registry: Pick<Registry, 'pinned' | 'isRevoked'>;
  connections: Connections;
  files: Files;
  guardrails: Guardrails;
  limits: Pick<RateLimits, 'admitScreening'>;
  deleteConversation(tenant: string, conversationId: string): Promise<void>;
  /** The server's address as this socket's browser sees it. */
  baseUrlOf(socket: ChatSocket): string;
}

function checkLength({ length }: string, most: number): void {
  if (length > most)
    throw new FoyerError('too_large', `A message holds at most ${most} characters; this one has ${length}.`);
}

/** What each socket event does. The request has been parsed; every path here checks that the conversation is the caller's. */
export function createHandlers(services: HandlerServices): Handlers {
  const { tenants, conversations, inbox, viewers, registry, connections, files, guardrails } = services;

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

  const screenForm = async (
    caller: Sender,
    conversationId: string,
    { card, turn }: OpenCard,
    values: JsonObject,
  ): Promise<JsonObject> => {
    if (card.kind !== 'form') return values;
    const { config } = await tenants.current(caller.tenant);
    const screen = new InputScreen(guardrails, { config, caller, conversationId, agents: turn.agents });
    if (!screen.hasRules) return values;
    services.limits.admitScreening('form', caller, config.limits);
    return screen.form(card.fields, values);
  };

  const send = async (request: Request<'message:send'>, caller: Sender): Promise<{ seq: number }> => {
    const { conversationId, text, files: fileIds = [] } = request;
    const tenant = await tenants.current(caller.tenant);
    const { limits, require_sign_in } = tenant.config;
    if (require_sign_in && !caller.user.signedIn)
      throw new FoyerError('sign_in_required', 'Please sign in to use the chat.');
    if (request.fresh) await beginNamed(conversations, caller, conversationId);
    if (!text.trim() && fileIds.length === 0)
      throw new FoyerError('invalid_request', 'A message needs text or a file.');
    checkLength(text, limits.max_message_chars);
    const screen = new InputScreen(guardrails, { config: tenant.config, caller, conversationId });
    if (!screen.hasRules && fileIds.length === 0) return inbox.send(caller, tenant, request, { files: [], screen });
    // The inbox checks all this too, but a rule and a file's indexing come before it, and may cost money.
    const conversation = await own(caller, conversationId);
    if (await findMessage(conversations.archive, conversation, request.id)) return { seq: conversation.seq };
    services.limits.admitScreening('message', caller, limits);
    const screened = { ...request, text: await screen.text(text), context: await screen.context(request.context) };
    const attached = fileIds.length > 0 ? await files.describe(caller.tenant, conversationId, fileIds) : [];
    return inbox.send(caller, tenant, screened, { files: attached, screen });
  };

  return {
    'conversation:open': async ({ conversationId, fresh, after }, caller, socket) => {
      if (fresh && conversationId) await beginNamed(conversations, caller, conversationId);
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
    'conversation:read': ({ conversationId, seq }, caller) => markRead(conversations, caller, conversationId, seq),
    'conversation:delete': async ({ conversationId }, caller) => {
      await own(caller, conversationId);
      await services.deleteConversation(caller.tenant, conversationId);
      return null;
    },

    'message:send': (request, caller) =>
      send(request, caller).catch(async (error: unknown) => {
        if (await wasStoredBeforeMove(conversations, caller, request, error)) return { seq: 0 };
        throw error;
      }),
    'message:feedback': async (request, caller) => {
      const { conversationId, feedback } = request;
      if (!feedback?.comment) return inbox.feedback(caller, request);
      await own(caller, conversationId);
      const { config } = await tenants.current(caller.tenant);
      const screen = new InputScreen(guardrails, { config, caller, conversationId });
      if (screen.hasRules) services.limits.admitScreening('comment', caller, config.limits);
      const comment = await screen.text(feedback.comment);
      return inbox.feedback(caller, { ...request, feedback: { ...feedback, comment } });
    },

    'card:answer': async ({ accept, values, ...to }, caller) => {
      const open = accept && values ? await inbox.pendingCard(caller, to.conversationId, to.cardId) : undefined;
      if (!open || !values) return inbox.answer(caller, to, { accept });
      if (open.card.kind !== 'connect' || open.card.method !== 'api_key' || values.apiKey === undefined)
        return inbox.answer(caller, to, { accept, values: await screenForm(caller, to.conversationId, open, values) });
      // A customer's key goes straight to the encrypted store. The answer that is written down carries nothing.
      await connections.saveKey(caller, await contractOf(caller, open), values.apiKey);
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

    'page:take': (request, caller) => inbox.pageCalls.take(caller, request),
    'page:answer': (request, caller) => inbox.pageCalls.answer(caller, request),
    'page:pass': (request, caller, { handshake }) => services.passes.issue(caller, request, handshake.headers.origin),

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

    'handoff:request': async ({ conversationId }, caller) => {
      const { seq } = await inbox.handoffs.request(caller, await tenants.current(caller.tenant), conversationId);
      return { seq };
    },
    'handoff:cancel': ({ conversationId }, caller) => inbox.handoffs.cancel(caller, conversationId),
    'handoff:email': (request, caller) => inbox.handoffs.leaveEmail(caller, request),
    'handoff:message': async (request, caller) => {
      const { conversationId, text } = request;
      const [tenant] = await Promise.all([tenants.current(caller.tenant), own(caller, conversationId)]);
      const { config } = tenant;
      if (!text.trim()) throw new FoyerError('invalid_request', 'A message needs text.');
      checkLength(text, config.limits.max_message_chars);
      const screen = new InputScreen(guardrails, { config, caller, conversationId });
      if (screen.hasRules) services.limits.admitScreening('message', caller, config.limits);
      return inbox.handoffs.leaveMessage(caller, tenant, { ...request, text: await screen.text(text) });
    },
    typing: async ({ conversationId, typing }, { tenant, user }, socket) => {
      // Following a conversation is the proof that it is theirs.
      if (conversationId === socket.data.conversationId)
        viewers.announce({ type: 'typing', userId: user.id, typist: { tenant, conversationId, role: 'user', typing } });
      return null;
    },
  };
}
