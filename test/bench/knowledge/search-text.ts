const VOCABULARY = 100_000;
/** Each letter about as often as in English. */
const LETTERS = 'eeeeeeeeeeeetttttttttaaaaaaaaooooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrrddddllllcccuuummwwffggyyppbvk';
const TOPICS = 1000;

export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Made-up text. Its words follow Zipf's law, and the common ones are short. */
export function madeUpText() {
  const random = seeded(1);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const vocabulary = Array.from({ length: VOCABULARY }, (_, rank) =>
    Array.from({ length: 2 + Math.floor(Math.log10(rank + 1) + random() * 3) }, () => pick(LETTERS)).join(''),
  );
  const phrase = (length, draw = random) =>
    Array.from({ length }, () => vocabulary[Math.floor(VOCABULARY ** draw()) - 1]).join(' ');
  return { random, pick, phrase };
}

/**
 * Stands in for a model, at no cost. A text's last line has a topic, by its first three words, and its vector lies near
 * that topic's. So vectors form clusters, as real ones do, and a question that opens like a chunk is near it.
 */
export function madeUpEmbedder(dimensions) {
  const blank = Array.from({ length: dimensions }, () => 0.5);
  const noise = (seed) => {
    const random = seeded(seed);
    return blank.map(() => random() - 0.5);
  };
  const hash = (text) => [...text].reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 0x01000193), 7) >>> 0;
  const topics = Array.from({ length: TOPICS }, (_, topic) => noise(topic));
  const vectorOf = (text) => {
    const line = text.slice(text.lastIndexOf('\n') + 1);
    const opening = hash(line.split(' ', 3).join());
    const [near, own] = [noise(opening), noise(hash(line.slice(0, 200)) + 1)];
    return topics[opening % TOPICS].map((value, at) => value + 0.7 * near[at] + 0.5 * own[at]);
  };
  return { model: 'bench/made-up', embed: async (texts) => texts.map(vectorOf) };
}
