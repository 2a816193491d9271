import type { Actor, AuditEntry } from 'foyer-chat/admin';
import { RECORDED } from '../../../shared/admin/managed.js';
import { humanise } from '../../../shared/words.js';
import type { IconName } from '../ui/icons.js';

export interface AuditLine {
  symbol: IconName;
  who: string;
  did: string;
  /** What it was done to, and what vouches for `who`. */
  notes: (string | undefined)[];
}

const PHRASES = new Map(Object.entries(RECORDED));
const REVIEWS = {
  submit: 'submitted',
  approve: 'approved',
  reject: 'rejected',
  revoke: 'revoked',
  rollback: 'rolled back',
  drift: 'found a change in',
  withdraw: 'withdrew',
};
const OUTCOMES = { started: 'began', done: 'completed', refused: 'was refused', unknown: 'lost track of' };

export function lineOf(entry: AuditEntry): AuditLine {
  switch (entry.type) {
    case 'managed': {
      const { actor, action, details, about, unfinished } = entry;
      const shown = Object.entries(details).filter(
        ([name]) => name !== 'id' || /\.(knowledge|tests|conversations)\./.test(action),
      );
      return {
        symbol: actor.kind === 'staff' ? 'person' : 'key',
        who: nameOf(actor),
        did: PHRASES.get(action) ?? action,
        notes: [
          actor.kind === 'staff' ? `By ${actor.email}` : undefined,
          unfinished && 'Not finished, but it may have taken effect',
          about && `Customer: ${about}`,
          ...shown.map(([name, value]) => `${humanise(name)}: ${value}`),
        ],
      };
    }
    case 'contract_reviewed':
      return {
        symbol: 'shield',
        who: entry.by ?? 'Foyer',
        did: `${REVIEWS[entry.action]} ${entry.agentId}`,
        notes: [entry.note],
      };
    case 'approval':
      return entry.operator
        ? { symbol: 'stamp', who: entry.operator, did: `${entry.status} ${entry.tool}`, notes: [entry.note] }
        : { symbol: 'stamp', who: 'An approval', did: `of ${entry.tool} is ${entry.status}`, notes: [] };
    case 'card_answered':
      return {
        symbol: 'card',
        who: 'A card',
        did: `for ${entry.tool} was ${entry.status}`,
        notes: [`Customer: ${entry.userId}`],
      };
    case 'side_effect':
      return {
        symbol: 'tool',
        who: 'The assistant',
        did: `${OUTCOMES[entry.outcome]} ${entry.tool}`,
        notes: [`Customer: ${entry.userId}`],
      };
    case 'rule':
      return {
        symbol: 'route',
        who: `The rule ${entry.rule}`,
        did: `judged ${entry.tool}`,
        notes: [`Verdict: ${entry.verdict}`],
      };
  }
}

function nameOf(actor: Actor): string {
  if (actor.kind === 'admin') return 'The admin key';
  return actor.kind === 'key' ? `The key “${actor.name}”` : actor.name;
}
