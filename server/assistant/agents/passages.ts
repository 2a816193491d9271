import type { AgentConfig } from '../../../shared/config/config.js';
import type { Source, SourcesPart } from '../../../shared/messages.js';
import { shorten } from '../../../shared/words.js';
import type { FoundPassage } from '../../conversations/journal/step-values.js';
import type { Knowledge } from '../../knowledge/knowledge.js';
import type { NumberedPassage } from '../../models/model.js';
import { terms } from '../../platform/text/terms.js';
import { retrievalSpan } from '../../platform/tracing/spans.js';
import { traced } from '../../platform/tracing/tracing.js';
import { writersOf } from './result-documents.js';
import type { Member, Team } from './team.js';
import type { TurnFacts } from './turn-facts.js';
import type { TurnModel } from './turn-model.js';

export const KNOWLEDGE_TIMEOUT_MS = 30_000;

const EXCERPT_CHARS = 240;
const DEFAULT_K = 5;
const DEFAULT_CONTEXT_CHARS = 6000;
/** The share of an uncited answer's terms that a passage must hold to count as its source… */
const MIN_OVERLAP = 0.4;
/** …and the share that a further passage must add. */
const MIN_ADDED = 0.25;

interface SearchPlace {
  services: { knowledge: Pick<Knowledge, 'retrieve'> };
  facts: TurnFacts;
  team: Team;
  model: Pick<TurnModel, 'voice'>;
}

/** With no namespace, an agent still reads what its customer has attached. */
export function hasKnowledge(
  { rag }: AgentConfig,
  { history }: { history: { hasFiles?: boolean } },
  namespace = rag.namespace,
): boolean {
  return rag.enabled !== false && (namespace !== undefined || history.hasFiles === true);
}

/** Whether a search could find anything: documents, or the results that tools with `inject_to_rag` have left. */
export function shouldSearch({ config, recallsResults }: Member, facts: TurnFacts, namespace?: string): boolean {
  return hasKnowledge(config, facts, namespace) || (config.rag.enabled !== false && recallsResults);
}

export function limitsOf(rag: AgentConfig['rag']): { k: number; maxChars: number } {
  return { k: rag.k ?? DEFAULT_K, maxChars: rag.max_context_chars ?? DEFAULT_CONTEXT_CHARS };
}

/** The passages for `query` that `member` may read. */
export async function search(
  { services, facts, team, model }: SearchPlace,
  member: Member,
  { query, namespace, signal }: { query: string; namespace?: string; signal: AbortSignal },
): Promise<FoundPassage[]> {
  const { caller, conversationId, history } = facts;
  const { rag } = member.config;
  const earlier = history.messages
    .filter(({ role, staff }) => role === 'user' && !staff)
    .slice(-3)
    .map(({ text }) => text);
  const retrieval = {
    tenant: caller.tenant,
    userId: caller.user.id,
    conversationId,
    namespace: namespace ?? rag.namespace,
    query,
    earlier,
    ...limitsOf(rag),
    signal,
  };
  const found = await traced(
    () => retrievalSpan(retrieval.namespace, query),
    () => services.knowledge.retrieve(retrieval),
  );
  const readable = await Promise.all(
    found.map(async (passage): Promise<FoundPassage[]> => {
      const writers = writersOf(passage, team);
      if (writers.length > 0)
        return writers.every((agent) => member.seesResultsOf.has(agent)) ? [{ ...passage, isResult: true }] : [];
      const isBlocked = passage.documentId.startsWith('file:') && (await model.voice.blocks(member, passage.text));
      return isBlocked ? [] : [passage];
    }),
  );
  return readable.flat();
}

/** Everything that a turn has retrieved, under numbers that hold across its agents. */
export class Passages {
  readonly #found: FoundPassage[] = [];

  number(found: FoundPassage[]): NumberedPassage[] {
    return found.map((passage) => {
      const known = this.#found.findIndex(
        ({ documentId, text }) => documentId === passage.documentId && text === passage.text,
      );
      const { title, text, isResult, confidence } = passage;
      return {
        number: known >= 0 ? known + 1 : this.#found.push(passage),
        title,
        text,
        ...(isResult && { isResult }),
        ...(confidence && { confidence }),
      };
    });
  }

  /** The passages that `answer` cites or, if it cites none, plainly draws on. A number that was never retrieved is no source. */
  sourcesOf(answer: string, question: string): SourcesPart | undefined {
    if (this.#found.length === 0) return undefined;
    const cited = [...answer.matchAll(/\[(\d{1,3}(?:, ?\d{1,3})*)\]/g)].flatMap((match) =>
      (match[1] ?? '').split(',').map(Number),
    );
    // Of a tool's result, only what its output hints name may reach the browser.
    const shown = this.#found.map(({ text, isResult }) => (isResult ? '' : text));
    const used = cited.length > 0 ? cited : drawnOn(answer, question, shown);
    const sources = this.#found.flatMap(({ documentId, title, url }, index): Source[] =>
      used.includes(index + 1)
        ? [{ number: index + 1, documentId, title, url, excerpt: shorten(shown[index] ?? '', EXCERPT_CHARS) }]
        : [],
    );
    return sources.length > 0 ? { type: 'sources', id: 'sources', sources } : undefined;
  }
}

/** The numbers of the fewest passages that account for an answer. What it only repeats of the question shows nothing. */
function drawnOn(answer: string, question: string, passages: string[]): number[] {
  const asked = new Set(terms(question));
  const said = [...new Set(terms(answer))].filter((term) => !asked.has(term));
  const held = passages.map((text) => new Set(terms(text)));
  const numbers: number[] = [];
  for (let left = said; ; ) {
    const counts = held.map((has) => left.filter((term) => has.has(term)).length);
    const most = Math.max(...counts);
    if (most <= said.length * (numbers.length === 0 ? MIN_OVERLAP : MIN_ADDED)) return numbers;
    const best = counts.indexOf(most);
    numbers.push(best + 1);
    left = left.filter((term) => !held[best]?.has(term));
  }
}
