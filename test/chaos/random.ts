import { createHash } from 'node:crypto';

/** Repeatable choices. Each name has its own sequence, so one customer's timing does not change another's choices. */
export function seeded(seed: number, name: string) {
  let draws = 0;
  const fraction = () => createHash('sha256').update(`${seed}/${name}/${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low: number, high: number) => low + Math.floor(fraction() * (high - low + 1));
  return {
    between,
    chance: (share: number) => fraction() < share,
    pick: <Item>(items: readonly Item[]) => items[between(0, items.length - 1)],
    shuffled: <Item>(items: readonly Item[]) =>
      items
        .map((item) => ({ item, place: fraction() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}

export type Random = ReturnType<typeof seeded>;
