import type { GapAnswer, GapDetail } from '../../../../shared/admin/insights.js';
import type { TenantConfig } from '../../../../shared/config/config.js';
import { FoyerError } from '../../../../shared/errors.js';
import { limitsOf } from '../../../assistant/agents/passages.js';
import type { Knowledge } from '../../../knowledge/knowledge.js';
import { OFFLINE_MODEL } from '../../../models/model.js';
import { bestQuote } from '../../../models/offline/quote.js';
import { shortfallOf } from '../../../models/offline/sentences.js';
import type { MeteredModels } from '../../../tenants/limits/metered-models.js';

type Reader = GapDetail['readers'][number];

function ragOf({ agents, defaults }: TenantConfig, agent: string): TenantConfig['agents'][string]['rag'] {
  return { ...defaults.rag, ...agents[agent]?.rag };
}

/** The agents that search a namespace, in order of how many of a gap's questions each was `asked`. */
export function readersOf(config: TenantConfig, asked: (string | undefined)[]): Reader[] {
  const timesAsked = ({ agent }: Reader): number => asked.filter((name) => name === agent).length;
  return Object.keys(config.agents)
    .flatMap((agent) => {
      const { enabled, namespace } = ragOf(config, agent);
      return enabled !== false && namespace !== undefined ? [{ agent, namespace }] : [];
    })
    .sort((a, b) => timesAsked(b) - timesAsked(a));
}

export function chooseReader(readers: Reader[], named: string | undefined): Reader {
  const reader = readers.find(({ agent }) => agent === (named ?? agent));
  if (reader) return reader;
  const message =
    readers.length === 0
      ? 'No agent reads knowledge, so none would find this answer. Give one a "rag.namespace".'
      : `"${named}" reads no knowledge. These agents do: ${readers.map(({ agent }) => agent).join(', ')}.`;
  throw new FoyerError('invalid_request', message, { problems: [{ path: 'agent', message }] });
}

/**
 * The wordings for which the agent's own search, as a turn makes it, gives the answer as one worth quoting. With no key
 * it must be the one that is quoted, and without doubt: otherwise the next such question would open the gap again.
 */
export async function wordingsThatFind(
  { knowledge, metered }: { knowledge: Pick<Knowledge, 'retrieve'>; metered: Pick<MeteredModels, 'modelOf'> },
  { id: tenant, config }: { id: string; config: TenantConfig },
  { answer, wordings }: { answer: GapAnswer; wordings: string[] },
): Promise<Set<string>> {
  const rag = ragOf(config, answer.agent);
  const finders = new Set<string>();
  if (!config.agents[answer.agent] || rag.enabled === false) return finders;
  // It is nobody's search, so it reads no customer's own documents.
  const search = { tenant, userId: '', conversationId: '', namespace: rag.namespace, earlier: [], ...limitsOf(rag) };
  const llm = { ...config.defaults.llm, ...config.agents[answer.agent]?.llm };
  const isKeyless = metered.modelOf({ llm, providers: config.providers }) === OFFLINE_MODEL;
  for (const query of new Set(wordings)) {
    const found = await knowledge.retrieve({ ...search, query });
    const passages = found.map((passage) => ({ ...passage, number: passage.documentId === answer.documentId ? 1 : 2 }));
    const quote = isKeyless ? (bestQuote(query, passages)?.text ?? '') : undefined;
    const finds =
      quote === undefined
        ? passages.some(({ number, confidence }) => number === 1 && confidence !== 'faint')
        : quote.endsWith('[1]') && !shortfallOf(quote);
    if (finds) finders.add(query);
  }
  return finders;
}
