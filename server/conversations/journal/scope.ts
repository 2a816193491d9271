import type { ApprovalCard, ApprovalCardContent, CardContent, CardPart } from '../../../shared/cards.js';
import type { PageCardContent } from '../../../shared/page-tools.js';
import type { CallNotes, TurnRecord } from '../conversation.js';
import type { DoneCall } from '../earlier-calls.js';
import type { Cards } from './cards.js';
import type { StepControl } from './deadline.js';
import { doneActions } from './effects.js';
import type { Journal, StepLimits } from './journal.js';
import type { Reply } from './reply.js';
import { rewind } from './rewind.js';
import { type CallStep, StepError, type StepHead, type StepValue } from './step-record.js';
import type { CardTerms } from './step-values.js';

/** A step that reads Foyer's own state. */
export const CHECK = { kind: 'check', timeoutMs: 30_000 } as const;

/** What the conversation's other turns have done by now. */
export interface OtherTurns {
  /** The fingerprints of their actions that wait for staff. */
  withStaff: string[];
  notes: CallNotes;
}

/** How the turn's page stands now. */
export interface PageState extends Pick<TurnRecord, 'page' | 'retries'> {
  answers: TurnRecord['pageAnswers'];
}

interface TurnRecorders {
  pageState(): PageState;
  otherTurns(): OtherTurns;
  journal: Journal;
  cards: Cards;
  reply: Reply;
}

interface Position {
  key: string;
  branch: string;
  /** A branch's time limit, and how much of it its steps have used. */
  clock?: { limitMs: number; spentMs: number };
}

/** A position in a turn. Everything below the turn gets one, and takes its steps and raises its cards there. */
export class Scope {
  readonly #turn: TurnRecorders;
  readonly #position: Position;
  readonly #counts = new Map<string, number>();

  constructor(turn: TurnRecorders, position: Position = { key: '', branch: '' }) {
    this.#turn = turn;
    this.#position = position;
  }

  get key(): string {
    return this.#position.key;
  }

  get reply(): Reply {
    return this.#turn.reply;
  }

  /** Resolves when this run has parked, ended or been stopped. Code that it left suspended never goes on. */
  get over(): Promise<void> {
    return this.#turn.journal.quiet;
  }

  /** Whether a retry would redo any step. */
  get canRewind(): boolean {
    const { records } = this.#turn.journal;
    return rewind(records).length < records.length;
  }

  /** Whether the journal holds the step or card at this position, so that taking it now would only replay it. */
  get isRecorded(): boolean {
    return this.#turn.journal.has(this.key);
  }

  /** The turn raises no more cards, and starts only what the customer has confirmed. */
  get isEnding(): boolean {
    return this.#turn.journal.halted;
  }

  /** The actions that this turn has done, as `doneActions` gives them. A replay sees those of its later steps too. */
  get doneActions(): [fingerprint: string, at: string][] {
    return doneActions(this.#turn.journal.records);
  }

  /** It differs from run to run, so read it inside a step. */
  get otherTurns(): OtherTurns {
    return this.#turn.otherTurns();
  }

  /** It differs from run to run, so read it inside a step. */
  get pageState(): PageState {
    return this.#turn.pageState();
  }

  /** The calls that this turn has done, in all its branches, as rules may know them. */
  get doneCalls(): DoneCall[] {
    return this.#turn.journal.records.flatMap((step) => {
      if (!step.call || step.value?.status !== 'done') return [];
      const { tool, source, arguments: args } = step.call;
      const { result, page, at = new Date(step.startedAt).toISOString() } = step.value;
      return { tool, source, arguments: args, result: page ? null : result, at };
    });
  }

  /** Whether a person was asked below this position. Once the work there has ended, every replay says the same. */
  get hasCard(): boolean {
    return this.#turn.journal.records.some(
      (step) => step.kind === 'card' && !step.value?.page && step.key.startsWith(`${this.key}/`),
    );
  }

  settleUnreached(): CallStep[] {
    return this.#turn.journal.settleUnreached();
  }

  count(kind: StepHead['kind']): number {
    return this.#turn.journal.count(kind);
  }

  at(name: string): Scope {
    return new Scope(this.#turn, { ...this.#position, key: this.#below(name) });
  }

  /** `name-1`, then `name-2`, and so on. */
  next(name: string): Scope {
    const count = (this.#counts.get(name) ?? 0) + 1;
    this.#counts.set(name, count);
    return this.at(`${name}-${count}`);
  }

  /** A line of work that needs nothing from its siblings, so a retry can redo it alone. Time on a card does not count against `limitMs`. */
  branch(name: string, limitMs?: number): Scope {
    const key = this.#below(name);
    return new Scope(this.#turn, { key, branch: key, clock: limitMs ? { limitMs, spentMs: 0 } : this.#position.clock });
  }

  /** Runs `work` once. Its value, which must be JSON and is never to be changed, or its `StepError`, is journaled. */
  async step<Head extends StepHead, Value extends StepValue<Head>>(
    options: Head & Partial<StepLimits>,
    work: (control: StepControl) => Promise<Value>,
  ): Promise<Value> {
    const { key, branch, clock } = this.#position;
    const spentMs = clock?.spentMs ?? 0;
    const exempt = options.kind === 'effect' || options.confirmed;
    const remainingMs = clock && !exempt ? clock.limitMs - spentMs : Number.POSITIVE_INFINITY;
    const timeoutMs = Math.min(options.timeoutMs ?? Number.POSITIVE_INFINITY, remainingMs);
    const record = await this.#turn.journal.step({ ...options, key, branch, timeoutMs }, work);
    if (clock) clock.spentMs = Math.max(clock.spentMs, spentMs + (record.ms ?? 0));
    if (record.error) throw new StepError(record.error.code, record.error.message);
    // The journal holds what this same step returned.
    return record.value as Value;
  }

  /** Suspends this branch until the customer answers. Resolves to the card if it was accepted. */
  async card(content: CardContent, terms?: CardTerms): Promise<CardPart | undefined> {
    const { key, branch } = this.#position;
    const card = await this.#turn.cards.raise({ key, branch }, content, terms);
    return card?.status === 'accepted' ? card : undefined;
  }

  /** Suspends this branch until the wait for staff ends. A `confirmed` call is put to them even if the turn is ending. */
  async approval(content: ApprovalCardContent, terms: CardTerms, confirmed: boolean): Promise<ApprovalCard> {
    const { key, branch } = this.#position;
    // It resolves to the card that it raised, and to nothing only for a held one.
    return (await this.#turn.cards.raise({ key, branch, confirmed }, content, terms)) as ApprovalCard;
  }

  /** For use inside a step: resolves to the card when it has ended, or when this run does. A `sent` one is raised even if the turn is ending. */
  async pageCard(
    content: PageCardContent,
    page: CardTerms['page'],
    sent: boolean,
  ): Promise<(CardPart & PageCardContent) | undefined> {
    const { key, branch } = this.#position;
    const card = await this.#turn.cards.raise({ key, branch, confirmed: sent }, content, { held: true, page });
    return card?.kind === 'page' ? card : undefined;
  }

  #below(name: string): string {
    return this.key ? `${this.key}/${name}` : name;
  }
}
