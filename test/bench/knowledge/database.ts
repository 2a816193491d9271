import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { LocalModel } from '../../../server/models/local/local-model.js';
import { openDatabase } from '../../../server/platform/database/database.js';
import { cacheFolder } from '../../../server/platform/database/find-mongod.js';
import { testModel } from '../../support/local-model.js';

export const log = pino({ level: 'silent' });

/** Runs `work` on a database of its own, and removes that afterwards, unless it is in a folder to `keep`. */
export async function withDatabase(work, keep?: string) {
  const dataDir = keep ?? (await mkdtemp(join(tmpdir(), 'foyer-bench-')));
  delete process.env.MONGODB_URI;
  const database = await openDatabase({ dataDir, log });
  try {
    await work(database.db);
  } finally {
    await database.close();
    if (!keep) await rm(dataDir, { recursive: true, force: true });
  }
}

/** Runs `work` on knowledge that searches as it does by default, or by keywords alone. `FOYER_LOCAL_MODEL` names another model. */
export async function withKnowledge({ keywordsOnly }, work) {
  const folder = keywordsOnly ? undefined : process.env.FOYER_LOCAL_MODEL || (await testModel());
  const model =
    folder && new LocalModel({ model: folder, dataDir: cacheFolder(process.env), log: pino({ level: 'warn' }) });
  if (model && !(await model.ready())) process.exit(1);
  await withDatabase(async (db) => {
    const knowledge = await Knowledge.open({ db, log, embedder: async () => model });
    await work(knowledge).finally(() => Promise.all([knowledge.close(), model?.close()]));
  });
}

export const percent = (part, whole) => Number(((100 * part) / whole).toFixed(1));
