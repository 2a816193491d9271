/** A vector's signs, a bit for each dimension. The fewer of them differ between two vectors, the nearer those are. */
const signs = new WeakMap<Float32Array, Int32Array>();

/**
 * The `count` items, and any that tie with them, whose vectors are roughly the nearest to `vector`. It reads a thirty-second
 * of what their dot products would. An item with no vector is kept.
 */
export function roughlyNearest<Item extends { vector?: Float32Array }>(
  vector: Float32Array,
  items: Item[],
  count: number,
): Item[] {
  if (items.length <= count) return items;
  const own = signsOf(vector);
  const distances = items.map((item) => (item.vector ? differences(own, signsOf(item.vector)) : 0));
  const tally = new Uint32Array(vector.length + 1);
  for (const distance of distances) tally[distance] = (tally[distance] ?? 0) + 1;
  let farthest = -1;
  for (let kept = 0; kept < count && farthest < vector.length; ) kept += tally[++farthest] ?? 0;
  return items.filter((_, index) => (distances[index] ?? 0) <= farthest);
}

function signsOf(vector: Float32Array): Int32Array {
  const known = signs.get(vector);
  if (known) return known;
  const bits = new Int32Array(Math.ceil(vector.length / 32));
  for (let at = 0; at < vector.length; at++)
    bits[at >> 5] = (bits[at >> 5] ?? 0) | (Number((vector[at] ?? 0) > 0) << (at & 31));
  signs.set(vector, bits);
  return bits;
}

function differences(a: Int32Array, b: Int32Array): number {
  let count = 0;
  for (let at = 0; at < a.length; at++) {
    // Counts the set bits in pairs, then fours, then bytes.
    let bits = (a[at] ?? 0) ^ (b[at] ?? 0);
    bits -= (bits >>> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    count += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}
