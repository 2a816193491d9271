import type { Scope } from '../../conversations/journal/scope.js';
import type { Knowledge } from '../../knowledge/knowledge.js';
import type { CallResult } from '../gateway/call-request.js';
import { resultText } from '../gateway/result-text.js';
import { KNOWLEDGE_TIMEOUT_MS } from './passages.js';
import { resultId } from './result-documents.js';
import type { TurnFacts } from './turn-facts.js';

/** Writes a call's result to the conversation's knowledge. A failure goes to the log, and the turn goes on. */
export async function writeBack(
  knowledge: Pick<Knowledge, 'remember'>,
  { caller, conversationId, log }: TurnFacts,
  scope: Scope,
  { agent, result, title, ttlSeconds }: { agent: string; result: CallResult; title: string; ttlSeconds?: number },
): Promise<void> {
  const id = resultId(agent, result);
  const text = resultText(result);
  const document = { tenant: caller.tenant, userId: caller.user.id, conversationId, id, title, text, ttlSeconds };
  const remember = async (): Promise<void> => {
    await knowledge.remember(document).catch((error: unknown) => {
      log.warn({ err: error }, 'A result was not written to knowledge');
    });
  };
  await scope.step({ kind: 'check', timeoutMs: KNOWLEDGE_TIMEOUT_MS }, remember).catch(() => {});
}
