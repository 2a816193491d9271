import type { Db } from 'mongodb';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { ExportedDocument, KnowledgeBase } from '../../shared/admin/knowledge.js';
import {
  deleteOptionsSchema,
  documentIdSchema,
  documentSchema,
  type KnowledgeDocument,
  type KnowledgeScope,
  listOptionsSchema,
  namespaceSchema,
  type PutResult,
  putOptionsSchema,
  searchOptionsSchema,
} from '../../shared/admin/knowledge.js';
import type { ErrorCode } from '../../shared/errors.js';
import { FoyerError, messageOf } from '../../shared/errors.js';
import { shorten } from '../../shared/words.js';
import { LocalModel } from '../models/local/local-model.js';
import { Backlog } from './backlog.js';
import { searchText } from './chunker.js';
import { type EmbedderOf, Embeddings } from './embeddings.js';
import type { KnowledgeIndex } from './indexes/knowledge-index.js';
import { type IndexOptions, openIndex } from './indexes/open-index.js';
import { MAX_DOCUMENT_BYTES } from './limits.js';
import { type JudgedPassage, type Search, Searcher } from './search/searcher.js';
import { exportDocuments, listDocuments, listNamespaces } from './store/catalogue.js';
import { type Collections, openCollections, SHARED, type Shelf, shelfKey, shelfOf } from './store/records.js';
import { readDocument } from './store/texts.js';
import { Writer } from './store/writer.js';

/** Where `remember` keeps a conversation's text. */
const CONVERSATION_NAMESPACE = 'conversation';
const DEFAULT_INDEX_BYTES = 512 * 1024 * 1024;
const SWEEP_INTERVAL_MS = 60_000;
const PATIENCE_MS = 10_000;
/** A passage that would be cut shorter than this is left out, unless it is the best. */
const MIN_PASSAGE_CHARS = 200;

export interface KnowledgeOptions {
  db: Db;
  log: Logger;
  /** Also asked for `SHARED`, whose documents belong to no tenant. */
  embedder: EmbedderOf;
  /** The tenants whose documents a tenant inherits, nearest first. Default: none. */
  parentsOf?: (tenant: string) => Promise<string[]>;
  /** Bytes of memory for the indexes of all tenants together. Default 512 MB. */
  maxIndexBytes?: number;
  /** Default: the index in the process. */
  search?: IndexOptions['search'];
  /** How long searches wait for an index in the process after a restart. Default: 3 seconds, for more than 20,000 chunks. */
  loading?: IndexOptions['loading'];
  /** How long a turn that has found nothing waits for the rest of such an index. Default: 10 seconds. */
  patienceMs?: number;
}

interface InConversation {
  tenant: string;
  userId: string;
  conversationId: string;
}

export interface Retrieval extends InConversation {
  namespace?: string;
  query: string;
  /** The user's earlier messages, oldest first. */
  earlier: string[];
  k: number;
  maxChars: number;
  signal?: AbortSignal;
}

export interface Memory extends InConversation {
  id: string;
  title: string;
  text: string;
  ttlSeconds?: number;
}

export class Knowledge {
  /** The documents that every tenant's searches read. */
  readonly shared: KnowledgeBase;
  readonly #writer: Writer;
  readonly #collections: Collections;
  readonly #index: KnowledgeIndex;
  readonly #embeddings: Embeddings;
  readonly #backlog: Backlog;
  readonly #searcher: Searcher;
  readonly #parentsOf: KnowledgeOptions['parentsOf'];
  readonly #patienceMs: number;
  readonly #sweeper: NodeJS.Timeout;
  #sweeping: Promise<void> | undefined;

  static async open(options: KnowledgeOptions): Promise<Knowledge> {
    const { db, log, search, loading, maxIndexBytes: maxBytes = DEFAULT_INDEX_BYTES } = options;
    const collections = await openCollections(db);
    return new Knowledge(collections, await openIndex({ db, collections, log, search, loading, maxBytes }), options);
  }

  private constructor(collections: Collections, index: KnowledgeIndex, options: KnowledgeOptions) {
    const { log, embedder, parentsOf, patienceMs = PATIENCE_MS } = options;
    this.#writer = new Writer(collections, (shelf) => index.changed(shelf));
    this.#collections = collections;
    this.#index = index;
    this.#embeddings = new Embeddings(collections, embedder, log);
    const localOf = (tenant: string): Promise<LocalModel | undefined> =>
      embedder(tenant).then((model) => (model instanceof LocalModel ? model : undefined));
    this.#backlog = new Backlog(collections, localOf, log);
    this.#searcher = new Searcher(collections, this.#index, this.#embeddings, this.#backlog);
    this.#parentsOf = parentsOf;
    this.#patienceMs = patienceMs;
    this.shared = this.#baseOf(SHARED);
    this.#sweeper = setInterval(() => {
      this.sweep().catch((error: unknown) => log.warn({ cause: messageOf(error) }, 'The knowledge sweep failed'));
    }, SWEEP_INTERVAL_MS).unref();
    index.start();
  }

  /** The memory that the indexes take now, in bytes. */
  get indexBytes(): number {
    return this.#index.bytes;
  }

  forTenant(tenant: string): KnowledgeBase {
    if (tenant === SHARED) throw new FoyerError('unknown_tenant', `There is no tenant "${tenant}".`);
    return this.#baseOf(tenant);
  }

  /** The passages for one turn, within `maxChars`. The conversation's own text is searched whatever the namespace. */
  async retrieve({ maxChars, ...search }: Retrieval): Promise<JudgedPassage[]> {
    const fitting: JudgedPassage[] = [];
    let room = maxChars;
    for (const passage of await this.#search({ ...search, wholeConversation: true, patienceMs: this.#patienceMs })) {
      const fits = passage.text.length <= room;
      if (!fits && room < MIN_PASSAGE_CHARS && fitting.length > 0) break;
      const text = fits ? passage.text : shorten(passage.text, Math.max(0, room - 1));
      fitting.push({ ...passage, text });
      room -= text.length;
    }
    return fitting;
  }

  /** Adds text to a conversation's scope, in place of any with the same id. */
  async remember({ tenant, id, title, text, ttlSeconds, ...owner }: Memory): Promise<void> {
    const shelf = shelfOf(tenant, CONVERSATION_NAMESPACE, owner);
    if (text.trim() === '') await this.#writer.delete(shelf, id);
    else await this.#put(shelf, { id, title, text }, ttlSeconds);
  }

  async eraseConversation(tenant: string, conversationId: string): Promise<void> {
    return this.#writer.erase({ tenant, conversationId: parseArgument('conversationId', z.string(), conversationId) });
  }

  async eraseUser(tenant: string, userId: string): Promise<void> {
    // Without an id, this would erase the whole tenant.
    return this.#writer.erase({ tenant, userId: parseArgument('userId', z.string(), userId) });
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#writer.erase({ tenant });
    await this.#index.erased(tenant);
  }

  exportUser(tenant: string, userId: string): Promise<ExportedDocument[]> {
    return exportDocuments(this.#collections, tenant, userId);
  }

  moveUser(tenant: string, fromId: string, toId: string): Promise<void> {
    return this.#writer.moveUser(tenant, fromId, toId);
  }

  /** Deletes what has expired and finishes what a dead process left. It also runs by itself, once a minute. */
  sweep(): Promise<void> {
    this.#sweeping ??= this.#writer.sweep().finally(() => {
      this.#sweeping = undefined;
      this.#index.sweep();
    });
    return this.#sweeping;
  }

  /** Has the local model embed every stored document that it has not, and resolves when that is done. */
  embedStored(): Promise<void> {
    return this.#backlog.sweep();
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    await Promise.allSettled([this.#sweeping, this.#embeddings.close(), this.#backlog.close()]);
    await this.#index.close();
  }

  #baseOf(tenant: string): KnowledgeBase {
    const shelfAt = (namespace: string, scope: KnowledgeScope): Shelf => {
      if (tenant === SHARED && (scope.userId || scope.conversationId)) {
        throw new FoyerError(
          'invalid_request',
          "Shared documents have no user or conversation. Use a tenant's knowledge.",
        );
      }
      return shelfOf(tenant, parseArgument('namespace', namespaceSchema, namespace), scope);
    };
    return {
      put: async (namespace, document, options = {}) => {
        const { ttlSeconds, ifUpdatedAt, ...scope } = parseArgument('options', putOptionsSchema, options);
        const parsed = parseArgument('document', documentSchema, document, 'invalid_document');
        return this.#put(shelfAt(namespace, scope), parsed, ttlSeconds, ifUpdatedAt);
      },
      search: async (namespace, query, options = {}) => {
        const { k, earlier, ...scope } = parseArgument('options', searchOptionsSchema, options);
        const found = await this.#search({
          ...shelfAt(namespace, scope),
          query: parseArgument('query', z.string(), query),
          earlier,
          k,
        });
        return found.map(({ confidence: _, ...passage }) => passage);
      },
      list: async (namespace, options = {}) => {
        const { userId, conversationId, ...page } = parseArgument('options', listOptionsSchema, options);
        return listDocuments(this.#collections, shelfAt(namespace, { userId, conversationId }), page);
      },
      get: async (namespace, id) =>
        readDocument(this.#collections, shelfAt(namespace, {}), parseArgument('id', documentIdSchema, id)),
      delete: async (namespace, id, options = {}) => {
        const { ifUpdatedAt, ...scope } = parseArgument('options', deleteOptionsSchema, options);
        return this.#writer.delete(shelfAt(namespace, scope), parseArgument('id', documentIdSchema, id), ifUpdatedAt);
      },
      namespaces: () => listNamespaces(this.#collections, tenant),
    };
  }

  async #search(search: Omit<Search, 'parents'>): Promise<JudgedPassage[]> {
    const inherits = search.tenant !== SHARED && search.namespace !== undefined;
    const parents = (inherits && (await this.#parentsOf?.(search.tenant))) || [];
    return this.#searcher.search({ ...search, parents });
  }

  async #put(shelf: Shelf, document: KnowledgeDocument, ttlSeconds?: number, ifUpdatedAt?: string): Promise<PutResult> {
    if (Buffer.byteLength(document.text) > MAX_DOCUMENT_BYTES) {
      throw new FoyerError('too_large', `Document "${document.id}" is over 50 MB. Split it into several.`);
    }
    const result = await this.#writer.put(shelf, document, {
      ttlSeconds,
      ifUpdatedAt,
      prepare: (version, title, chunks) =>
        this.#embeddings.ofNewChunks(shelf.tenant, () =>
          chunks.map((chunk, position) => ({ version, position, text: searchText(title, chunk) })),
        ),
    });
    if (result.status !== 'unchanged') void this.#backlog.follow({ _id: shelfKey(shelf), tenant: shelf.tenant });
    return result;
  }
}

/** Parses one argument of a public method, or throws an error that names it. */
function parseArgument<Schema extends z.ZodType>(
  name: string,
  schema: Schema,
  value: unknown,
  code: ErrorCode = 'invalid_request',
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => ({ path: [name, ...path].join('.'), message }));
  throw new FoyerError(code, problems.map(({ path, message }) => `${path}: ${message}`).join('\n'), { problems });
}
