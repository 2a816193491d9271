import { FoyerError } from '../../../../shared/errors.js';
import type { Candidate } from '../../search/best.js';
import type { Collections } from '../../store/records.js';
import type { ShelfInScope, ShelfView } from '../knowledge-index.js';
import { type Cluster, ClusterError } from './cluster.js';
import { type Copy, vectorsOf, wordsOf } from './copy.js';
import { Counter } from './counts.js';
import type { Follower } from './follower.js';
import { HiddenVersions } from './hidden-versions.js';
import { Ranker, type Ranking } from './ranker.js';
import { isCurrent } from './status.js';

/** How often a search asks again without the versions that turned out to be gone. */
const MAX_REFILLS = 3;

/** The same shelf in the process, if the search's shelves are small enough to be indexed there at once. */
export type StandIn = () => Promise<ShelfView | undefined>;

export interface ViewOptions {
  cluster: Cluster;
  collections: Collections;
  follower: Follower;
  waitMs: number;
  onFailure(error: ClusterError): void;
}

/** Shelves as OpenSearch has them. Wherever it lags or fails, the stand-in answers if there is one. */
export class ClusterViews {
  readonly #options: ViewOptions;
  readonly #hidden: HiddenVersions;
  readonly #counter: Counter;
  readonly #ranker: Ranker;

  constructor(options: ViewOptions) {
    this.#options = options;
    this.#hidden = new HiddenVersions(options.collections);
    this.#counter = new Counter(options.cluster);
    this.#ranker = new Ranker(options.cluster, options.collections);
  }

  open(shelf: ShelfInScope, standIn: StandIn): Promise<ShelfView> {
    return this.#attempt(
      standIn,
      () => this.#open(shelf, standIn),
      async (view) => view,
    );
  }

  async #open(shelf: ShelfInScope, standIn: StandIn): Promise<ShelfView> {
    const { follower } = this.#options;
    const { state } = shelf;
    const words = wordsOf(state);
    const [status, hidden] = await Promise.all([follower.reach(words), this.#hidden.of(shelf)]);
    const instead = !isCurrent(status, state.revision) && (await standIn());
    if (instead) return instead;

    const { size, totalLength, frequencies } = await this.#counter.of(words, status, hidden);
    return {
      state,
      size,
      totalLength,
      frequencies: (features) =>
        this.#attempt(
          standIn,
          () => frequencies(features),
          (view) => view.frequencies(features),
        ),
      byKeywords: (query, limit) => {
        const inProcess = (view: ShelfView): Promise<Candidate[]> => view.byKeywords(query, limit);
        const rank = (without: string[]): Promise<Ranking> =>
          this.#ranker.byKeywords(words, [...hidden, ...without], query, limit);
        return this.#attempt(standIn, () => this.#settled(words, rank, standIn, inProcess), inProcess);
      },
      byMeaning: (kind, vector, limit) => {
        const vectors = vectorsOf(state, kind);
        const rank = (without: string[]): Promise<Ranking> =>
          this.#ranker.byMeaning(vectors, [...hidden, ...without], vector, limit);
        return this.#attempt(
          standIn,
          async () => {
            const held = await follower.reach(vectors);
            const isWhole = isCurrent(held, state.revision);
            const view = !isWhole && (await standIn());
            if (view) return view.byMeaning(kind, vector, limit);
            const candidates = await this.#settled(
              vectors,
              rank,
              standIn,
              async (other) => (await other.byMeaning(kind, vector, limit)).candidates,
            );
            return { candidates, lacksVectors: isWhole && held.entries < status.entries };
          },
          (view) => view.byMeaning(kind, vector, limit),
        );
      },
    };
  }

  /** A stale hit means that a document has just changed, or that the copy is wrong. Either is put right first. */
  async #settled(
    copy: Copy,
    rank: (without: string[]) => Promise<Ranking>,
    standIn: StandIn,
    inProcess: (view: ShelfView) => Promise<Candidate[]>,
  ): Promise<Candidate[]> {
    const { follower, waitMs } = this.#options;
    const deadline = performance.now() + waitMs;
    let ranking = await rank([]);
    while (ranking.stale.size > 0 && (await follower.wait(copy, deadline, [...ranking.stale.values()])))
      ranking = await rank([]);
    const view = ranking.stale.size > 0 && (await standIn());
    if (view) return inProcess(view);

    const without: string[] = [];
    for (let refill = 0; refill < MAX_REFILLS && ranking.stale.size > 0; refill++) {
      without.push(...ranking.stale.keys());
      ranking = await rank(without);
    }
    return ranking.candidates;
  }

  async #attempt<Result>(
    standIn: StandIn,
    inCluster: () => Promise<Result>,
    inProcess: (view: ShelfView) => Promise<Result>,
  ): Promise<Result> {
    try {
      return await inCluster();
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      this.#options.onFailure(error);
      const view = await standIn();
      // An error is more honest than "nothing was found".
      if (!view)
        throw new FoyerError('unreachable', "Knowledge cannot be searched now. The server's log has the cause.");
      return inProcess(view);
    }
  }
}
