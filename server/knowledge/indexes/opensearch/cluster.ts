import { setTimeout as sleep } from 'node:timers/promises';
import { Client, errors } from '@opensearch-project/opensearch';
import type { Db } from 'mongodb';
import { messageOf } from '../../../../shared/errors.js';
import { type Collections, digest } from '../../store/records.js';
import type { SearchServerOptions } from '../options.js';

const SEARCH_TIMEOUT_MS = 4000;
const WRITE_TIMEOUT_MS = 120_000;
const SHARD_POLL_MS = 100;

export type Json = Record<string, unknown>;

export interface Found<Aggregations = undefined> {
  hits: { total?: { value: number }; hits: { _score: number; fields: Record<string, (string | number)[]> }[] };
  aggregations?: Aggregations;
}

export interface SearchRequest {
  index: string;
  body: Json;
}

type Reply<Aggregations> = Found<Aggregations> & {
  error?: { type: string; reason: string };
  status?: number;
  timed_out?: boolean;
  _shards?: { total: number; successful: number };
};

/** A failure of the cluster, and not of MongoDB. It holds no part of the request, so no credentials. */
export class ClusterError extends Error {
  constructor(host: string, cause: string) {
    super(`OpenSearch at ${host} failed: ${cause}`);
  }
}

/** Every request to OpenSearch. Indexes are named here without the part that tells deployments apart. */
export class Cluster {
  /** What the names of this deployment's indexes start with. */
  readonly name: string;
  readonly host: string;
  readonly #client: Client;
  readonly #timeoutMs: number;
  readonly #underWay = new Set<{ abort(): unknown }>();

  /** A collection's UUID is new in a restored backup, so a copy of a deployment does not write to the original's indexes. */
  static async of(
    options: SearchServerOptions,
    db: Db,
    { shelves }: Collections,
    timeoutMs = SEARCH_TIMEOUT_MS,
  ): Promise<Cluster> {
    const [listed] = await db.listCollections({ name: shelves.collectionName }, { nameOnly: false }).toArray();
    const id = Buffer.from(digest(db.databaseName, listed?.info?.uuid?.toString('hex')), 'base64url');
    return new Cluster(options, `${options.prefix ?? 'foyer'}-${id.toString('hex', 0, 6)}`, timeoutMs);
  }

  private constructor({ url }: SearchServerOptions, name: string, timeoutMs: number) {
    this.name = name;
    this.host = new URL(url).host;
    this.#timeoutMs = timeoutMs;
    // One more try covers a kept connection that the server has closed.
    this.#client = new Client({ node: url, maxRetries: 1, requestTimeout: WRITE_TIMEOUT_MS });
  }

  /** An index that is missing is an empty one. A part of an answer is a failure. */
  async search<Aggregations = undefined>(
    requests: SearchRequest[],
    { patient = false } = {},
  ): Promise<Found<Aggregations>[]> {
    if (requests.length === 0) return [];
    const body = requests.flatMap(({ index, body }) => [{ index: this.#named(index), ignore_unavailable: true }, body]);
    const requestTimeout = patient ? WRITE_TIMEOUT_MS : this.#timeoutMs;
    const patientUntil = performance.now() + requestTimeout / 4;
    for (;;) {
      const answer = await this.#send(this.#client.msearch({ body }, { requestTimeout }));
      // The client cannot know which aggregations were asked for.
      const replies = answer.body.responses as unknown as Reply<Aggregations>[];
      const failed = replies.find((reply) => reply.error || reply.timed_out || lacksShards(reply));
      if (!failed) return replies;
      // The shards of an index that has just been made take a moment to start.
      if ((failed.error && failed.status !== 503) || performance.now() > patientUntil) {
        throw new ClusterError(this.host, failed.error ? describe(failed.error) : 'some shards did not answer');
      }
      await sleep(SHARD_POLL_MS);
    }
  }

  /**
   * Writes go through an alias. If the index is deleted meanwhile they fail, where OpenSearch would otherwise make a
   * new one with mappings of its own.
   */
  async create(index: string, definition: Json): Promise<void> {
    const alias = this.#named(index);
    if ((await this.#send(this.#client.indices.existsAlias({ name: alias }))).body) return;
    const creating = this.#client.indices.create({
      index: `${alias}-data`,
      body: { ...definition, aliases: { [alias]: {} } },
    });
    await this.#send(creating).catch((error: unknown) => {
      if (!messageOf(error).includes('resource_already_exists_exception')) throw error;
    });
  }

  /** `lines` are those of the bulk API, as JSON. */
  async write(index: string, lines: string[], { refresh = false } = {}): Promise<void> {
    const filter_path = 'items.*.error';
    // The client takes lines that are serialized already, though its types do not say so.
    const body = lines as unknown as Json[];
    const answer = await this.#send(
      this.#client.bulk({ index: this.#named(index), body, require_alias: true, refresh, filter_path }),
    );
    const error = Object.values(answer.body.items?.[0] ?? {})[0]?.error;
    if (error) throw new ClusterError(this.host, describe(error));
  }

  async refresh(index: string): Promise<void> {
    await this.#send(this.#client.indices.refresh({ index: this.#named(index), ignore_unavailable: true }));
  }

  /** From every index of this deployment. */
  async delete(query: Json): Promise<void> {
    await this.refresh('*');
    const index = this.#named('*');
    await this.#send(this.#client.deleteByQuery({ index, body: { query }, conflicts: 'proceed', refresh: true }));
  }

  /** Ends the requests that are under way. */
  close(): void {
    for (const request of this.#underWay) request.abort();
    void this.#client.close();
  }

  #named(index: string): string {
    return `${this.name}-${index}`;
  }

  async #send<Answer>(request: Promise<Answer> & { abort(): unknown }): Promise<Answer> {
    this.#underWay.add(request);
    try {
      return await request;
    } catch (error) {
      const status = error instanceof errors.ResponseError ? error.statusCode : undefined;
      const cause =
        status === 401 || status === 403
          ? `it answered ${status}. Check the user and password in its URL, and their rights to the indexes ${this.#named('*')}.`
          : `${messageOf(error)}${status ? ` (${status})` : ''}`;
      throw new ClusterError(this.host, cause);
    } finally {
      this.#underWay.delete(request);
    }
  }
}

function lacksShards({ _shards }: Reply<unknown>): boolean {
  return _shards !== undefined && _shards.successful < _shards.total;
}

function describe({ type, reason }: { type: string; reason?: string }): string {
  return `${type}: ${reason}`;
}
