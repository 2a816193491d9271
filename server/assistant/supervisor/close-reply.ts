import { errorPart } from '../../../shared/turn-errors.js';
import type { Scope } from '../../conversations/journal/scope.js';

/** The last look at a finished reply: it says something, its parts are in order, and any retry that it offers can help. */
export function closeReply(scope: Scope): void {
  const { reply } = scope;
  if (reply.settledParts.every((part) => part.type === 'activity' && part.tool === undefined))
    reply.show(errorPart('error', 'model_failed'));
  const parts = reply.settledParts;
  const ending = parts.filter(({ id }) => id === 'error');
  const limits = parts.filter((part) => part.type === 'error' && part.code === 'limit_reached');
  for (const { id } of limits) reply.remove(id);
  // Under the answer come follow-up buttons, one notice for all limits, and then an error that ended the turn.
  const notice = ending.some((part) => limits.includes(part)) ? [] : limits.slice(-1);
  for (const part of [...parts.filter(({ type }) => type === 'actions'), ...notice, ...ending]) {
    reply.remove(part.id);
    reply.show(part);
  }
  for (const part of parts) {
    // An agent's own code runs again at a retry, even where no step does.
    if (part.type === 'error' && part.retry && part.code !== 'internal' && !scope.canRewind)
      reply.show({ ...part, retry: false });
  }
}
