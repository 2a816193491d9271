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
    for (const document of documents) await knowledge.forTenant(name).put('help', document);
    await knowledge.embedStored();
    const place = {
      tenant: name,
      namespace: 'help',
      userId: 'u',
      conversationId: 'c',
      earlier: [],
      k: 5,
      maxChars: 6000,
    };
    for (const { question, isAnswer } of [...answered, ...unanswered.map((text) => ({ question: text }))]) {
      const found = await knowledge.retrieve({ ...place, query: question });
      const quote = bestQuote(
        question,
        found.map((passage, at) => ({ ...passage, number: at + 1 })),
      )?.text;
      const source = found[/\[(\d+)\]$/.exec(quote ?? '')?.[1] - 1];
      const verdict = source && isAnswer?.(source.text) ? 'right' : 'wrong';
      const said = !quote ? 'nothing' : quote.startsWith('>') ? verdict : `${verdict}, with doubt`;
      const rank = found.findIndex(({ text }) => isAnswer?.(text));
      parts[part].push({ hasAnswer: Boolean(isAnswer), rank, isEmpty: found.length === 0, said });
      if (values.show)
        console.log(
          `${name}\t${isAnswer ? '+' : '-'} ${said}\t${question}\t${source?.text.split('\n')[0].slice(0, 60) ?? ''}`,
        );
    }
  }
  const rows = {};
  for (const [part, all] of Object.entries(parts)) {
    for (const hasAnswer of [true, false]) {
      const asked = all.filter((one) => one.hasAnswer === hasAnswer);
      const share = (test) => percent(asked.filter(test).length, asked.length);
      const outcomes = ['right', 'right, with doubt', 'nothing', 'wrong, with doubt', 'wrong'];
      rows[`${part}, ${hasAnswer ? 'answered' : 'unanswered'}`] = {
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
