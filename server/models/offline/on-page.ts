import { isJsonObject, type Json } from '../../../shared/json.js';
import type { PageContext } from '../../../shared/requests.js';
import { admitted, type Field } from './fields.js';
import { keyTerms, wordsOf } from './vocabulary.js';

/** The name of a field, or of a key in the page's context, that holds something on sale. */
export const GOODS = /\b(?:product|item|article|sku|dish)(?: (?:name|title|id))?$/;
const OWN_KEY = /^(?:id|uuid|sku|ref|reference|code|number|name|title)$/;
const ID_WORDS = /^(?:id|uuid|ref|reference|code|number|name)$/;

/**
 * The one value for this field that the customer's page is about: from what the site gave to `setContext`, or else
 * from the page's title and address. A page that shows several has none.
 */
export function shownOn({ data = {}, title = '', url = '' }: PageContext, field: Field): Json | undefined {
  const subject = subjectOf(field.label);
  const given = Object.entries(data).flatMap(([key, value]): Json[] => {
    if (wordsOf(key).join(' ') === field.label || (subject && subjectOf(key) === subject))
      return isJsonObject(value) ? ownValue(value, field) : [value].flat();
    return isJsonObject(value)
      ? Object.entries(value).flatMap(([name, inner]) => (name === field.name ? [inner] : []))
      : [];
  });
  const fitting = (values: Json[]): Json[] => [...new Set(values.flatMap((value) => admitted(field, value) ?? []))];
  const [only, another] = fitting(given).length > 0 ? fitting(given) : fitting(writtenIn(title, url, field));
  return another === undefined ? only : undefined;
}

/** What to search for to find the goods that the page is about. A title will not do, since every page has one. */
export function goodsShownOn({ data = {} }: PageContext): string | undefined {
  const goods = Object.entries(data)
    .filter(([key]) => GOODS.test(wordsOf(key).join(' ')))
    .sort(([a], [b]) => Number(/id$|sku/i.test(a)) - Number(/id$|sku/i.test(b)))
    .map(([, value]) => (isJsonObject(value) ? (value.name ?? value.title ?? value.sku) : value));
  return goods.find((value) => typeof value === 'string');
}

/** `product` for `product_id`, `productName` and `product`. */
function subjectOf(name: string): string {
  return keyTerms(
    wordsOf(name)
      .filter((word) => !ID_WORDS.test(word))
      .join(' '),
  ).join(' ');
}

/** A list of choices says for itself which value fits. Any other field takes the key that it is named for. */
function ownValue(record: Record<string, Json>, field: Field): Json[] {
  const wanted = field.label.split(' ').at(-1) ?? '';
  const key = OWN_KEY.test(wanted) ? wanted : 'id';
  return Object.entries(record).flatMap(([name, value]) =>
    (field.kind === 'enum' ? OWN_KEY.test(name) : name === key) ? [value] : [],
  );
}

function writtenIn(title: string, url: string, { kind, pattern, schema }: Field): Json[] {
  const segments = URL.canParse(url) ? new URL(url).pathname.split('/') : [];
  if (kind === 'enum') {
    const heading = ` ${wordsOf(title).join(' ')} `;
    const isInTitle = (value: Json): boolean => heading.includes(` ${wordsOf(String(value)).join(' ')} `);
    return (schema.enum ?? []).filter((value) => isInTitle(value) || segments.at(-1) === value);
  }
  // A bare number in an address may be anything, so only an id with a form of its own counts.
  const isCode = (word: string): boolean => /\d/.test(word) && /\p{L}/u.test(word);
  return pattern ? [...segments, ...title.split(/[^\w-]+/)].filter(isCode) : [];
}
