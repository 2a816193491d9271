import { shorten } from '../../../shared/words.js';
import type { NumberedPassage } from '../model.js';
import { topicTerms } from './rank.js';
import { keyTerms, synonymsOf } from './vocabulary.js';

export interface Quote {
  text: string;
  /** The share of the question's topic that the quoted paragraph, its heading and its title hold. */
  coverage: number;
}

const MAX_CHARS = 450;
const MIN_COVERAGE = 0.3;
/** They give a question its form, as in "how long does it take", and say little of its subject. */
const FRAMING = new Set(keyTerms('long take much many often make way possible happen'));

/** The paragraph that best answers `query`, with its passage's number. Retrieval's order breaks ties. */
export function bestQuote(query: string, passages: NumberedPassage[]): Quote | undefined {
  const topic = topicTerms(query).map((term) => ({ term, weight: FRAMING.has(term) ? 0.25 : 1 }));
  const total = topic.reduce((sum, { weight }) => sum + weight, 0) || 1;
  const held = (text: string): number => {
    const terms = new Set(keyTerms(text));
    const worth = (term: string): number =>
      terms.has(term) ? 1 : 0.6 * Number(synonymsOf(term).some((other) => terms.has(other)));
    return topic.reduce((sum, { term, weight }) => sum + weight * worth(term), 0) / total;
  };
  const [best] = passages
    .flatMap(({ number, title, text }, index) =>
      paragraphsOf(text).map(({ heading, body }) => {
        const coverage = held(`${title} ${heading} ${body}`);
        return { number, body, coverage, score: coverage + (held(body) + held(heading)) / 4 - index * 0.05 };
      }),
    )
    .filter(({ coverage }) => coverage >= MIN_COVERAGE)
    .sort((a, b) => b.score - a.score);
  if (!best) return undefined;
  const lines = excerpt(best.body, held).split('\n');
  // After a table's row, the number would be one more cell.
  const gap = lines.at(-1)?.endsWith('|') ? '\n\n' : ' ';
  return { text: `${lines.map((line) => `> ${line}`).join('\n')}${gap}[${best.number}]`, coverage: best.coverage };
}

function paragraphsOf(text: string): { heading: string; body: string }[] {
  let heading = '';
  const blocks = text
    .replace(/^(#{1,6} .*|[^.\n]{1,120}\?)$/gm, '\n$1\n')
    .trim()
    .split(/\n[ \t\r]*\n/);
  return blocks.flatMap((block, index) => {
    const body = block.trim();
    // A question on a line of its own heads its answer, as in a plain-text FAQ.
    const heads = /^#{1,6} /.test(body) || (/^[^.\n]{1,120}\?$/.test(body) && index < blocks.length - 1);
    if (heads) heading = body;
    return heads || !body ? [] : { heading, body };
  });
}

/** Of a long paragraph, the sentences from the best one on. */
function excerpt(body: string, held: (text: string) => number): string {
  if (body.length <= MAX_CHARS) return body;
  // A table's rows are quoted whole, under its header.
  const head = /^(?:.*\n){0,2}?.*\|.*\n[ :|]*-[ :|-]*\n/.exec(body)?.[0] ?? '';
  const sentences = head ? body.slice(head.length).split(/(?<=\n)/) : body.split(/(?<=[.!?]\s|[。！？\n])/);
  const scores = sentences.map(held);
  let quoted = '';
  for (const sentence of sentences.slice(scores.indexOf(Math.max(...scores)))) {
    if (quoted && quoted.length + sentence.length > MAX_CHARS) break;
    quoted += sentence;
  }
  return head + shorten(quoted.trim(), 2 * MAX_CHARS);
}
