import type { Handoff } from '../../shared/events.js';
import { queueKeys } from './approvals.js';
import type { Conversation } from './conversation.js';
import type { Digest } from './digest.js';
import { dueAt } from './due.js';
import type { SearchEntry } from './search/entry.js';

const EMPTY_LIFE_MS = 24 * 60 * 60 * 1000;

/** A conversation as it is stored: JSON text, beside the fields that queries need. */
export interface ConversationDocument {
  _id: string;
  /** Goes up with every write, and every write names the version that it read. */
  version: number;
  state: string;
  tenant: string;
  userId: string;
  title: string;
  seq: number;
  createdAt: Date;
  updatedAt: Date;
  handoff?: Handoff['status'] | 'ended';
  /** The queue's key for each approval that waits. */
  approvals?: string[];
  unread?: Conversation['unread'];
  /** Renewed on its own, without a new version. */
  lease?: { owner: string; until: number };
  dueAt?: Date;
  /** A conversation that never gets a message is removed at this time. */
  emptyUntil?: Date;
  /** Written on its own, without a new version. Every change removes `digestedBy`, which marks these two as current. */
  digest?: Digest;
  search?: SearchEntry;
  digestedBy?: number;
}

export function toDocument(conversation: Conversation, version: number): ConversationDocument {
  const { lease, ...state } = conversation;
  const { id, tenant, userId, title, seq } = conversation;
  return {
    _id: id,
    version,
    state: JSON.stringify(state),
    tenant,
    userId,
    title,
    seq,
    lease,
    createdAt: new Date(conversation.createdAt),
    updatedAt: new Date(conversation.updatedAt),
    handoff: conversation.handoff?.status ?? (conversation.handoffs && 'ended'),
    approvals: queueKeys(conversation),
    unread: conversation.unread,
    dueAt: dueAt(conversation),
    emptyUntil: conversation.seq === 0 ? new Date(Date.now() + EMPTY_LIFE_MS) : undefined,
    digestedBy: undefined,
  };
}

/** A copy that the caller may change. */
export function fromDocument({ state, lease }: ConversationDocument): Conversation {
  return { ...JSON.parse(state), lease: lease && { ...lease } };
}
