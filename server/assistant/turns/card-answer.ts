import type { CardAnswer, CardPart, FormField } from '../../../shared/cards.js';
import { FoyerError, type Problem } from '../../../shared/errors.js';
import type { JsonObject } from '../../../shared/json.js';
import { cardsOf, type Message } from '../../../shared/messages.js';
import { type Conversation, note, replyOf, type TurnRecord } from '../../conversations/conversation.js';
import { answeredArguments, termsOf } from '../../conversations/journal/cards.js';
import type { CardTerms } from '../../conversations/journal/step-values.js';
import { check } from '../../platform/schemas/check.js';
import { filledIn } from '../gateway/form-fields.js';
import { plainProblems, problemsText } from './form-problems.js';
import { moveReply, wake } from './lifecycle.js';

export interface OpenCard {
  turn: TurnRecord;
  card: CardPart;
  terms: CardTerms;
}

/** A card's id begins with the id of the reply that holds it. */
export function replyIdOf(cardId: string): string {
  return cardId.slice(0, cardId.indexOf('.'));
}

/** A card that waits for the user. No other is theirs to answer. */
export function findPendingCard(conversation: Conversation, cardId: string): OpenCard | undefined {
  const turn = conversation.turns.find(({ id }) => id === replyIdOf(cardId));
  const reply = turn && replyOf(conversation, turn);
  const card = reply && cardsOf(reply).find(({ id }) => id === cardId);
  const isOpen = card?.status === 'pending' && (card.answeredBy ?? 'user') === 'user';
  return turn && isOpen ? { turn, card, terms: termsOf(turn.steps, cardId) } : undefined;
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
    const problems = await formProblems({ card, terms }, values, conversation.tenant);
    if (problems.length > 0) throw new FoyerError('invalid_answer', problemsText(problems, card.fields), { problems });
    card.values = withPrefilled(card.fields, values);
  }
  card.status = accept ? 'accepted' : 'declined';
  const { id: cardId, kind, tool, status } = card;
  note(conversation, 'card_answered', { cardId, kind, tool, status, arguments: card.arguments });
  wake(conversation, turn);
}

/** What would be wrong with a form that was sent with these values, in words for the customer. */
export async function formProblems(
  { card, terms: { schema } }: { card: CardPart & { kind: 'form' }; terms: CardTerms },
  values: JsonObject,
  tenant: string,
): Promise<Problem[]> {
  if (!schema) return [];
  const answered = answeredArguments({ ...card, values: withPrefilled(card.fields, values) });
  return plainProblems((await check(schema, answered, { tenant })).problems, card.fields, schema);
}

/** Takes a message that has just been appended as a form's answer. The reply moves below it, and goes on from there. */
export async function applyTypedAnswer(
  conversation: Conversation,
  open: OpenCard,
  message: Message,
  { values, reason }: { values: JsonObject; reason?: string },
): Promise<void> {
  const { turn, card } = open;
  if (card.kind !== 'form') return;
  moveReply(conversation, turn, { position: message.position + 1, createdAt: message.createdAt });
  card.reason = reason;
  if (reason) card.fields = filledIn(card.fields, withPrefilled(card.fields, values));
  else await applyAnswer(conversation, open, { accept: true, values });
}

function withPrefilled(fields: FormField[], values: JsonObject): JsonObject {
  const given = fields.flatMap(({ name, value, required }) => {
    const answer = Object.hasOwn(values, name) ? values[name] : value;
    return answer === undefined || (answer === null && !required) ? [] : [[name, answer] as const];
  });
  return Object.fromEntries(given);
}

function isPhrase(typed: unknown, phrase: string): boolean {
  const fold = (text: string): string => text.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();
  return typeof typed === 'string' && fold(typed) === fold(phrase);
}
