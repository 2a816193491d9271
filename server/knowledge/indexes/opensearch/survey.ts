import type { Collections, ShelfState } from '../../store/records.js';
import type { VectorKind } from '../../store/vector-store.js';
import type { Cluster } from './cluster.js';
import { type Copy, vectorsOf, wordsOf } from './copy.js';
import { groupsOf } from './status.js';

export interface Survey {
  /** Copies that differ from their shelves. */
  lagging: Copy[];
  /** The ids of copies whose shelf, reader or model is gone. */
  abandoned: string[];
  /** Shelves that have no copy of any vectors. */
  withoutVectors: ShelfState[];
}

/** Compares all that this deployment has in OpenSearch with MongoDB. It relies on no note that a failure could lose. */
export async function survey(cluster: Cluster, { shelves, vectors }: Collections): Promise<Survey> {
  // OpenSearch is read first, so a shelf that is made in between is not taken for an erased one.
  const held = [];
  const everything = {
    query: { match_all: {} },
    keys: ['copy' as const, 'origin' as const],
    highest: ['revision' as const, 'entries' as const],
  };
  for await (const group of groupsOf(cluster, '*', everything)) held.push(group);
  const states = await shelves.find<ShelfState>({ scope: 'tenant' }, { projection: { recent: 0 } }).toArray();
  const byEpoch = new Map(states.map((state) => [state.epoch, state]));

  const [withoutWords, withoutVectors] = [new Set(states), new Set(states)];
  const lagging: Copy[] = [];
  const abandoned: string[] = [];
  for (const { key, count, highest } of held) {
    const { epoch, kind }: { epoch: string; kind?: VectorKind } = JSON.parse(key.origin);
    const state = byEpoch.get(epoch);
    const copy = state && (kind ? vectorsOf(state, kind) : wordsOf(state));
    const isUnused =
      kind && !(await vectors.findOne({ reader: kind.reader, model: kind.model }, { projection: { _id: 1 } }));
    if (!state || copy?.id !== key.copy || isUnused) {
      abandoned.push(key.copy);
      continue;
    }
    (kind ? withoutVectors : withoutWords).delete(state);
    // The marker is one of the group.
    if (highest.revision !== state.revision || highest.entries !== count - 1) lagging.push(copy);
  }
  return { lagging: [...lagging, ...[...withoutWords].map(wordsOf)], abandoned, withoutVectors: [...withoutVectors] };
}
