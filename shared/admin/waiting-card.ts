import type { CardPart } from '../cards.js';
import { cardsOf, type Message } from '../messages.js';

/** The card that a trial goes on from: the latest that waits for the customer, or else the oldest that waits for staff. */
export function waitingCard(messages: Message[]): CardPart | undefined {
  const pending = messages.flatMap(cardsOf).filter(({ status, kind }) => status === 'pending' && kind !== 'page');
  return pending.findLast(({ kind }) => kind !== 'approval') ?? pending[0];
}
