import type { CardAnswer, CardPart } from '../../shared/cards.js';
import { FoyerError } from '../../shared/errors.js';
import { cardsOf } from '../../shared/messages.js';
import { type Conversation, note, replyOf, type TurnRecord } from '../conversations/conversation.js';
import { answeredArguments, type CardTerms, termsOf } from '../journal/cards.js';
import { check } from '../schemas/check.js';
import { wake } from './lifecycle.js';

export interface OpenCard {
  turn: TurnRecord;
  card: CardPart;
  terms: CardTerms;
}

/** A card's id begins with the id of the reply that holds it. */
export function replyIdOf(cardId: string): string {
  return cardId.slice(0, cardId.indexOf('.'));
}

export function findPendingCard(conversation: Conversation, cardId: string): OpenCard | undefined {
  const turn = conversation.turns.find(({ id }) => id === replyIdOf(cardId));
  const reply = turn && replyOf(conversation, turn);
  const card = reply && cardsOf(reply).find(({ id }) => id === cardId);
  return turn && card?.status === 'pending' ? { turn, card, terms: termsOf(turn.steps, cardId) } : undefined;
}

/** Stores an answer. Only a form keeps values: nothing that an answer carries can change what a confirm card stood for. */
export async function applyAnswer(
  conversation: Conversation,
  { turn, card, terms }: OpenCard,
  { accept, values = {} }: CardAnswer,
): Promise<void> {
  if (accept && card.kind === 'confirm' && card.phrase !== undefined && !isPhrase(values.phrase, card.phrase)) {
    const problems = [{ path: 'phrase', message: `must be "${card.phrase}"` }];
    throw new FoyerError('invalid_answer', `To confirm, type "${card.phrase}".`, { problems });
  }
  if (accept && card.kind === 'form') {
    const given = card.fields.flatMap(({ name, value, required }) => {
      const answer = Object.hasOwn(values, name) ? values[name] : value;
      return answer === undefined || (answer === null && !required) ? [] : [[name, answer] as const];
    });
    card.values = Object.fromEntries(given);
    const { tenant } = conversation;
    const problems = terms.schema ? (await check(terms.schema, answeredArguments(card), { tenant })).problems : [];
    if (problems.length > 0) {
      const listed = problems.map(({ path, message }) => `${path} ${message}`.trim()).join('; ');
      throw new FoyerError('invalid_answer', `The form is not complete: ${listed}.`, { problems });
    }
  }
  card.status = accept ? 'accepted' : 'declined';
  const { id: cardId, kind, tool, status } = card;
  note(conversation, 'card_answered', { cardId, kind, tool, status, arguments: card.arguments });
  wake(conversation, turn);
}

function isPhrase(typed: unknown, phrase: string): boolean {
  const fold = (text: string): string => text.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();
  return typeof typed === 'string' && fold(typed) === fold(phrase);
}
