// Keyword recall on XQuAD (github.com/google-deepmind/xquad), for every xquad.<language>.json in a folder.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { log, withDatabase } from './database.js';

const folder = process.argv[2];
const files = folder ? (await readdir(folder)).filter((name) => /^xquad\.\w+\.json$/.test(name)).sort() : [];
if (files.length === 0) {
  console.error('Usage: npm run bench:recall -- FOLDER\nFOLDER holds XQuAD files, such as xquad.en.json.');
  process.exit(2);
}

const percent = (part, whole) => Number(((100 * part) / whole).toFixed(1));

await withDatabase(async (db) => {
  const knowledge = await Knowledge.open({ db, log, embedder: async () => undefined });
  const base = knowledge.forTenant('bench');
  const rows = {};
  for (const file of files) {
    const language = file.split('.')[1];
    const { data } = JSON.parse(await readFile(join(folder, file), 'utf8'));
    const paragraphs = data.flatMap((article) => article.paragraphs);
    // The articles' titles are in English in every language, so they are left out.
    for (const [index, { context }] of paragraphs.entries()) {
      await base.put(language, { id: `p${index}`, text: context });
    }
    const ranks = [];
    let empty = 0;
    for (const [index, { qas }] of paragraphs.entries()) {
      for (const hits of await Promise.all(qas.map(({ question }) => base.search(language, question, { k: 5 })))) {
        ranks.push(hits.findIndex(({ documentId }) => documentId === `p${index}`));
        if (hits.length === 0) empty += 1;
      }
    }
    rows[language] = {
      questions: ranks.length,
      'recall at 1, %': percent(ranks.filter((rank) => rank === 0).length, ranks.length),
      'recall at 5, %': percent(ranks.filter((rank) => rank >= 0).length, ranks.length),
      'nothing found, %': percent(empty, ranks.length),
    };
  }
  console.table(rows);
  await knowledge.close();
});
