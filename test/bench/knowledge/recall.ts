// Recall on XQuAD (github.com/google-deepmind/xquad), for every xquad.<language>.json in a folder, and how often
// messages about something else find nothing.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import Papa from 'papaparse';
import { percent, withKnowledge } from './database.js';

const USAGE = `Usage: npm run bench:recall -- FOLDER [--off-topic CSV] [--keywords]
FOLDER holds XQuAD files, such as xquad.en.json. CSV has messages in a column "text", as Banking77's test.csv has.
--keywords leaves out the local model.`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'off-topic': { type: 'string' }, keywords: { type: 'boolean' } },
});
const [folder] = positionals;
const files = folder ? (await readdir(folder)).filter((name) => /^xquad\.\w+\.json$/.test(name)).sort() : [];
if (files.length === 0) {
  console.error(USAGE);
  process.exit(2);
}
const offTopic = values['off-topic']
  ? Papa.parse(await readFile(values['off-topic'], 'utf8'), { header: true, skipEmptyLines: true }).data
  : [];

await withKnowledge({ keywordsOnly: values.keywords }, async (knowledge) => {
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
    await knowledge.embedStored();
    const asked = [];
    for (const [index, { qas }] of paragraphs.entries()) {
      for (const hits of await Promise.all(qas.map(({ question }) => base.search(language, question, { k: 5 })))) {
        const rank = hits.findIndex(({ documentId }) => documentId === `p${index}`);
        // The thresholds were chosen on the questions of the even paragraphs.
        asked.push({ rank, isEmpty: hits.length === 0, isHeldOut: index % 2 === 1 });
      }
    }
    let refused = 0;
    for (const { text } of offTopic) if ((await base.search(language, text)).length === 0) refused += 1;
    const share = (of, test) => percent(of.filter(test).length, of.length);
    rows[language] = {
      questions: asked.length,
      'recall at 1, %': share(asked, ({ rank }) => rank === 0),
      'held-out half, %': share(
        asked.filter(({ isHeldOut }) => isHeldOut),
        ({ rank }) => rank === 0,
      ),
      'recall at 5, %': share(asked, ({ rank }) => rank >= 0),
      'nothing found, %': share(asked, ({ isEmpty }) => isEmpty),
      ...(offTopic.length > 0 && { 'off topic: nothing found, %': percent(refused, offTopic.length) }),
    };
  }
  console.table(rows);
});
