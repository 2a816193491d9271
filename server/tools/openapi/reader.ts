import { FoyerError, messageOf } from '../../../shared/errors.js';
import { type Lane, ProcessPool } from '../../platform/offload/process-pool.js';
import { checkExtent } from '../remote/extent.js';
import { toolsFrom, toolTexts } from '../remote/tool-texts.js';
import type { Reading, Source } from './import/read.js';

const MAX_VALUES = 1_000_000;

/** Reads documents in child processes. */
export class Reader extends ProcessPool {
  constructor() {
    // Parsing YAML takes some 65 times its size in memory, and a document may have 32 MB.
    super({ processes: 2, timeoutMs: 90_000, maxMemory: 2560 * 2 ** 20 });
  }

  async read(source: Source, lane: Lane): Promise<Reading> {
    const job = { module: import.meta.url, run: readHere, subject: source.label };
    const { json, tools } = await this.run(job, source, lane);
    const reading: Reading = JSON.parse(json);
    if ('contract' in reading) reading.contract.tools = await toolsFrom(tools, lane.tenant);
    return reading;
  }
}

/** A reading crosses as JSON text, which the server takes in far faster than a cloned object, a tool at a time. */
export async function readHere(source: Source): Promise<{ json: string; tools: string[] }> {
  try {
    const reading = await (await import('./import/read.js')).read(source);
    if (!('contract' in reading)) return { json: JSON.stringify(reading), tools: [] };
    const tools = reading.contract.tools.splice(0);
    checkExtent(tools, source.label, MAX_VALUES);
    const texts = toolTexts(tools, reading.findings);
    return { json: JSON.stringify(reading), tools: texts };
  } catch (error) {
    if (error instanceof FoyerError) throw error;
    throw new FoyerError('invalid_contract', `${source.label} could not be read: ${messageOf(error)}`);
  }
}
