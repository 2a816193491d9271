import { expect, test } from 'vitest';
import { BROAD, FINE, readingsOf } from '../../../server/models/meaning/readings.js';
import { roughlyNearest } from '../../../server/models/meaning/signs.js';
import { spellingOf } from '../../../server/models/meaning/spelling.js';

let state = 1;
function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32 - 0.5;
}

/** A random unit vector, leaning to `towards` if that is given. */
function vectorOf(dimensions: number, towards?: Float32Array) {
  const vector = Float32Array.from({ length: dimensions }, (_, at) => random() + 5 * (towards?.[at] ?? 0));
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

test.each([384, 100])('finds a text’s item among a thousand examples of %i dimensions', (dimensions) => {
  const spelling = spellingOf('');
  const examples = Array.from({ length: 1000 }, (_, item) => ({ item, spelling, vector: vectorOf(dimensions) }));
  for (const { item, vector } of examples.filter(({ item }) => item % 50 === 49)) {
    const sample = { spelling, vector: vectorOf(dimensions, vector) };
    for (const lens of [BROAD, FINE]) expect(readingsOf(sample, examples, lens)[0].item).toBe(item);
  }
});

test('keeps roughly near vectors, those that tie, and what has none', () => {
  const item = (name: string, ...values: number[]) => ({ name, vector: Float32Array.from(values) });
  const items = [item('far', -1, -1, -1), item('tie', 1, 1, -1), item('same', 1, 1, 1), item('tie', -1, 1, 1)];
  const kept = roughlyNearest(Float32Array.of(1, 1, 1), [...items, { name: 'none', vector: undefined }], 3);
  expect(kept.map(({ name }) => name)).toEqual(['tie', 'same', 'tie', 'none']);
});
