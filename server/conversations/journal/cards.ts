import type { CardContent, CardPart } from '../../../shared/cards.js';
import type { JsonObject } from '../../../shared/json.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import type { Journal } from './journal.js';
import type { Reply } from './reply.js';
import { StepError, type StepRecord, suspended } from './step-record.js';
import type { CardTerms } from './step-values.js';

const HELD_CARD_MS = 5 * 60 * 1000;

export function termsOf(records: StepRecord[], cardId: string): CardTerms {
  const values = records.flatMap((step) => (step.kind === 'card' && step.value) || []);
  return values.find((value) => value.cardId === cardId) ?? {};
}

/** Names what a card asks for, whatever its wording. */
export function standsFor(card: Pick<CardContent, 'kind' | 'tool' | 'arguments'>): string {
  return fingerprint([card.kind, card.tool, card.arguments ?? null]);
}

/** A form's values, laid over the arguments that it had no field for. A field that was emptied is left out. */
export function answeredArguments({ arguments: given = {}, fields, values }: CardPart & { kind: 'form' }): JsonObject {
  const unasked = Object.entries(given).filter(([name]) => !fields.some((field) => field.name === name));
  return { ...Object.fromEntries(unasked), ...values };
}

/** How long a card waits, by who answers it. In milliseconds. */
export type CardLives = Record<'user' | 'staff', number>;

/** Whether a card's branch goes on from it. An approval that ran out does, so that the customer is told. */
export function isAnswered({ kind, status }: CardPart): boolean {
  return status === 'accepted' || status === 'declined' || (kind === 'approval' && status === 'expired');
}

/** The one way for a turn to wait on a person or a page. */
export class Cards {
  readonly #turnId: string;
  readonly #lives: CardLives;
  readonly #journal: Journal;
  readonly #reply: Reply;
  readonly #stored = new Map<string, CardPart>();
  readonly #waiting = new Map<string, () => void>();

  constructor(turn: { id: string; cardLives: CardLives }, journal: Journal, reply: Reply) {
    this.#turnId = turn.id;
    this.#lives = turn.cardLives;
    this.#journal = journal;
    this.#reply = reply;
  }

  /** The cards that a branch is suspended on. */
  get awaited(): string[] {
    return [...this.#waiting.keys()];
  }

  isStored(cardId: string): boolean {
    return this.#stored.has(cardId);
  }

  /** Resolves when the card is answered. Any other end suspends the branch, unless the card is held. */
  async raise(
    position: { key: string; branch: string; confirmed?: boolean },
    content: CardContent,
    terms: CardTerms = {},
  ): Promise<CardPart | undefined> {
    if (terms.held && this.#journal.halted && !position.confirmed) return undefined;
    const id = `${this.#turnId}.${fingerprint(position.key).slice(0, 12)}`;
    const stoodFor = standsFor(content);
    const answeredBy = content.kind === 'approval' ? 'staff' : content.kind === 'page' ? 'page' : 'user';
    const lifeMs = terms.page?.takeMs ?? (terms.held || answeredBy === 'page' ? HELD_CARD_MS : this.#lives[answeredBy]);
    const begin = (): CardTerms & { cardId: string } => {
      const expiresAt = new Date(Date.now() + lifeMs).toISOString();
      this.#reply.show({ ...content, type: 'card', id, status: 'pending', answeredBy, expiresAt });
      return { ...terms, cardId: id };
    };
    const spec = { ...position, kind: 'card', label: content.title, fingerprint: stoodFor, timeoutMs: 0 } as const;
    const answered = this.#journal.wait(spec, begin, () => this.#answered(id));
    // A request that is held open must end when this run does, or its outcome would never be known.
    await (terms.held ? Promise.race([answered, this.#journal.ceased]) : answered);
    const card = this.#stored.get(id);
    if (!card && terms.held) return undefined;
    if (!card) throw new StepError('replay_differs', `The card of step ${position.key} is gone.`);
    return terms.held || isAnswered(card) ? card : suspended();
  }

  /** Takes in the cards as they are stored now, and wakes the branches whose cards have an answer. */
  observe(cards: CardPart[]): void {
    for (const card of cards) {
      if (this.#stored.get(card.id)?.status === card.status) continue;
      this.#stored.set(card.id, card);
      this.#reply.show(card);
      if (card.status === 'pending') continue;
      this.#waiting.get(card.id)?.();
      this.#waiting.delete(card.id);
    }
  }

  #answered(id: string): Promise<void> {
    if (this.#stored.get(id)?.status !== 'pending') return Promise.resolve();
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }
}
