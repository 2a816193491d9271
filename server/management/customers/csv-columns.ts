import type { Approval } from '../../../shared/admin/approvals.js';
import type { UnknownOutcome } from '../../../shared/admin/conversations.js';
import type { UserSummary } from '../../../shared/admin/customers.js';
import type { AuditEntry } from '../../../shared/admin/events.js';
import type { Gap } from '../../../shared/admin/insights.js';
import { argumentsText } from '../../conversations/call-lines.js';
import type { ConversationDocument } from '../../conversations/conversation-document.js';
import { outcomeNow } from '../../conversations/digest.js';
import type { Columns } from './csv-file.js';

const time = (iso: string | undefined): Date | undefined => (iso ? new Date(iso) : undefined);

export function conversationColumns(quietMinutes?: number): Columns<ConversationDocument> {
  return {
    Conversation: ({ _id }) => _id,
    Title: ({ title }) => title,
    'Customer id': ({ userId }) => userId,
    Name: ({ search }) => search?.name,
    Email: ({ search }) => search?.email,
    'Email left in the chat': ({ search }) => search?.leftEmail,
    'Began (UTC)': ({ createdAt }) => createdAt,
    'Last message (UTC)': ({ updatedAt }) => updatedAt,
    Outcome: ({ digest }) => digest && outcomeNow(digest, quietMinutes),
    Agent: ({ digest }) => (digest?.agent === '-' ? undefined : digest?.agent),
    'Hand-off': ({ handoff }) => handoff,
    Actions: ({ digest }) => digest?.actions ?? 0,
    'Rated helpful': ({ search }) => search?.marks.includes('up'),
    'Rated not helpful': ({ search }) => search?.marks.includes('down'),
    'Unknown outcome': ({ search }) => search?.marks.includes('unknown'),
  };
}

export const USER_COLUMNS: Columns<UserSummary> = {
  'Customer id': ({ id }) => id,
  Name: ({ name }) => name,
  Email: ({ email }) => email,
  'Email left in the chat': ({ leftEmail }) => leftEmail,
  'Signed in': ({ signedIn }) => signedIn,
  Conversations: ({ conversations }) => conversations,
  'First conversation (UTC)': ({ firstAt }) => time(firstAt),
  'Last message (UTC)': ({ lastAt }) => time(lastAt),
};

export const AUDIT_COLUMNS: Columns<AuditEntry> = {
  'Time (UTC)': ({ at }) => time(at),
  Type: ({ type }) => type,
  Who: whoMade,
  What: (entry) => ('action' in entry ? entry.action : entry.tool),
  Result: resultOf,
  'Customer id': (entry) => ('userId' in entry ? entry.userId : 'about' in entry ? entry.about : undefined),
  Conversation: (entry) => ('conversationId' in entry ? entry.conversationId : undefined),
  Entry: (entry) => argumentsText(JSON.parse(JSON.stringify(entry))),
};

function whoMade(entry: AuditEntry): string | undefined {
  if (entry.type === 'contract_reviewed') return entry.by;
  if (entry.type !== 'managed') return entry.type === 'approval' ? entry.operator : undefined;
  const { actor } = entry;
  if (actor.kind === 'staff') return `${actor.name} <${actor.email}>`;
  return actor.kind === 'key' ? `The key ${actor.name}` : 'The admin key';
}

function resultOf(entry: AuditEntry): string | undefined {
  if (entry.type === 'side_effect') return entry.outcome;
  if (entry.type === 'rule') return entry.verdict;
  return 'status' in entry ? entry.status : undefined;
}

export const UNKNOWN_OUTCOME_COLUMNS: Columns<UnknownOutcome> = {
  'Time (UTC)': ({ at }) => time(at),
  'Customer id': ({ userId }) => userId,
  Customer: ({ userName }) => userName,
  Conversation: ({ conversationId }) => conversationId,
  Tools: ({ actions }) => actions.map(({ tool }) => tool).join('\n'),
  Arguments: ({ actions }) => actions.map((action) => argumentsText(action.arguments)).join('\n'),
  'Followed up (UTC)': ({ followUp }) => time(followUp?.at),
  By: ({ followUp }) => followUp?.by,
  Note: ({ followUp }) => followUp?.note,
};

export const APPROVAL_COLUMNS: Columns<Approval> = {
  'Asked (UTC)': ({ createdAt }) => time(createdAt),
  'Expires (UTC)': ({ expiresAt }) => time(expiresAt),
  'Customer id': ({ userId }) => userId,
  Customer: ({ userName }) => userName,
  Request: ({ card }) => card.title,
  Tool: ({ tool }) => tool,
  Arguments: (approval) => argumentsText(approval.arguments),
  Rules: ({ rules }) => rules.map(({ rule }) => rule).join('\n'),
  Conversation: ({ conversationId }) => conversationId,
  Approval: ({ id }) => id,
};

export const GAP_COLUMNS: Columns<Gap> = {
  Question: ({ title }) => title,
  Status: ({ status }) => status,
  'Times asked': ({ count }) => count,
  'No answer': ({ reasons }) => reasons.no_answer,
  'Rated not helpful': ({ reasons }) => reasons.rated_down,
  'Handed off': ({ reasons }) => reasons.handed_off,
  'Staff replied': ({ staffReplied }) => staffReplied,
  'Last asked (UTC)': ({ lastAt }) => time(lastAt),
  'Other wordings': ({ examples }) => examples.join('\n'),
};
