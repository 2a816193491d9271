import { parentPort } from 'node:worker_threads';
import { errorToWire, FoyerError, messageOf, type WireError } from '../../../../shared/errors.js';
import { checkExtent } from '../../remote/extent.js';
import { toolTexts } from '../../remote/tool-texts.js';
import { read, type Source } from './read.js';

const MAX_VALUES = 1_000_000;

/** A reading crosses as JSON text, which the main thread takes in far faster than a cloned object, a tool at a time. */
export type Answer = { json: string; tools: string[] } | { error: WireError };

async function answer(source: Source): Promise<Answer> {
  try {
    const reading = await read(source);
    if (!('contract' in reading)) return { json: JSON.stringify(reading), tools: [] };
    const tools = reading.contract.tools.splice(0);
    checkExtent(tools, source.label, MAX_VALUES);
    const texts = toolTexts(tools, reading.findings);
    return { json: JSON.stringify(reading), tools: texts };
  } catch (error) {
    if (error instanceof FoyerError) return { error: errorToWire(error) };
    return { error: { code: 'invalid_contract', message: `${source.label} could not be read: ${messageOf(error)}` } };
  }
}

parentPort?.on('message', async (source: Source) => parentPort?.postMessage(await answer(source)));
