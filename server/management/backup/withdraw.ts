import type { Db } from 'mongodb';
import type { CardPart } from '../../../shared/cards.js';
import { cardsOf, type ErrorPart, type Message } from '../../../shared/messages.js';
import { end, markReply } from '../../assistant/turns/lifecycle.js';
import { mergeNotes } from '../../assistant/turns/side-effects.js';
import type { ArchivedMessage } from '../../conversations/archive.js';
import type { Conversation, TurnRecord } from '../../conversations/conversation.js';
import { type ConversationDocument, fromDocument, toDocument } from '../../conversations/conversation-document.js';
import { standsFor } from '../../conversations/journal/cards.js';
import { outcomeOf } from '../../conversations/journal/effects.js';
import { swapsIn } from '../../conversations/swaps.js';

// Whatever was unfinished when a backup was taken may have finished since, and nothing in the backup can say.

const NOTICE =
  'This chat was restored from a backup, so this request was withdrawn. It may already have gone through. Please check before you try again.';

/** Resolves to the number of conversations in which a request was withdrawn. */
export async function withdrawAll(db: Db): Promise<number> {
  const told = new Set<string>();
  const conversations = db.collection<ConversationDocument>('conversations');
  const swap = swapsIn(conversations);
  for await (const before of conversations.find()) {
    const conversation = fromDocument(before);
    if (withdrawTurns(conversation) > 0) told.add(conversation.id);
    const offers = conversation.messages.filter(withdrawRetry);
    if (!told.has(conversation.id) && offers.length === 0) continue;
    conversation.seq++;
    conversation.lease = undefined;
    await swap(before, toDocument(conversation, before.version + 1));
  }
  const archive = db.collection<ArchivedMessage>('messages');
  for await (const stored of archive.find({ message: /"retry":true/ }, { projection: { message: 1 } })) {
    const message: Message = JSON.parse(stored.message);
    if (withdrawRetry(message))
      await archive.updateOne({ _id: stored._id }, { $set: { message: JSON.stringify(message) } });
  }
  return told.size;
}

function withdrawTurns(conversation: Conversation): number {
  conversation.turns.push(...(conversation.handoffs?.held.splice(0) ?? []).map(({ turn }) => turn));
  const unfinished = conversation.turns.filter(({ status }) => status !== 'ended');
  for (const turn of unfinished) {
    const reply = markReply(conversation, turn, 'working');
    doubtCards(conversation, turn, reply);
    reply.parts.push(noticeFor(reply));
    end(conversation, turn);
  }
  return unfinished.length;
}

/** The action of a confirm or approval card that had not been sent becomes an unknown outcome, for staff, the model and its next card. */
function doubtCards(conversation: Conversation, turn: TurnRecord, reply: Message): void {
  const nameOf = (call: Pick<TurnRecord['calls'][number], 'tool' | 'arguments'>): string =>
    standsFor({ ...call, kind: 'confirm' });
  for (const card of cardsOf(reply)) {
    if (!permits(card) || card.risk === 'read' || card.status === 'declined') continue;
    const name = nameOf(card);
    const call = turn.calls.findLast((made) => nameOf(made) === name);
    const sent = turn.steps.findLast((step) => step.call && nameOf(step.call) === name);
    const hasEnded = call ? call.outcome !== 'dismissed' : false;
    const wasSent = card.status === 'accepted' && sent?.call !== undefined && outcomeOf(sent) !== 'refused';
    if (hasEnded || wasSent) continue;
    const { tool, arguments: args } = card;
    if (call) call.outcome = 'unknown';
    else turn.calls.push({ agent: turn.agents.at(-1) ?? '', tool, arguments: args, outcome: 'unknown' });
    conversation.notes = mergeNotes(conversation.notes, { uncertain: [name] });
  }
}

/** A retry would go on from the reply's accepted cards. Says whether the reply offered one. */
function withdrawRetry(reply: Message): boolean {
  const offers = reply.parts.filter((part) => part.type === 'error' && part.retry);
  for (const offer of offers) Object.assign(offer, { retry: false });
  const couldAct = cardsOf(reply).some((card) => permits(card) && card.status === 'accepted');
  if (offers.length > 0 && couldAct && !reply.parts.some(({ id }) => id === 'restored'))
    reply.parts.push(noticeFor(reply));
  return offers.length > 0;
}

/** Accepting it lets a call be sent. */
function permits(card: CardPart): card is CardPart & { kind: 'confirm' | 'approval' } {
  return card.kind === 'confirm' || card.kind === 'approval';
}

function noticeFor(reply: Message): ErrorPart {
  const subject = cardsOf(reply).at(-1)?.title;
  const message = subject ? `${subject}: ${NOTICE}` : NOTICE;
  return { type: 'error', id: 'restored', code: 'outcome_unknown', message, subject, retry: false };
}
