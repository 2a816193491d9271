import type { CardAnswer } from '../../../shared/cards.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Responses } from '../../../shared/events.js';
import { cardsOf, type FilePart, type Part } from '../../../shared/messages.js';
import { type Absence, absenceAt } from '../../../shared/office-hours.js';
import type { PageOffer, Request } from '../../../shared/requests.js';
import type { Caller, User } from '../../../shared/user.js';
import { shorten } from '../../../shared/words.js';
import {
  append,
  type Conversation,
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
import { cancelHandoff, holdTurns, isWithPerson, leaveEmail, leaveMessage, requestHandoff } from './handoffs.js';
import { dismiss, isActive, markReply, runningTurn, supersedeCards } from './lifecycle.js';
import { answerPageCall, movePageCall, takePageCall } from './page-answer.js';
import type { Turns } from './turns.js';
import type { TypedAnswer, TypedAnswers } from './typed-answers.js';

const MAX_QUEUED = 10;
const TITLE_CHARS = 60;

type Change = (conversation: Conversation) => void | Promise<void>;

interface Sending {
  files: FilePart[];
  screen: Pick<InputScreen, 'typedAnswer'>;
}

function titleFrom(text: string): string {
  return shorten(text.trim().replace(/\s+/g, ' '), TITLE_CHARS);
}

/** What a customer can do to a conversation. Each of these is one write, and is harmless when repeated. */
export class Inbox {
  readonly #turns: Turns;
  readonly #conversations: Conversations;
  readonly #limits: Pick<RateLimits, 'admitMessage' | 'countTurn'>;
  readonly #summaries: Pick<Summaries, 'describe'>;
  readonly #answers: TypedAnswers;

  constructor({
    turns,
    conversations,
    limits,
    summaries,
    answers,
  }: {
    turns: Turns;
    conversations: Conversations;
    limits: Pick<RateLimits, 'admitMessage' | 'countTurn'>;
    summaries: Summaries;
    answers: TypedAnswers;
  }) {
    this.#answers = answers;
    this.#limits = limits;
    this.#summaries = summaries;
    this.#turns = turns;
    this.#conversations = conversations;
  }

  send(caller: Sender, tenant: Tenant, request: Request<'message:send'>, more: Sending): Promise<{ seq: number }> {
    const { id, text, context, page } = request;
    const { files, screen } = more;
    let typed: TypedAnswer | undefined;
    return this.#start(caller, tenant, request.conversationId, async (conversation, admit) => {
      if (await findMessage(this.#conversations.archive, conversation, id)) return;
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
      conversation.title ||= titleFrom(text.trim() || (files[0]?.name ?? ''));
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
    const { seq } = await this.#change(caller, to.conversationId, async (conversation) => {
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

  async takePageCall(caller: Caller, request: Request<'page:take'>): Promise<Responses['page:take']> {
    let granted = false;
    await this.#change(caller, request.conversationId, (conversation) => {
      granted = takePageCall(conversation, request);
    });
    return { granted };
  }

  async movePageCall(
    caller: Caller,
    call: { conversationId: string; cardId: string; tab: string },
    newTab: string,
  ): Promise<boolean> {
    let moved = false;
    await this.#change(caller, call.conversationId, (conversation) => {
      moved = movePageCall(conversation, call, newTab);
    });
    return moved;
  }

  answerPageCall(caller: Caller, request: Request<'page:answer'>): Promise<{ seq: number }> {
    return this.#change(caller, request.conversationId, (conversation) => answerPageCall(conversation, request));
  }

  async pendingCard(caller: Caller, conversationId: string, cardId: string): Promise<OpenCard | undefined> {
    const conversation = await this.#conversations.read(conversationId);
    assertOwner(conversation, caller);
    return findPendingCard(conversation, cardId);
  }

  /** Queued messages are still answered. Replies after position `upTo` are spared, so a late or repeated Stop is harmless. */
  stop(caller: Caller, conversationId: string, upTo = Number.POSITIVE_INFINITY): Promise<{ seq: number }> {
    return this.#change(caller, conversationId, (conversation) => {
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
    return this.#start(caller, tenant, conversationId, async (conversation, admit) => {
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
    return this.#change(caller, conversationId, async (conversation) => {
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

  /** `byAgent` is given when the running turn asks, which then goes on to tell the customer so. */
  async requestHandoff(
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
    const { seq } = await this.#change(caller, conversationId, (conversation) => {
      const exceptTurn = byAgent && runningTurn(conversation)?.id;
      if (!byAgent) conversation.user = caller.user;
      requestHandoff(conversation, { timeoutSeconds: config.handoff.timeout_seconds, summary, exceptTurn, absence });
    });
    return { seq, absence };
  }

  cancelHandoff(caller: Caller, conversationId: string): Promise<{ seq: number }> {
    return this.#change(caller, conversationId, cancelHandoff);
  }

  leaveMessage(caller: Sender, tenant: Tenant, left: Request<'handoff:message'>): Promise<{ seq: number }> {
    return this.#start(caller, tenant, left.conversationId, async (conversation, admit) => {
      if (await findMessage(this.#conversations.archive, conversation, left.id)) return;
      admit();
      leaveMessage(conversation, left);
      conversation.title ||= titleFrom(left.text);
    });
  }

  leaveEmail(caller: Caller, { conversationId, email }: Request<'handoff:email'>): Promise<{ seq: number }> {
    return this.#change(caller, conversationId, (conversation) => leaveEmail(conversation, email));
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

  /**
   * A change that may start a turn, and calls `admit` if it does. It may be run again on a newer copy, and is counted once.
   * Its place is held while it is written, or a burst would all pass before the first of its turns was counted.
   */
  async #start(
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
      return await this.#change(sender, conversationId, (conversation) => change(conversation, admit));
    } finally {
      if (admitted) this.#limits.countTurn(sender.tenant, -1);
    }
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

  async #change(caller: Caller, conversationId: string, change: Change): Promise<{ seq: number }> {
    const { seq } = await this.#turns.change(conversationId, (conversation) => {
      assertOwner(conversation, caller);
      return change(conversation);
    });
    return { seq };
  }
}
