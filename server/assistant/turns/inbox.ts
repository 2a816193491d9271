import type { CardAnswer } from '../../../shared/cards.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Responses } from '../../../shared/events.js';
import { cardsOf, type FilePart, type Part } from '../../../shared/messages.js';
import type { PageOffer, Request } from '../../../shared/requests.js';
import type { Caller, User } from '../../../shared/user.js';
import {
  append,
  type Conversation,
  entitle,
  note,
  POSITIONS_PER_TURN,
  replyOf,
  type TurnInput,
  touch,
} from '../../conversations/conversation.js';
import { assertOwner, type Conversations, newId } from '../../conversations/conversations.js';
import { rewind } from '../../conversations/journal/rewind.js';
import { conversationIds, findMessage } from '../../conversations/reading.js';
import type { Summaries } from '../../conversations/summaries.js';
import type { RateLimits, Sender } from '../../tenants/limits/rate-limits.js';
import type { Tenant } from '../../tenants/tenants.js';
import type { InputScreen } from '../guardrails/screen-input.js';
import { cancelApprovals, withdraw } from './approvals.js';
import { applyAnswer, applyTypedAnswer, findPendingCard, type OpenCard, replyIdOf } from './card-answer.js';
import { HandoffRequests } from './handoff-requests.js';
import { holdTurns, isWithPerson } from './handoffs.js';
import { dismiss, isActive, markReply, supersedeCards } from './lifecycle.js';
import { PageCalls } from './page-calls.js';
import type { Turns } from './turns.js';
import type { TypedAnswer, TypedAnswers } from './typed-answers.js';
import { UserChanges } from './user-changes.js';

const MAX_QUEUED = 10;

interface InboxOptions {
  turns: Turns;
  conversations: Conversations;
  limits: Pick<RateLimits, 'admitMessage' | 'countTurn'>;
  summaries: Summaries;
  answers: TypedAnswers;
}

interface Sending {
  files: FilePart[];
  screen: Pick<InputScreen, 'typedAnswer'>;
}

/** What a customer can do to a conversation. Each of these is one write, and is harmless when repeated. */
export class Inbox {
  readonly pageCalls: PageCalls;
  readonly handoffs: HandoffRequests;
  readonly #turns: Turns;
  readonly #conversations: Conversations;
  readonly #changes: UserChanges;
  readonly #answers: TypedAnswers;

  constructor({ turns, conversations, limits, summaries, answers }: InboxOptions) {
    this.#turns = turns;
    this.#conversations = conversations;
    this.#changes = new UserChanges(turns, limits);
    this.#answers = answers;
    this.pageCalls = new PageCalls(this.#changes);
    this.handoffs = new HandoffRequests({ changes: this.#changes, conversations, limits, summaries });
  }

  send(caller: Sender, tenant: Tenant, request: Request<'message:send'>, more: Sending): Promise<{ seq: number }> {
    const { id, text, context, page } = request;
    const { files, screen } = more;
    let typed: TypedAnswer | undefined;
    return this.#changes.applyCounted(caller, tenant, request.conversationId, async (conversation, admit) => {
      const { archive, recent } = this.#conversations;
      if (!recent.lacks(conversation, id) && (await findMessage(archive, conversation, id))) return;
      if (conversation.turns.filter(({ status }) => status === 'queued').length >= MAX_QUEUED) {
        throw new FoyerError('rate_limited', 'Too many messages are waiting for an answer. Try again in a moment.');
      }
      const action = request.action && (await this.#findAction(conversation, request.action));
      admit();
      const isWords = !request.action && files.length === 0;
      // The change may be run again on a newer copy. An answer that has been read is not read twice.
      typed ??= isWords ? await this.#answers.read(conversation, tenant.config, request) : undefined;
      const form = typed && findPendingCard(conversation, typed.cardId);
      if (form) await screen.typedAnswer(text, form.turn.agents);
      else supersedeCards(conversation);
      const parts: Part[] = text.trim() ? [{ type: 'text', id: 'text', text }, ...files] : files;
      const message = append(conversation, { id, role: 'user', parts });
      const { position, createdAt } = message;
      entitle(conversation, text.trim() || (files[0]?.name ?? ''));
      if (files.length > 0) conversation.hasFiles = true;
      conversation.user = caller.user;
      if (form) form.turn.page = page;
      if (form && typed) return applyTypedAnswer(conversation, form, message, typed);
      conversation.turns.push({
        id: newId(),
        position: position + 1,
        status: 'queued',
        user: caller.user,
        createdAt,
        tenantVersion: tenant.version,
        input: { text, context, pageTools: page?.tools, files: files.map((file) => file.id), action },
        page,
        steps: [],
        calls: [],
        agents: [],
        takeovers: 0,
        retries: 0,
      });
      if (isWithPerson(conversation)) holdTurns(conversation, tenant.config.handoff.timeout_seconds);
    });
  }

  /** `connected`: the server has seen the credential that a connect card asked for. A client's word is not enough. */
  async answer(
    caller: Caller,
    to: { conversationId: string; cardId: string; page?: PageOffer },
    answer: CardAnswer,
    connected = false,
  ): Promise<Responses['card:answer']> {
    let status: Responses['card:answer']['status'] = 'pending';
    const { seq } = await this.#changes.apply(caller, to.conversationId, async (conversation) => {
      const open = findPendingCard(conversation, to.cardId);
      if (open && answer.accept && connected !== (open.card.kind === 'connect')) {
        throw new FoyerError(
          'invalid_answer',
          'A connect card is accepted by signing in, or by an answer with "values.apiKey".',
        );
      }
      // A sign-in ends in a window of its own, which is no page to act on.
      if (open && (to.page || !connected)) open.turn.page = to.page;
      if (open) await applyAnswer(conversation, open, answer);
      else withdraw(conversation, to.cardId, answer.accept);
      const reply = await findMessage(this.#conversations.archive, conversation, replyIdOf(to.cardId));
      const card = reply && cardsOf(reply).find(({ id }) => id === to.cardId);
      if (!card) throw new FoyerError('not_found', 'There is no such card in this conversation.');
      status = card.status;
    });
    return { seq, status };
  }

  async pendingCard(caller: Caller, conversationId: string, cardId: string): Promise<OpenCard | undefined> {
    const conversation = await this.#conversations.read(conversationId);
    assertOwner(conversation, caller);
    return findPendingCard(conversation, cardId);
  }

  /** Queued messages are still answered. Replies after position `upTo` are spared, so a late or repeated Stop is harmless. */
  stop(caller: Caller, conversationId: string, upTo = Number.POSITIVE_INFINITY): Promise<{ seq: number }> {
    return this.#changes.apply(caller, conversationId, (conversation) => {
      for (const turn of conversation.turns) {
        if (isActive(conversation, turn) && !turn.ending && turn.position <= upTo && replyOf(conversation, turn))
          dismiss(conversation, turn, 'stopped');
      }
    });
  }

  retry(
    caller: Sender,
    tenant: Tenant,
    { conversationId, messageId, page }: Request<'turn:retry'>,
  ): Promise<{ seq: number }> {
    const { archive } = this.#conversations;
    return this.#changes.applyCounted(caller, tenant, conversationId, async (conversation, admit) => {
      const held = conversation.turns.find(({ id }) => id === messageId);
      if (held && held.status !== 'ended') return;
      const reply = await findMessage(archive, conversation, messageId);
      const turn = held ?? (await archive.turn(conversationId, messageId));
      if (!reply || !turn) throw new FoyerError('not_found', 'There is no such reply in this conversation.');
      const isLast = conversation.nextPosition - turn.position < POSITIONS_PER_TURN;
      if (!isLast || !reply.parts.some((part) => part.type === 'error' && part.retry)) {
        throw new FoyerError('conflict', 'Only the last reply can be tried again, and only if it offers that.');
      }
      if (isWithPerson(conversation)) throw new FoyerError('conflict', 'The conversation has been handed to a person.');
      admit();
      const steps = rewind(turn.steps);
      // Calls must replay among the tools that the page had then.
      const hasCalls = steps.some(
        (step) => step.call || step.kind === 'card' || (step.kind === 'model' && step.value?.calls.length),
      );
      if (!hasCalls) turn.input.pageTools = page?.tools;
      Object.assign(turn, {
        status: 'queued',
        user: caller.user,
        page,
        steps,
        ending: undefined,
        takeovers: 0,
        retries: turn.retries + 1,
      });
      if (!held) conversation.turns.push(turn);
      reply.parts = reply.parts.filter(({ type }) => type !== 'error');
      touch(conversation, reply);
      markReply(conversation, turn, 'working');
    });
  }

  feedback(
    caller: Caller,
    { conversationId, messageId, feedback: given }: Request<'message:feedback'>,
  ): Promise<{ seq: number }> {
    return this.#changes.apply(caller, conversationId, async (conversation) => {
      const message = await findMessage(this.#conversations.archive, conversation, messageId);
      if (!message || message.role === 'user')
        throw new FoyerError('not_found', 'There is no such reply in this conversation.');
      // A rating alone leaves the comment as it is. An empty comment removes it.
      const comment = given?.comment ?? message.feedback?.comment;
      const feedback = given && { rating: given.rating, ...(comment && { comment }) };
      if (JSON.stringify(message.feedback ?? null) === JSON.stringify(feedback)) return;
      message.feedback = feedback ?? undefined;
      note(conversation, 'feedback', { messageId, feedback });
      touch(conversation, message);
    });
  }

  /** Gives a visitor's conversations to the user that they have signed in as. */
  async move(tenant: string, visitorId: string, user: User): Promise<void> {
    for await (const id of conversationIds(this.#conversations, { tenant, userId: visitorId })) {
      await this.#turns.change(id, (conversation) => {
        conversation.userId = user.id;
        conversation.user = user;
        // An empty conversation must not come before the user's own as their latest.
        if (conversation.seq === 0) conversation.updatedAt = new Date(0).toISOString();
        supersedeCards(conversation);
        // The rules judged these calls as a visitor's.
        cancelApprovals(conversation);
        for (const turn of conversation.turns) {
          if (!replyOf(conversation, turn)) turn.user = user;
        }
      });
    }
    await this.#conversations.looseEnds.moveUser(tenant, visitorId, user.id);
  }

  async #findAction(
    conversation: Conversation,
    pressed: NonNullable<Request<'message:send'>['action']>,
  ): Promise<TurnInput['action']> {
    const message = await findMessage(this.#conversations.archive, conversation, pressed.messageId);
    const part = message?.parts.find(({ id }) => id === pressed.partId);
    const action = part?.type === 'actions' ? part.actions[pressed.index] : undefined;
    if (part?.type !== 'actions' || !action)
      throw new FoyerError('not_found', 'There is no such action in this conversation.');
    return 'tool' in action ? { agent: part.agent, tool: action.tool, arguments: action.arguments } : undefined;
  }
}
