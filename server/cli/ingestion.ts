import type { KnowledgeBase } from '../../shared/admin/knowledge.js';
import { FoyerError } from '../../shared/errors.js';
import { type IngestSummary, ingest } from '../knowledge/ingest/ingest.js';
import { Knowledge } from '../knowledge/knowledge.js';
import { withDatabase } from './database.js';
import type { Environment } from './environment.js';
import { ProgressBar, printable } from './progress-bar.js';
import { stopSignal } from './signals.js';

const COUNTS = ['added', 'changed', 'unchanged', 'removed', 'skipped', 'failed'] as const;

export interface Ingestion {
  sources: string[];
  namespace: string;
  baseUrl?: string;
}

/**
 * Writes straight to the database, as a guest of any server that holds it. That server sees the change at its next
 * search, and makes the embeddings, so this command needs no model key.
 */
export function ingestAll({ options, tenant }: Environment, job: Ingestion): Promise<IngestSummary> {
  return withDatabase(options, { guest: true }, async ({ db }, log) => {
    const knowledge = await Knowledge.open({ db, log, embedder: async () => undefined });
    return ingestInto(knowledge.forTenant(tenant), job).finally(() => knowledge.close());
  });
}

/** The sources are always read on this machine, wherever the knowledge is. */
export async function ingestInto(knowledge: KnowledgeBase, job: Ingestion): Promise<IngestSummary> {
  // A wrong key or tenant fails here, once, and not for each document.
  await knowledge.namespaces();
  const signal = stopSignal();
  const bar = new ProgressBar(process.stderr);
  const total: IngestSummary = {
    added: [],
    changed: [],
    unchanged: [],
    removed: [],
    skipped: [],
    failed: [],
    warnings: [],
  };
  const settings = { ...job, knowledge, signal, onProgress: bar.show.bind(bar) };
  try {
    for (const source of job.sources) {
      try {
        const summary = await ingest(source, settings);
        for (const key of [...COUNTS, 'warnings'] as const)
          Object.assign(total, { [key]: [...total[key], ...summary[key]] });
      } catch (error) {
        if (signal.aborted)
          throw new FoyerError('closed', 'Stopped. What was read is kept; run this again for the rest.');
        if (!(error instanceof FoyerError) || job.sources.length === 1) throw error;
        total.failed.push({ name: source, cause: error.message });
      }
    }
    return total;
  } finally {
    bar.clear();
  }
}

export function printSummary(summary: IngestSummary, tenant: string, namespace: string): void {
  for (const { name, cause } of [...summary.failed, ...summary.warnings]) console.error(printable(`${name}: ${cause}`));
  const counts = COUNTS.map((key) => `${summary[key].length} ${key}`).join(', ');
  console.log(`Namespace "${namespace}" of tenant "${tenant}": ${counts}.`);
}
