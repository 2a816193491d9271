// How well unanswered questions are grouped: npm run bench:gaps -- BANKING77_FOLDER [--sweep]
// Banking77 (github.com/PolyAI-LDN/task-specific-datasets) is labelled by its authors. The help sites are model-labelled.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import Papa from 'papaparse';
import { parse } from 'yaml';
import { Groups, JOINS, wordVector } from '../../../server/management/insights/gaps/grouping.js';
import { LocalModel } from '../../../server/models/local/local-model.js';
import { testModel } from '../../support/local-model.js';
import { log } from '../knowledge/database.js';
import { shuffled } from '../routing/banking.js';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { sweep: { type: 'boolean' } } });
const [folder] = positionals;
if (!folder) throw new Error('Name the folder that holds Banking77’s train.csv and test.csv.');

/** As real gaps are: a few subjects asked often, and a long tail. */
async function banking(split: string, seed: number) {
  const csv = await readFile(join(folder, `${split}.csv`), 'utf8');
  const rows = shuffled(Papa.parse(csv, { header: true, skipEmptyLines: true }).data, seed);
  const labels = [...new Set(rows.map(({ category }) => category))];
  return labels.flatMap((label, rank) =>
    rows
      .filter(({ category }) => category === label)
      .slice(0, Math.min(40, Math.ceil(120 / (rank + 1))))
      .map(({ text }) => ({ text, label })),
  );
}

/** Each section of a site has a few questions that share hardly a word. */
async function sites() {
  const from = new URL('../knowledge/sites/', import.meta.url);
  const all = await Promise.all(
    (await readdir(from)).map(async (name) => parse(await readFile(new URL(name, from), 'utf8'))),
  );
  return all.map(({ pages = {} }) =>
    Object.values(pages)
      .flat()
      .flatMap(([label, , ...questions]) => questions.map((text) => ({ text, label }))),
  );
}

/** B-cubed: for each question, the share of its group that has its label, and the share of its label that is in its group. */
function score(questions, vectors, joins) {
  const groups = new Groups(joins);
  const placed = shuffled(questions, 7).map(({ text, label }, index) => {
    const group = groups.nearest(vectors.get(text)) ?? String(index);
    groups.add(group, vectors.get(text));
    return { group, label };
  });
  return placed.map(({ group, label }) => {
    const mates = placed.filter((other) => other.group === group);
    const right = mates.filter((other) => other.label === label).length;
    return { precision: right / mates.length, recall: right / placed.filter((other) => other.label === label).length };
  });
}

const sets = {
  'Banking77 train (tuning)': [await banking('train', 1)],
  'Banking77 test': [await banking('test', 2)],
  'help sites': await sites(),
};
const texts = [...new Set(Object.values(sets).flatMap((set) => set.flat().map(({ text }) => text)))];
const model = new LocalModel({ model: await testModel(), dataDir: '', log });
const embedded = await model.ofTexts(texts, '').finally(() => model.close());
const vectors = {
  meaning: new Map(texts.map((text, index) => [text, embedded[index]])),
  words: new Map(texts.map((text) => [text, wordVector(text)])),
};
const unread = texts.filter((text) => !model.reads(text)).length;
console.log(`${unread} of ${texts.length} questions do not look English, so a server would group them by their words.`);
const rows = [];
for (const by of ['meaning', 'words']) {
  for (const [set, tenants] of Object.entries(sets)) {
    for (const step of values.sweep ? [-0.15, -0.1, -0.05, 0, 0.05, 0.1] : [0]) {
      const joins = Number((JOINS[by] + step).toFixed(2));
      const scores = tenants.flatMap((questions) => score(questions, vectors[by], joins));
      const [precision, recall] = ['precision', 'recall'].map(
        (name) => scores.reduce((sum, one) => sum + one[name], 0) / scores.length,
      );
      const figures = Object.entries({ precision, recall, f1: (2 * precision * recall) / (precision + recall) });
      const rounded = Object.fromEntries(figures.map(([name, value]) => [name, Number(value.toFixed(2))]));
      rows.push({ by, set, questions: scores.length, joins, ...rounded });
    }
  }
}
console.table(rows);
