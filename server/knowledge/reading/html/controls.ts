import { type Element, isTag } from 'domhandler';
import { findAll, findOne, textContent } from 'domutils';
import { oneLine } from '../markup.js';

/** A longer list is of countries or years, and says nothing about the page. */
const MAX_OPTIONS = 30;

/** The words that stand for a picture or a form control. Undefined for any other element. */
export function wordsFor(element: Element): string | undefined {
  const { name, attribs, children, parent } = element;
  const label = attribs['aria-label'];
  // An arrow that leads back to the top says nothing.
  if (name === 'img' && parent && isTag(parent) && parent.name === 'a' && /^(top|up|[<>^-]+)$/i.test(attribs.alt ?? ''))
    return '';
  if (name === 'img') return attribs.alt ?? label ?? '';
  if (name === 'svg') {
    const drawn = findAll((inner) => inner.name === 'text', children).map((text) => textContent(text));
    const title = attribs['aria-hidden'] === 'true' ? null : findOne((inner) => inner.name === 'title', children);
    return [label ?? textContent(title ?? []), ...drawn].join(' ');
  }
  if (name === 'math') return attribs.alttext;
  if (name === 'select') {
    const options = findAll((inner) => inner.name === 'option', children);
    const chosen = options.find((option) => 'selected' in option.attribs) ?? options[0] ?? [];
    return (options.length > MAX_OPTIONS ? [chosen] : options)
      .map((option) => oneLine(textContent(option)))
      .join(' / ');
  }
  if (name !== 'input') return undefined;
  const type = attribs.type?.toLowerCase() ?? '';
  if (type === 'checkbox' || type === 'radio') return 'checked' in attribs ? '[x]' : '[ ]';
  return /^(hidden|password|file|range|color)$/.test(type) ? '' : (attribs.alt ?? attribs.value ?? '');
}
