/** Writes a vector at a byte for each dimension, as both indexes keep it. Gives its length then, which may be 0. */
export function quantize(vector: ArrayLike<number>, into: Int8Array, start = 0): number {
  const { length } = vector;
  let largest = 0;
  for (let at = 0; at < length; at++) largest = Math.max(largest, Math.abs(vector[at] ?? 0));
  const factor = 127 / (largest || 1);
  let squares = 0;
  for (let at = 0; at < length; at++) {
    // Many times faster than Math.round, and the same for a number above -128.
    const rounded = (((vector[at] ?? 0) * factor + 128.5) | 0) - 128;
    into[start + at] = rounded;
    squares += rounded * rounded;
  }
  return Math.sqrt(squares);
}
