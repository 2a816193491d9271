const BITS = 2048;
const SPACE = 0x20;
const HYPHEN = 0x2d;
/** From here on come the scripts in which one character says as much as three letters. */
const FIRST_IDEOGRAPH = 0x2e80;

/**
 * A Bloom filter of a word list: one bit for each three characters in a row. A list that holds a word has all of that
 * word's bits. So MongoDB reads few lists, and a search takes about as long among long conversations as among short ones.
 */
export function sieveOf(words: string): Uint8Array {
  const sieve = new Uint8Array(BITS / 8);
  eachBit(words, (bit) => {
    sieve[bit >> 3] = (sieve[bit >> 3] ?? 0) | (1 << (bit & 7));
  });
  return sieve;
}

export function bitsOf(words: string): number[] {
  const bits = new Set<number>();
  eachBit(words, (bit) => bits.add(bit));
  return [...bits];
}

function eachBit(words: string, take: (bit: number) => void): void {
  let [first, second] = [0, 0];
  for (let index = 0; index < words.length; index++) {
    const third = words.charCodeAt(index);
    if (third === HYPHEN) continue;
    if (third >= FIRST_IDEOGRAPH) take(hashed(third));
    if (third !== SPACE && first !== 0) take(hashed(Math.imul(first * 65_599 + second, 65_599) + third));
    first = third === SPACE ? 0 : second;
    second = third === SPACE ? 0 : third;
  }
}

function hashed(value: number): number {
  return Math.imul(value, 0x9e3779b1) >>> (32 - Math.log2(BITS));
}
