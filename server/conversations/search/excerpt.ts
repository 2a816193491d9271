import type { Message } from '../../../shared/messages.js';
import { shorten } from '../../../shared/words.js';
import { secretsOf, textsOf } from './message-texts.js';
import { soughtWords, wordList } from './spelling.js';

const EXCERPT_CHARS = 140;
/** Short enough that the match is still in view on a narrow screen. */
const STRETCH = /\S[\s\S]{0,23}\S{0,24}/gu;

/** The first place at which these messages hold a word of `search`, the longest word first. */
export function excerptOf(messages: Message[], search: string): string | undefined {
  const secrets = messages.flatMap(secretsOf).filter(Boolean);
  const texts = messages.flatMap(textsOf).filter((text) => !secrets.some((secret) => text.includes(secret)));
  for (const { pattern } of soughtWords(search)) {
    const word = new RegExp(pattern, 'u');
    const holds = (text: string): boolean => word.test(wordList([text]));
    const text = texts.find(holds);
    if (text === undefined) continue;
    const from = [...text.matchAll(STRETCH)].find(([stretch]) => holds(stretch))?.index ?? 0;
    return (from > 0 ? '…' : '') + shorten(text.slice(from), EXCERPT_CHARS);
  }
  return undefined;
}
