import type {
  DeleteOptions,
  DocumentPage,
  KnowledgeDocument,
  ListOptions,
  NamespaceSummary,
  Passage,
  PutOptions,
  PutResult,
  SearchOptions,
} from '../../shared/admin/knowledge.js';

/** One tenant's documents, or the shared ones. Every argument and result is plain JSON. */
export interface KnowledgeBase {
  /** Adds or replaces a document. Searches see the old version or the new one, never a mix. */
  put(namespace: string, document: KnowledgeDocument, options?: PutOptions): Promise<PutResult>;
  /** The best passages of the shared and the tenant's documents, and of the user's and conversation's if named. */
  search(namespace: string, query: string, options?: SearchOptions): Promise<Passage[]>;
  /** The documents at exactly one scope, in the order of their ids. */
  list(namespace: string, options?: ListOptions): Promise<DocumentPage>;
  /** Resolves to false if there was no such document. */
  delete(namespace: string, id: string, options?: DeleteOptions): Promise<boolean>;
  namespaces(): Promise<NamespaceSummary[]>;
}
