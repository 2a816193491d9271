// What a site with no model key says to paraphrases, typos and questions that its pages do not answer.
// Usage: npm run bench:answers -- [--debian-faq /usr/share/doc/debian/FAQ] [--keywords] [--show]
import { parseArgs } from 'node:util';
import { bestQuote } from '../../../server/models/offline/quote.js';
import { percent, withKnowledge } from './database.js';
import { readSites } from './sites.js';

const { values } = parseArgs({
  options: { 'debian-faq': { type: 'string' }, keywords: { type: 'boolean' }, show: { type: 'boolean' } },
});

await withKnowledge({ keywordsOnly: values.keywords }, async (knowledge) => {
  const parts = { tuning: [], 'held out': [] };
  for (const { name, part, documents, answered, unanswered } of await readSites(values['debian-faq'])) {
    const put = async (pages) => {
      for (const page of pages) await knowledge.forTenant(name).put('help', page);
      await knowledge.embedStored();
    };
    const place = {
      tenant: name,
      namespace: 'help',
      userId: 'u',
      conversationId: 'c',
      earlier: [],
      k: 5,
      maxChars: 6000,
    };
    const ask = async (kind, question, isAnswer?) => {
      const found = await knowledge.retrieve({ ...place, query: question });
      const quote = bestQuote(
        question,
        found.map((passage, at) => ({ ...passage, number: at + 1 })),
      )?.text;
      const source = found[/\[(\d+)\]$/.exec(quote ?? '')?.[1] - 1];
      const verdict = source && isAnswer?.(source.text) ? 'right' : 'wrong';
      const said = !quote ? 'nothing' : quote.startsWith('>') ? verdict : `${verdict}, with doubt`;
      const rank = found.findIndex(({ text }) => isAnswer?.(text));
      parts[part].push({ kind, rank, isEmpty: found.length === 0, said });
      if (values.show) console.log([name, kind, said, question, source?.text.split('\n')[0].slice(0, 60)].join('\t'));
    };
    await put(documents);
    for (const { question, isAnswer } of answered) await ask('answered', question, isAnswer);
    for (const question of unanswered) await ask('unanswered', question);
    // The hardest to refuse: the rest of its page is on the same subject.
    for (const { question, without } of answered.filter(({ without }) => without)) {
      await put([without]);
      await ask('answer removed', question);
      await put(documents.filter(({ id }) => id === without.id));
    }
  }
  const rows = {};
  for (const [part, all] of Object.entries(parts)) {
    for (const kind of ['answered', 'unanswered', 'answer removed']) {
      const asked = all.filter((one) => one.kind === kind);
      const share = (test) => percent(asked.filter(test).length, asked.length);
      const outcomes = ['right', 'right, with doubt', 'nothing', 'wrong, with doubt', 'wrong'];
      rows[`${part}, ${kind}`] = {
        questions: asked.length,
        'found first': share(({ rank }) => rank === 0),
        'in 5': share(({ rank }) => rank >= 0),
        'none found': share(({ isEmpty }) => isEmpty),
        ...Object.fromEntries(outcomes.map((outcome) => [outcome, share(({ said }) => said === outcome)])),
      };
    }
  }
  console.log('In % of the questions. The last five columns are what the customer is told.');
  console.table(rows);
});
