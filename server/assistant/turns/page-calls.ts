import type { CardPart } from '../../../shared/cards.js';
import type { Responses } from '../../../shared/events.js';
import { OPEN_PAGE } from '../../../shared/page-tools.js';
import type { Request } from '../../../shared/requests.js';
import type { Caller } from '../../../shared/user.js';
import type { Conversation, TurnRecord } from '../../conversations/conversation.js';
import { termsOf } from '../../conversations/journal/cards.js';
import { replyIdOf } from './card-answer.js';
import { markReply, pendingCards, wake } from './lifecycle.js';
import type { UserChanges } from './user-changes.js';

/** What a page does with a card that stands for a call to it. */
export class PageCalls {
  readonly #changes: UserChanges;

  constructor(changes: UserChanges) {
    this.#changes = changes;
  }

  /**
   * Lets one page load run a call, and says whether it is this one. The conversation's compare-and-swap keeps the first
   * taker, whichever process it reached, and the card's expiry rules out a late one.
   */
  async take(
    caller: Caller,
    { conversationId, cardId, tab, load }: Request<'page:take'>,
  ): Promise<Responses['page:take']> {
    let granted = false;
    await this.#changes.apply(caller, conversationId, (conversation) => {
      const open = findPageCard(conversation, cardId, tab);
      if (open && !open.card.takenBy) {
        const { turn, card } = open;
        card.takenBy = load;
        card.expiresAt = new Date(Date.now() + (termsOf(turn.steps, cardId).page?.runMs ?? 0)).toISOString();
        markReply(conversation, turn, 'working');
      }
      granted = open?.card.takenBy === load;
    });
    return { granted };
  }

  /** Keeps the first answer to a call that was taken. It goes on the turn, so that no other tab is sent it. */
  answer(caller: Caller, { conversationId, cardId, page, outcome }: Request<'page:answer'>): Promise<{ seq: number }> {
    return this.#changes.apply(caller, conversationId, (conversation) => {
      const open = findPageCard(conversation, cardId, page.tab);
      if (!open?.card.takenBy) return;
      const { turn, card } = open;
      card.status = 'accepted';
      // The customer may have acted in another tab since this one was asked.
      if (turn.page?.tab === page.tab) turn.page = page;
      turn.pageAnswers = { ...turn.pageAnswers, [cardId]: { outcome, tools: turn.page?.tools ?? [] } };
      wake(conversation, turn);
    });
  }

  /** On another origin a tab has another name. Says whether the call was still the old name's, which it is only once. */
  async move(
    caller: Caller,
    { conversationId, cardId, tab }: { conversationId: string; cardId: string; tab: string },
    newTab: string,
  ): Promise<boolean> {
    let moved = false;
    await this.#changes.apply(caller, conversationId, (conversation) => {
      const open = newTab === tab ? undefined : findPageCard(conversation, cardId, tab);
      moved = open !== undefined;
      if (!open) return;
      open.card.tab = newTab;
      if (open.turn.page?.tab === tab) open.turn.page.tab = newTab;
      markReply(conversation, open.turn, 'working');
    });
    return moved;
  }
}

/** The call to open a page that this page load has taken, while it waits for that page. */
export function pageBeingOpened(conversation: Conversation, load: string): (CardPart & { kind: 'page' }) | undefined {
  return conversation.turns
    .flatMap((turn) => pendingCards(conversation, turn))
    .filter((card) => card.kind === 'page')
    .find(({ tool, takenBy }) => tool === OPEN_PAGE && takenBy === load);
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
