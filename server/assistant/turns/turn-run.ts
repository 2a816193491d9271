import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { FoyerError } from '../../../shared/errors.js';
import type { Delta, Draft } from '../../../shared/events.js';
import { cardsOf, type Message, type Part } from '../../../shared/messages.js';
import { errorPart } from '../../../shared/turn-errors.js';
import { isWithStaff, noteApproval, pendingApprovals } from '../../conversations/approvals.js';
import { type Conversation, replyOf, type TurnLedger, type TurnRecord } from '../../conversations/conversation.js';
import type { Conversations } from '../../conversations/conversations.js';
import { type CardLives, Cards, isAnswered, termsOf } from '../../conversations/journal/cards.js';
import { doneActions, interrupted, isEffect, isUnderWay, outcomeOf } from '../../conversations/journal/effects.js';
import { Journal } from '../../conversations/journal/journal.js';
import { Reply } from '../../conversations/journal/reply.js';
import { type OtherTurns, Scope } from '../../conversations/journal/scope.js';
import type { CallStep } from '../../conversations/journal/step-record.js';
import { headingOf } from '../../conversations/loose-ends.js';
import type { SentAction } from '../../conversations/orphaned-actions.js';
import type { PromptLog } from '../../conversations/prompts/prompt-log.js';
import { turnSpan } from '../../platform/tracing/spans.js';
import { tracedRun } from '../../platform/tracing/tracing.js';
import { cancelApprovals } from './approvals.js';
import {
  dismiss,
  end,
  markReply,
  park,
  pendingCards,
  startNext,
  supersedeCards,
  supersedeRepeats,
} from './lifecycle.js';
import { mergeNotes, noteSideEffects, noteVerdicts } from './side-effects.js';

const WRITE_ATTEMPTS = 20;
const MAX_IDLE_MS = 120_000;

/** Those who watch a reply being written. `userId` is the one user who may. */
export interface Audience {
  draft(draft: Draft, userId: string): void;
  delta(delta: Delta, userId: string): void;
}

export interface RunSetting {
  conversations: Conversations;
  conversation: Conversation;
  turn: TurnRecord;
  owner: string;
  cardLives: CardLives;
  audience: Audience;
  log: Logger;
  /** False while the process drains: the next turn is then left to another. */
  mayStartNext(): boolean;
}

/** One run of a turn from the top, until it parks or ends. Every write checks that this run still holds the lease. */
export class TurnRun {
  readonly scope: Scope;
  readonly ledger: TurnLedger;
  readonly prompts: PromptLog;
  readonly #setting: RunSetting;
  readonly #journal: Journal;
  readonly #reply: Reply;
  readonly #cards: Cards;
  #stored: Message | undefined;
  #latest: Conversation;
  #firstTextMs: number | undefined;
  readonly #isFirstRun: boolean;
  /** The side effects that the stored journal shows as sent, with no result. */
  #underWay: SentAction[] = [];
  #trace: TurnRecord['trace'];
  #abandoned = false;

  constructor(setting: RunSetting) {
    const { conversation, turn, audience } = setting;
    this.#setting = setting;
    this.#stored = replyOf(conversation, turn);
    this.#latest = conversation;
    this.#firstTextMs = turn.firstTextMs;
    this.#isFirstRun = turn.steps.length === 0 && turn.retries === 0;
    this.#journal = new Journal(turn.steps, () => this.#checkpoint());
    this.#reply = new Reply(this.#stored?.parts ?? [], {
      draft: (parts) => this.#sendDraft(parts),
      delta: (partId, offset, text) =>
        audience.delta(
          { conversationId: conversation.id, messageId: turn.id, partId, offset, text },
          this.#latest.userId,
        ),
    });
    this.#cards = new Cards({ id: turn.id, cardLives: setting.cardLives }, this.#journal, this.#reply);
    this.scope = new Scope({
      journal: this.#journal,
      cards: this.#cards,
      reply: this.#reply,
      pageState: () => {
        const { page, pageAnswers, retries } = this.#latest.turns.find(({ id }) => id === turn.id) ?? turn;
        return { page, answers: pageAnswers, retries };
      },
      otherTurns: () => otherTurns(this.#latest, turn.id),
    });
    this.ledger = { pins: turn.pins, calls: [], agents: [], notes: { memory: [], uncertain: [] } };
    this.prompts = setting.conversations.prompts.logFor(conversation, turn);
    this.#noteUnderWay(conversation, turn.steps.filter(isUnderWay));
    this.observe(conversation);
  }

  /** Resolves to the conversation as this run left it, or to nothing if the run lost its lease. */
  execute(orchestrate: () => Promise<void>): Promise<Conversation | undefined> {
    const { conversations, conversation, turn } = this.#setting;
    const { id: turnId, tenantVersion, trace: follows } = turn;
    const heading = { tenant: conversation.tenant, conversationId: conversation.id, turnId, tenantVersion };
    const statusOf = (left?: Conversation): string | undefined => left && replyOf(left, turn)?.status;
    return tracedRun({ ...turnSpan({ ...heading, isResumed: !this.#isFirstRun }, statusOf), follows }, async (span) => {
      this.#trace = follows ?? span;
      const left = await this.#run(orchestrate);
      if (left) conversations.prompts.written(left, this.prompts);
      return left;
    });
  }

  async #run(orchestrate: () => Promise<void>): Promise<Conversation | undefined> {
    let finished = false;
    void orchestrate()
      .catch((error: unknown) => this.#fail(error))
      .then(() => {
        finished = true;
        this.#journal.halt();
      });
    await this.#journal.quiet;
    this.#reply.finish();
    // Taken now: an answer that lands before the write below takes its card off this list, and wakes nothing.
    const { awaited } = this.#cards;
    return this.#write((conversation, turn) => {
      const pending = pendingCards(conversation, turn);
      const waits = pending.some(({ id, kind }) => awaited.includes(id) && (!turn.ending || kind === 'approval'));
      this.#noteFirstText(this.#reply.settledParts);
      this.#record(conversation, turn, this.#reply.settledParts);
      turn.calls = this.ledger.calls;
      conversation.notes = mergeNotes(conversation.notes, this.ledger.notes);
      const answeredMeanwhile = cardsOf(replyOf(conversation, turn) ?? { parts: [] }).some(
        (card) => awaited.includes(card.id) && isAnswered(card),
      );
      if (answeredMeanwhile && !finished) turn.status = 'queued';
      else if (finished || !waits) end(conversation, turn);
      else park(conversation, turn);
      if (this.#setting.mayStartNext()) startNext(conversation);
      else conversation.lease = undefined;
    });
  }

  /** Takes in what others have written: answers, a stop, a new owner. */
  observe(conversation: Conversation): void {
    const turn = conversation.turns.find(({ id }) => id === this.#setting.turn.id);
    const stored = turn && replyOf(conversation, turn);
    if (conversation.lease?.owner !== this.#setting.owner || !turn || !stored) {
      this.abandon();
      return;
    }
    this.#stored = stored;
    this.#latest = conversation;
    this.#cards.observe(cardsOf(stored));
    if (turn.ending) this.#journal.halt();
  }

  /** Sends the whole draft, for a viewer who has just come. */
  publish(): void {
    this.#reply.publish();
  }

  /** Ends a run whose code has hung outside any step. */
  failIfStuck(): void {
    if (this.#journal.idleMs < MAX_IDLE_MS || this.#journal.halted) return;
    this.#fail(
      new Error('An agent did nothing for two minutes. Its waiting belongs in turn.step, which has a time limit.'),
    );
    this.#journal.halt();
  }

  /** Stops at once and writes nothing more. The next owner goes on from the last write. */
  abandon(): void {
    this.#abandoned = true;
    this.#journal.close();
    this.#reply.close();
  }

  /** Lets the actions that have been sent end, writes their outcomes, and leaves the rest of the turn to the next owner. */
  async windDown(): Promise<void> {
    await this.#journal.seal();
    this.abandon();
  }

  /** For an abandoned run: waits for its sent actions, and reports their outcomes if their conversation has been deleted. */
  async reportOrphans(): Promise<void> {
    await this.#journal.seal();
    for (const action of this.#underWay) {
      const record = this.#journal.records.filter(isEffect).find(({ key }) => key === action.step.key);
      // The journal drops a step that was marked and then not sent.
      const outcome = record ? outcomeOf(interrupted(record)) : 'refused';
      await this.#setting.conversations.looseEnds.orphans.report(action, outcome);
    }
  }

  #noteUnderWay(conversation: Conversation, steps: CallStep[]): void {
    const { turn } = this.#setting;
    const heading = headingOf(conversation, turn, replyOf(conversation, turn)?.createdAt);
    this.#underWay = steps.map((step) => ({ turn: heading, step }));
  }

  #fail(error: unknown): void {
    this.#setting.log.error({ err: error }, 'The turn failed');
    this.#reply.show(errorPart('error', 'internal'));
  }

  #noteFirstText(parts: Part[]): void {
    if (this.#isFirstRun && parts.some(({ type }) => type === 'text'))
      this.#firstTextMs ??= Date.now() - Date.parse(this.#setting.turn.createdAt);
  }

  #sendDraft(parts: Part[]): void {
    if (!this.#stored) return;
    const { conversation, audience } = this.#setting;
    this.#noteFirstText(parts);
    const visible = parts.filter(({ type, id }) => type !== 'card' || this.#cards.isStored(id));
    audience.draft(
      { conversationId: conversation.id, message: { ...this.#stored, parts: visible } },
      this.#latest.userId,
    );
  }

  async #checkpoint(): Promise<void> {
    await this.#write((conversation, turn) => {
      this.#record(conversation, turn, this.#reply.parts);
      const pending = pendingCards(conversation, turn).filter(({ kind }) => kind !== 'page');
      // A card is for the user who asked. If they signed in meanwhile, it is not theirs to answer.
      const isAnothers = conversation.userId !== turn.user.id;
      if (isAnothers) cancelApprovals(conversation, [turn]);
      if (pending.length > 0 && (turn.ending || isAnothers)) dismiss(conversation, turn, turn.ending ?? 'superseded');
      else if (pending.some(({ id }) => termsOf(turn.steps, id).held)) markReply(conversation, turn, 'waiting');
    });
  }

  #record(conversation: Conversation, turn: TurnRecord, parts: Part[]): void {
    const reply = markReply(conversation, turn, 'working');
    const stored = new Map(cardsOf(reply).map((card) => [card.id, card]));
    reply.parts = parts.map((part) => (part.type === 'card' ? (stored.get(part.id) ?? { ...part }) : part));
    noteVerdicts(conversation, turn, this.#journal.records);
    const advanced = noteSideEffects(conversation, turn, this.#journal.records);
    for (const step of advanced) {
      // Another turn's card may stand for the same action, and does not say that it may have run.
      if (outcomeOf(step) === 'unknown') supersedeCards(conversation, turn);
      if (outcomeOf(step) === 'done' || outcomeOf(step) === 'unknown') supersedeRepeats(conversation, turn, step);
    }
    conversation.notes = mergeNotes(conversation.notes, { done: doneActions(advanced) });
    const { pins, agents } = this.ledger;
    Object.assign(turn, { steps: this.#journal.records, pins, agents, firstTextMs: this.#firstTextMs });
    Object.assign(turn, { prompts: this.prompts.toRecord(turn.steps), trace: this.#trace });
    for (const held of pendingApprovals(conversation, [turn])) {
      if (!stored.has(held.card.id)) noteApproval(conversation, held);
    }
  }

  /** Outlasts a failover, so that a known outcome is not lost. The swap makes a late or repeated write harmless. */
  async #write(change: (conversation: Conversation, turn: TurnRecord) => void): Promise<Conversation | undefined> {
    const { conversations, owner, log } = this.#setting;
    for (let attempt = 1; !this.#abandoned; attempt++) {
      try {
        let underWay: CallStep[] = [];
        const written = await conversations.update(this.#setting.conversation.id, (conversation) => {
          const turn = conversation.turns.find(
            ({ id, status }) => id === this.#setting.turn.id && status === 'running',
          );
          if (this.#abandoned || conversation.lease?.owner !== owner || !turn)
            throw new FoyerError('conflict', 'The lease was lost.');
          change(conversation, turn);
          underWay = turn.steps.filter(isUnderWay);
        });
        this.#noteUnderWay(written, underWay);
        return written;
      } catch (error) {
        if (error instanceof FoyerError || attempt === WRITE_ATTEMPTS) this.abandon();
        if (error instanceof FoyerError) break;
        log.warn({ err: error }, 'The turn could not be written');
        await sleep(Math.min(1000, 50 * 2 ** attempt), undefined, { ref: false });
      }
    }
    return undefined;
  }
}

function otherTurns({ turns, notes }: Conversation, ownId: string): OtherTurns {
  const calls = turns.flatMap(({ id, status, calls }) => (id === ownId || status === 'ended' ? [] : calls));
  return { withStaff: calls.filter(isWithStaff).flatMap(({ action }) => action ?? []), notes };
}
