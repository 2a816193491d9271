import type { Described } from './rank.js';
import { ACTING, LOOKING, termOf, wordsOf } from './vocabulary.js';

/** The verbs in a name or title: the first of each, so that `cancel_order` is not taken to place one. */
export function verbsOf({ name, title = '', description = '' }: Partial<Described> & { name: string }): string[] {
  const headings = [name, title];
  // "Returns the orders" and "Open orders" describe a result, so a description only adds to a heading that has a verb.
  const [opening = ''] = wordsOf(description.slice(0, 30));
  const acts = wordsOf(`${name} ${title}`).some((word) => ACTING.has(word));
  return (acts ? [...headings, opening] : headings).flatMap((heading) => {
    const words = wordsOf(heading);
    const verb = words.find((word) => ACTING.has(word) || LOOKING.has(word));
    if (verb) return LOOKING.has(verb) ? [] : termOf(verb);
    return words[0] === 'order' && words.length > 1 && words[1] !== 'status' ? 'order' : [];
  });
}
