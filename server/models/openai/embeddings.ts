import type { Json } from '../../../shared/json.js';
import type { Endpoint } from '../endpoints.js';
import { ProviderFailure } from '../failure.js';
import { post } from '../post.js';
import { countOf, listOf, objectOf, readJson } from '../wire/json.js';

/** Room for 8,192 numbers, each on a line of its own. */
const CHARS_PER_VECTOR = 200_000;

export async function embedTexts(
  endpoint: Endpoint,
  { model, texts, signal }: { model: string; texts: string[]; signal: AbortSignal },
): Promise<number[][]> {
  // An empty text fails the whole request.
  const input = texts.map((text) => (text.trim() ? text.toWellFormed() : '.'));
  const body = { model, input, encoding_format: 'float' };
  const answer = await post(endpoint, { path: '/embeddings', body, signal, maxChars: texts.length * CHARS_PER_VECTOR });
  const vectors = listOf(objectOf(readJson(answer)).data)
    .slice(0, texts.length + 1)
    .map(objectOf)
    .sort((a, b) => countOf(a.index) - countOf(b.index))
    .map(({ embedding }) => listOf(embedding));
  const isVector = (vector: Json[]): vector is number[] =>
    vector.length > 0 && vector.length === vectors[0]?.length && vector.every((value) => typeof value === 'number');
  if (vectors.length === texts.length && vectors.every(isVector)) return vectors;
  throw new ProviderFailure('it did not return one vector of numbers for each text', { retryable: false });
}
