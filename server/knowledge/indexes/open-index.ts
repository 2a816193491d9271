import type { KnowledgeIndex } from './knowledge-index.js';
import { MemoryIndex, type MemoryOptions } from './memory/memory-index.js';
import type { OpenSearchOptions } from './opensearch/opensearch-index.js';

export type IndexOptions = MemoryOptions & Partial<Pick<OpenSearchOptions, 'search'>>;

/** The index in the process, or OpenSearch. Its client is loaded only for a Foyer that uses it. */
export async function openIndex({ search, ...options }: IndexOptions): Promise<KnowledgeIndex> {
  const memory = new MemoryIndex(options);
  if (!search) return memory;
  const { OpenSearchIndex } = await import('./opensearch/opensearch-index.js');
  return OpenSearchIndex.open({ ...options, search, memory });
}
