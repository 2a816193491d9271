import { readApprovalId } from '../../shared/admin/approval-id.js';
import {
  type Approval,
  type ApprovalsApi,
  approvalDecisionSchema,
  approvalQuerySchema,
} from '../../shared/admin/approvals.js';
import { idSchema } from '../../shared/admin/tenants.js';
import { FoyerError } from '../../shared/errors.js';
import { decide } from '../assistant/turns/approvals.js';
import type { Turns } from '../assistant/turns/turns.js';
import { findApproval, noSuchApproval, waitingApprovals } from '../conversations/approval-queue.js';
import { pendingApprovals } from '../conversations/approvals.js';
import type { Conversation } from '../conversations/conversation.js';
import type { Conversations } from '../conversations/conversations.js';
import { parseInput } from '../platform/schemas/parse-input.js';

/** Another tenant's approval is reported exactly as one that does not exist. */
export function approvalsApi(
  { conversations, turns }: { conversations: Conversations; turns: Pick<Turns, 'change'> },
  tenant: string,
): ApprovalsApi {
  const placeOf = (id: unknown): ReturnType<typeof readApprovalId> =>
    readApprovalId(parseInput("The approval's id", idSchema, id));
  const find = async (conversation: Conversation, id: string): Promise<Approval> => {
    if (conversation.tenant !== tenant) throw noSuchApproval();
    return findApproval(conversations.archive, conversation, id);
  };

  return {
    list: async (query = {}) =>
      waitingApprovals(conversations, tenant, parseInput('approvals.list', approvalQuerySchema, query)),

    get: async (id) => find(await conversations.read(placeOf(id).conversationId).catch(rethrowAsApproval), id),

    decide: async (id, given) => {
      const { conversationId, cardId } = placeOf(id);
      const decision = parseInput('approvals.decide', approvalDecisionSchema, given);
      const decided = await turns
        .change(conversationId, async (draft) => {
          const approval = await find(draft, id);
          const held = pendingApprovals(draft).find(({ card }) => card.id === cardId);
          if (!held) throw new FoyerError('conflict', whyClosed(approval));
          decide(draft, held, decision);
        })
        .catch(rethrowAsApproval);
      return find(decided, id);
    },
  };
}

function rethrowAsApproval(error: unknown): never {
  throw error instanceof FoyerError && error.code === 'not_found' ? noSuchApproval() : error;
}

function whyClosed({ status, decision }: Approval): string {
  if (decision) return `${decision.operator ?? 'Someone'} has already ${status} this request.`;
  if (status === 'withdrawn') return 'The customer has withdrawn this request.';
  return status === 'expired' ? 'This request has expired.' : 'This request has been cancelled.';
}
