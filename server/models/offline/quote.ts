import { shorten } from '../../../shared/words.js';
import type { NumberedPassage } from '../model.js';
import { topicTerms } from './rank.js';
import { CLOSEST } from './sentences.js';
import { businessAskedAfter, readUtterance } from './utterance.js';
import { keyTerms, synonymsOf } from './vocabulary.js';

export interface Quote {
  text: string;
  /** The share of the question's topic that the quoted paragraph, its heading and its title hold. */
  coverage: number;
}

const MAX_CHARS = 450;
const MIN_COVERAGE = 0.3;
const SURE_COVERAGE = 0.6;
/** They give a question its form, as in "how long does it take", and say little of its subject. */
const FRAMING = new Set(keyTerms('long take much many often make way possible happen'));
const YES_OR_NO = /(?:^|[.,!] )(?:is|are|do|does|have|has|should|(?:can|could|will|would)(?! (?:you|u)\b)) /i;

/** The answer to `query`, if the passages have one. The search's own judgement comes first, where it could make one. */
export function bestQuote(query: string, passages: NumberedPassage[]): Quote | undefined {
  const noun = businessAskedAfter(readUtterance(query))?.split(' ').at(-1);
  const quotable = passages.filter(
    ({ confidence, text }) => confidence !== 'faint' && !(noun && isOnlyVerb(noun, text)),
  );
  const [best] = quotable;
  if (!best?.confidence) return quoteByWords(query, quotable);
  const held = heldOf(query);
  const paragraphs = paragraphsOf(best.text);
  const scores = paragraphs.map(({ heading, body }) => held(`${heading} ${body}`));
  const isShort = paragraphs.reduce((sum, { body }) => sum + body.length, 0) <= MAX_CHARS;
  const bodies = paragraphs.slice(isShort ? 0 : scores.indexOf(Math.max(...scores))).map(({ body }) => body);
  let body = bodies.shift();
  if (!body) return undefined;
  // A paragraph often only leads up to the list or the command below it.
  for (const next of bodies) {
    if (!isShort && body.length + next.length > MAX_CHARS) break;
    body += `\n\n${next}`;
  }
  const text = quoted(excerpt(body, held), best.number);
  return {
    text: best.confidence === 'sure' ? text : withDoubt(text),
    coverage: held(`${best.title} ${best.text}`),
  };
}

/**
 * An answer to "Is the mug dishwasher safe?" reads as a yes or a no, which a text that is only about the mug is not.
 * `asked` is the part of the question to look for. An answer with none of its words was found by their meaning.
 */
export function leavesOpen(question: string, answer: string, asked = question): boolean {
  const terms = topicTerms(asked).filter((term) => !FRAMING.has(term));
  const said = new Set(keyTerms(answer));
  const held = terms.filter((term) => holds(said, term));
  return YES_OR_NO.test(question) && held.length > 0 && held.length < terms.length;
}

function holds(terms: Set<string>, term: string): number {
  return terms.has(term) ? 1 : 0.6 * Number(synonymsOf(term).some((other) => terms.has(other)));
}

/** A page on how to store a thing says nothing of "your store". */
function isOnlyVerb(word: string, text: string): boolean {
  const follows = (lead: string): boolean => new RegExp(`\\b${lead} ${word}s?\\b`, 'i').test(text);
  return follows('(?:i|you|we|to)') && !follows('(?:an?|any|our|your|the|no|in)(?: [\\w-]+){0,2}');
}

/** The paragraph that has most of the words of `query`, with its passage's number. Retrieval's order breaks ties. */
export function quoteByWords(query: string, passages: NumberedPassage[]): Quote | undefined {
  const held = heldOf(query);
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
  const text = quoted(excerpt(best.body, held), best.number);
  return { text: best.coverage >= SURE_COVERAGE ? text : withDoubt(text), coverage: best.coverage };
}

/** Tells the share of the question's topic that a text holds. */
function heldOf(query: string): (text: string) => number {
  const topic = topicTerms(query).map((term) => ({ term, weight: FRAMING.has(term) ? 0.25 : 1 }));
  const total = topic.reduce((sum, { weight }) => sum + weight, 0) || 1;
  return (text) => {
    const terms = new Set(keyTerms(text));
    return topic.reduce((sum, { term, weight }) => sum + weight * holds(terms, term), 0) / total;
  };
}

function withDoubt(quotation: string): string {
  return `${CLOSEST}:\n\n${quotation}`;
}

function quoted(text: string, number: number): string {
  const lines = text.split('\n');
  // After a table's row, the number would be one more cell, and after a fence it would keep the fence open.
  const gap = /(\||```|~~~)$/.test(text) ? '\n\n' : ' ';
  return `${lines.map((line) => `> ${line}`).join('\n')}${gap}[${number}]`;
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
  let kept = '';
  for (const sentence of sentences.slice(scores.indexOf(Math.max(...scores)))) {
    if (kept && kept.length + sentence.length > MAX_CHARS) break;
    kept += sentence;
  }
  return head + shorten(kept.trim(), 2 * MAX_CHARS);
}
