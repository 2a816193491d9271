import type { CardPart } from '../../../shared/cards.js';
import { OPEN_PAGE } from '../../../shared/page-tools.js';
import type { Request } from '../../../shared/requests.js';
import type { Conversation, TurnRecord } from '../../conversations/conversation.js';
import { termsOf } from '../../conversations/journal/cards.js';
import { replyIdOf } from './card-answer.js';
import { markReply, pendingCards, wake } from './lifecycle.js';

/**
 * Lets one page load run a call, and says whether it is this one. The conversation's compare-and-swap keeps the first
 * taker, whichever process it reached, and the card's expiry rules out a late one.
 */
export function takePageCall(conversation: Conversation, { cardId, tab, load }: Request<'page:take'>): boolean {
  const open = findPageCard(conversation, cardId, tab);
  if (!open) return false;
  const { turn, card } = open;
  if (!card.takenBy) {
    card.takenBy = load;
    card.expiresAt = new Date(termsOf(turn.steps, cardId).page?.until ?? 0).toISOString();
    markReply(conversation, turn, 'working');
  }
  return card.takenBy === load;
}

/** Keeps the first answer to a call that was taken. It goes on the turn, so that no other tab is sent it. */
export function answerPageCall(conversation: Conversation, { cardId, page, outcome }: Request<'page:answer'>): void {
  const open = findPageCard(conversation, cardId, page.tab);
  if (!open?.card.takenBy) return;
  const { turn, card } = open;
  card.status = 'accepted';
  turn.page = page;
  turn.pageAnswers = { ...turn.pageAnswers, [cardId]: { outcome, tools: page.tools } };
  wake(conversation, turn);
}

/** The call to open a page that this page load has taken, while it waits for that page. */
export function pageBeingOpened(conversation: Conversation, load: string): (CardPart & { kind: 'page' }) | undefined {
  return conversation.turns
    .flatMap((turn) => pendingCards(conversation, turn))
    .filter((card) => card.kind === 'page')
    .find(({ tool, takenBy }) => tool === OPEN_PAGE && takenBy === load);
}

/** On another origin a tab has another name. Says whether the call was still the old name's, which it is only once. */
export function movePageCall(
  conversation: Conversation,
  { cardId, tab }: { cardId: string; tab: string },
  newTab: string,
): boolean {
  const open = findPageCard(conversation, cardId, tab);
  if (!open || newTab === tab) return false;
  open.card.tab = newTab;
  markReply(conversation, open.turn, 'working');
  return true;
}

function findPageCard(
  conversation: Conversation,
  cardId: string,
  tab: string,
): { turn: TurnRecord; card: CardPart & { kind: 'page' } } | undefined {
  const turn = conversation.turns.find(({ id }) => id === replyIdOf(cardId));
  const card = turn && pendingCards(conversation, turn).find(({ id }) => id === cardId);
  return turn && card?.kind === 'page' && card.tab === tab ? { turn, card } : undefined;
}
