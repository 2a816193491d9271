// The entry point of the model's process. Its one argument is the model's files, as JSON.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { Tokenizer } from '@huggingface/tokenizers';
import { messageOf } from '../../../shared/errors.js';
import type { ModelFiles } from './model-files.js';

/** Sentence models are trained on no more, and time grows faster than length. */
const MAX_TOKENS = 256;
/** No model with a smaller vocabulary has room for the words of many languages. */
const MULTILINGUAL_TOKENS = 100_000;

/** What is used of onnxruntime-node 1.17.0, which has no types. Every later release downloads CUDA when it is installed. */
interface Runtime {
  Tensor: new (type: 'int64', data: BigInt64Array, dims: number[]) => object;
  InferenceSession: {
    create(
      weights: Uint8Array,
      options: object,
    ): Promise<{
      inputNames: string[];
      run(inputs: object): Promise<Record<string, { data: unknown; dims: number[] }>>;
    }>;
  };
}

export interface Loaded {
  fingerprint: string;
  dimensions: number;
  isMultilingual: boolean;
  /** The English words that are one token each. */
  words: Set<string>;
}

export type Answer<Output> = { output: Output } | { error: string };

const parsed = async (path: string) => JSON.parse(await readFile(path, 'utf8'));

async function load(files: ModelFiles): Promise<Loaded> {
  // Loaded here, so that a system with no build of the runtime gets to hear why.
  const { InferenceSession, Tensor }: Runtime = createRequire(import.meta.url)('onnxruntime-node');
  const description = await parsed(files.tokenizer);
  const tokenizer = new Tokenizer(description, await parsed(files.tokenizerConfig));
  const weights = await readFile(files.weights);
  const session = await InferenceSession.create(weights, { intraOpNumThreads: 1, logSeverityLevel: 3 });

  // One text a run: an 8-bit model scales by the whole batch, which would make a vector depend on its neighbours.
  const embed = async (text: string): Promise<Float32Array> => {
    const ids: number[] = tokenizer.encode(text).ids;
    if (ids.length > MAX_TOKENS) ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
    const inputs = session.inputNames.map((name) => {
      const values = name === 'input_ids' ? ids : ids.map(() => Number(name === 'attention_mask'));
      return [name, new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length])];
    });
    const outputs = await session.run(Object.fromEntries(inputs));
    const output = outputs.sentence_embedding ?? Object.values(outputs)[0];
    if (!(output?.data instanceof Float32Array)) throw new Error('The model gives no vectors.');
    return unitMean(output.data, output.dims.at(-1) ?? 0);
  };
  const { length: dimensions } = await embed('The first run is slow.');
  const { vocab } = description.model;
  const tokens: string[] = Array.isArray(vocab) ? vocab.map(([token]) => token) : Object.keys(vocab);
  process.on('message', (text: string) => void answer(embed(text)));
  return {
    fingerprint: createHash('sha256').update(weights).digest('hex').slice(0, 16),
    dimensions,
    isMultilingual: tokens.length >= MULTILINGUAL_TOKENS,
    words: new Set(tokens.flatMap((token) => /^[▁Ġ]?([a-z]+)$/.exec(token)?.[1] ?? [])),
  };
}

function unitMean(rows: Float32Array, width: number): Float32Array {
  const sum = new Float32Array(width);
  for (let at = 0; at < rows.length; at++) sum[at % width] = (sum[at % width] ?? 0) + (rows[at] ?? 0);
  const length = Math.hypot(...sum) || 1;
  return sum.map((value) => value / length);
}

async function answer<Output>(work: Promise<Output>): Promise<void> {
  const reply: Answer<Output> = await work.then(
    (output) => ({ output }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  process.send?.(reply);
}

process.on('disconnect', () => process.exit());
// A terminal signals the whole group, and the server may still need this process while it drains.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
await answer(load(JSON.parse(process.argv[2] ?? '')));
