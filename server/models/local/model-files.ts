import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Agent, fetch } from 'undici';
import { FoyerError } from '../../../shared/errors.js';
import { ProxyDispatcher } from '../../platform/outbound/proxies.js';

export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';
const DEFAULT_REVISION = '751bff37182d3f1213fa05d7196b954e230abad9';
const WEIGHTS = 'onnx/model_quantized.onnx';
/** The files of a model on the hub, with the SHA-256 that each has in the default one. */
const FILES = {
  'tokenizer_config.json': '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
  'tokenizer.json': 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  [WEIGHTS]: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
};
const WEIGHTS_IN_A_FOLDER = [WEIGHTS, 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'];
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const SILENCE_MS = 60_000;
const BAR_WIDTH = 20;

export interface ModelFiles {
  weights: string;
  tokenizer: string;
  tokenizerConfig: string;
}

/** `hub` is the name that the folder is filled from. */
export interface ModelSource {
  folder: string;
  hub?: string;
}

export interface Fetching {
  endpoint?: string;
  signal: AbortSignal;
  onProgress(line: string): void;
}

/** `model` is a folder, or else a name on the hub. Throws `invalid_config` for a folder that holds no model. */
export function sourceOf(model: string, dataDir: string): ModelSource {
  if (!existsSync(model) && HUB_NAME.test(model)) return { folder: resolve(dataDir, 'models', model), hub: model };
  filesIn(resolve(model));
  return { folder: resolve(model) };
}

export async function filesOf({ folder, hub }: ModelSource, fetching: Fetching): Promise<ModelFiles> {
  const missing = Object.entries(FILES).filter(([name]) => !existsSync(join(folder, name)));
  if (!hub || missing.length === 0) return filesIn(folder);
  await mkdir(folder, { recursive: true });
  // With a database of the site's own, nothing else keeps `dataDir` out of git.
  await writeFile(join(folder, '.gitignore'), '*\n');
  const isDefault = hub === DEFAULT_MODEL;
  const endpoint = (fetching.endpoint || 'https://huggingface.co').replace(/\/+$/, '');
  for (const [name, sha256] of missing) {
    const url = `${endpoint}/${hub}/resolve/${isDefault ? DEFAULT_REVISION : 'main'}/${name}`;
    const onBytes = name === WEIGHTS ? progressBar(hub, fetching.onProgress) : undefined;
    await download(url, join(folder, name), { sha256: isDefault ? sha256 : undefined, onBytes, ...fetching });
  }
  return filesIn(folder);
}

function filesIn(folder: string): ModelFiles {
  const find = (...names: string[]): string => {
    const path = names.map((name) => join(folder, name)).find(existsSync);
    if (path) return path;
    const fix = `"localModel" is a model's folder, a name on the model hub such as "${DEFAULT_MODEL}", or "none".`;
    throw new FoyerError('invalid_config', `${folder} has no ${names[0]}. ${fix}`);
  };
  return {
    weights: find(...WEIGHTS_IN_A_FOLDER),
    tokenizer: find('tokenizer.json'),
    tokenizerConfig: find('tokenizer_config.json'),
  };
}

interface Download {
  sha256?: string;
  signal: AbortSignal;
  onBytes?(done: number, total: number): void;
}

/** A file gets its name only once it is whole, so neither a cut download nor a second process can leave half of one. */
async function download(url: string, path: string, { sha256, signal, onBytes }: Download): Promise<void> {
  const direct = new Agent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });
  const part = `${path}.${randomUUID()}.part`;
  try {
    const { ok, status, headers, body } = await fetch(url, { signal, dispatcher: new ProxyDispatcher(direct) });
    if (!ok || !body) throw new Error(`The model hub answered ${status} for ${basename(path)}.`);
    // What a network's sign-in page sends in place of any file.
    if (headers.get('content-type')?.includes('html'))
      throw new Error(`A web page came in place of ${basename(path)}.`);
    await mkdir(dirname(path), { recursive: true });
    await removeAbandoned(dirname(path));
    const hash = createHash('sha256');
    let done = 0;
    async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      for await (const chunk of chunks) {
        hash.update(chunk);
        done += chunk.length;
        onBytes?.(done, Number(headers.get('content-length')));
        yield chunk;
      }
    }
    await pipeline(counted(body), createWriteStream(part, { flush: true }), { signal });
    if (sha256 && hash.digest('hex') !== sha256) throw new Error(`${basename(path)} arrived with the wrong checksum.`);
    await rename(part, path);
  } finally {
    await Promise.all([rm(part, { force: true }), direct.destroy()]);
  }
}

/** What a killed process left. */
async function removeAbandoned(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((each) => each.endsWith('.part'))) {
    const part = await stat(join(folder, name)).catch(() => undefined);
    if (part && Date.now() - part.mtimeMs > 10 * SILENCE_MS) await rm(join(folder, name), { force: true });
  }
}

function progressBar(model: string, onProgress: (line: string) => void): Download['onBytes'] {
  let shown = -1;
  return (done, total) => {
    const fifths = total > 0 ? Math.min(5, Math.floor((5 * done) / total)) : 0;
    if (fifths <= shown) return;
    shown = fifths;
    const bar = '#'.repeat((fifths * BAR_WIDTH) / 5).padEnd(BAR_WIDTH, '-');
    const size = total > 0 ? ` ${fifths * 20}% of ${Math.round(total / 1e6)} MB` : '';
    onProgress(`Downloading the embedding model ${model}, once: [${bar}]${size}`);
  };
}
