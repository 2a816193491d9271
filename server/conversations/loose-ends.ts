import type { FollowUp } from '../../shared/admin/conversations.js';
import type { Collections } from '../platform/database/collections.js';
import type { Events } from '../platform/events/events.js';
import type { Archive } from './archive.js';
import { type Conversation, replyOf, type TurnRecord } from './conversation.js';
import { type ConversationDocument, fromDocument } from './conversation-document.js';
import { isEffect, isUnderWay, outcomeOf, uncertainActions } from './journal/effects.js';
import type { StepCall } from './journal/step-record.js';
import { KeptOutcomes, type Owner, type TurnHeading } from './kept-outcomes.js';
import { OrphanedActions, type SentAction } from './orphaned-actions.js';
import { withoutSecrets } from './secrets.js';

/** Marks stand beside a conversation's state, so they need no version. */
export type FollowedUp = ConversationDocument & { followUps?: (FollowUp & { turnId: string })[] };

/** What must outlive a deleted conversation: its unchecked unknown outcomes, and its actions that are under way. */
export class LooseEnds {
  readonly kept: KeptOutcomes;
  readonly orphans: OrphanedActions;

  constructor(
    collections: Collections,
    events: Pick<Events, 'tell' | 'keep'>,
    exists: (id: string) => Promise<boolean>,
  ) {
    this.kept = new KeptOutcomes(collections);
    this.orphans = new OrphanedActions(collections, { events, kept: this.kept, exists });
  }

  /** Copies them out of a conversation that is about to be deleted, and gives the actions that are under way. */
  async rescue(document: FollowedUp, archive: Archive): Promise<SentAction[]> {
    const conversation = fromDocument(document);
    const held = conversation.turns.map((turn) => ({ turn, reply: replyOf(conversation, turn) }));
    const archived = await archive.uncertainTurns(conversation.id);
    for (const { turn, reply } of [...held, ...archived]) {
      const calls = withoutSecrets(unknownCalls(turn), reply ? [reply] : []);
      if (calls.length > 0 && !document.followUps?.some(({ turnId }) => turnId === turn.id))
        await this.kept.add(headingOf(conversation, turn, reply?.createdAt), calls);
    }
    const underWay = held.flatMap(({ turn, reply }) =>
      turn.steps.filter(isUnderWay).map((step) => ({
        turn: headingOf(conversation, turn, reply?.createdAt),
        step: withoutSecrets(step, conversation.messages),
      })),
    );
    await this.orphans.adopt(underWay);
    return underWay;
  }

  async moveUser(tenant: string, fromId: string, toId: string): Promise<void> {
    await this.orphans.moveUser(tenant, fromId, toId);
    await this.kept.moveUser(tenant, fromId, toId);
  }

  /** Comes after the owner's conversations, and before the audit log and the webhooks, to which a report writes. */
  async erase(owner: Owner): Promise<void> {
    await this.orphans.erase(owner);
    await this.kept.erase(owner);
  }
}

export function headingOf(conversation: Conversation, turn: TurnRecord, at = turn.createdAt): TurnHeading {
  const { id: conversationId, tenant, userId } = conversation;
  return { tenant, conversationId, turnId: turn.id, userId, userName: turn.user.name ?? turn.user.email, at };
}

/** A turn's `calls` are written when it pauses or ends. Until then only its journal knows. */
function unknownCalls({ status, calls, steps }: TurnRecord): StepCall[] {
  const listed = calls.filter(({ outcome }) => outcome === 'unknown');
  const uncertain = status === 'ended' ? [] : uncertainActions(steps);
  const journaled = steps
    .filter(isEffect)
    .filter((step) => outcomeOf(step) === 'unknown' && uncertain.includes(step.fingerprint));
  return [...listed, ...journaled.map(({ call }) => call)];
}
