import type { ModelTool } from '../model.js';
import { takesSearch } from './arguments.js';
import { entriesOf } from './lists.js';
import { topicTerms } from './rank.js';
import { keyTerms } from './vocabulary.js';

const PRICE = /\b(?:how much|prices?|costs?|expensive|in stock)\b/i;
const PLAIN = new Set(
  keyTerms(
    'much price cost expensive stock still each two three four five six seven eight nine ten product item thing',
  ),
);

/** "This", with no word of its own for what that is. */
export function onlyPoints(text: string): boolean {
  return /\b(?:this|these)\b/i.test(text) && topicTerms(text).every((term) => PLAIN.has(term));
}

/** "How much are these?" is about what the page shows, where "how much is it to ship these?" is not. */
export function asksPriceOfShown(text: string): boolean {
  return PRICE.test(text) && entriesOf(text).some((entry) => onlyPoints(entry.text));
}

/** A list of goods says what there is and at what price, and not who makes it, where or why. */
export function asksPastGoods(text: string): boolean {
  return /^(?:who|why|when|where|how(?! much| about))\b/i.test(text);
}

/** A search that speaks of goods or their prices, as against one of flights or help pages. */
export function searchesGoods(tool: Pick<ModelTool, 'name' | 'description' | 'input_schema'>): boolean {
  const words = `${tool.name.replaceAll('_', ' ')} ${tool.description.slice(0, 300)}`;
  return takesSearch(tool) && /\b(?:price|product|item|catalog(?:ue)?|shop|store|stock|menu|sale)s?\b/i.test(words);
}
