import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { readFile as readDocument } from '../../../server/knowledge/reading/read-file.js';

const FOLDER = join(import.meta.dirname, 'sites');

/**
 * Help centres as `{ name, part, documents, answered, unanswered }`. Each of `answered` has a `question`, and
 * `isAnswer(text)` for a passage or a quotation. It may have `without`, its page less the answer.
 * Debian's FAQ is among them if `debianFaq` is its folder.
 */
export async function readSites(debianFaq?: string) {
  const sites = [];
  for (const file of (await readdir(FOLDER)).sort()) {
    const site = parse(await readFile(join(FOLDER, file), 'utf8'));
    const content = site.pages ? written(site) : debianFaq && (await debian(site, debianFaq));
    if (content)
      sites.push({ name: file.replace('.yaml', ''), part: site.part, unanswered: site.unanswered, ...content });
  }
  return sites;
}

const letters = (text) => text.replace(/\[\d+\]$|\P{L}/gu, '');
/** Whether a passage or a quotation ends in words of `body`. */
const endsIn = (body) => (text) => letters(body).includes(letters(text).slice(-40));

function written({ pages }) {
  const markdownOf = ([heading, text]) => `## ${heading || 'More'}\n\n${text}`;
  const pageOf = ([title, sections]) => ({ id: title, title, text: sections.map(markdownOf).join('\n\n') });
  return {
    documents: Object.entries(pages).map(pageOf),
    answered: Object.entries(pages).flatMap(([title, sections]) =>
      sections.flatMap((section) => {
        const [heading, text, ...questions] = section;
        const without = pageOf([title, sections.filter((other) => other !== section)]);
        return questions.map((question) => ({ question, isAnswer: endsIn(heading + text), without }));
      }),
    ),
  };
}

async function debian({ answered }, folder) {
  const documents = [];
  for (const id of (await readdir(folder)).filter((name) => /^(?!index).*\.en\.html$/.test(name))) {
    const { title, text } = await readDocument({ bytes: await readFile(join(folder, id)), format: 'html' });
    documents.push({ id, title, text });
  }
  const sections = documents.flatMap(({ text }) => text.split(/^#+ (?=\d+\.\d)/m).slice(1));
  return {
    documents,
    answered: Object.entries(answered).flatMap(([numbers, questions]) => {
      const body = sections.filter((text) => numbers.split(' ').some((number) => text.startsWith(`${number}. `)));
      if (body.length === 0) throw new Error(`${folder} has no section ${numbers}.`);
      return questions.map((question) => ({ question, isAnswer: endsIn(body.join('')) }));
    }),
  };
}
