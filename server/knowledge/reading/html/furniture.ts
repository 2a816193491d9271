import { type Element, isTag } from 'domhandler';
import { findAll, findOne, textContent } from 'domutils';
import { oneLine } from '../markup.js';

const ROLE = /^(navigation|banner|contentinfo|search|menu|menubar)$/;
const NEVER_CONTENT =
  /^(skip[-_]?link|cookie[-_]?(banner|notice|consent|bar)|headerlink|hash-link|copiable-\w+|breadcrumbs?|pagination|nav(header|footer|-panel))$/i;
const NAVIGATION_NAME =
  /^((site|main|top|page|global|primary)[-_]?)?(nav|navbar|navigation|sidebar|contents)$|(^|-)toc$/i;
const MENU_NAME = /^((site|main|top|global)[-_]?)?menu$/i;
const FRAME_NAME = /^((site|main|top|page|global)[-_]?)?(header|footer)$/i;
/** These take names such as "header" and "menu" from what they say, not from their place on the page. */
const NAMED_FREELY = /^(html|body|h\d|section|thead|tfoot|tr|th|span|code)$/;
const MIN_PROSE_CHARS = 25;

/** Whether the element is what a site puts around every page. `inContent` is true inside an article or the like. */
export function isFurniture(element: Element, inContent: boolean): boolean {
  const { name, attribs } = element;
  const labels = NAMED_FREELY.test(name) ? [] : labelsOf(element);
  const named = (pattern: RegExp): boolean => labels.some((label) => pattern.test(label));
  // An element that was left open takes the rest of the page in.
  if (name === 'nav' || ROLE.test(attribs.role ?? '')) return !holds(element, /^(main|article)$/);
  if (named(NEVER_CONTENT)) return !holdsContent(element);
  if (attribs.role === 'dialog' && /cookie/i.test(textContent(element))) return true;
  if (named(NAVIGATION_NAME) || (!inContent && (name === 'aside' || named(MENU_NAME)))) {
    return !holdsContent(element) && !isProse(element);
  }
  if (inContent) return false;
  if (name === 'header') return !holdsContent(element) || holds(element, /^nav$/) || isMostlyLinks(element);
  if (name === 'footer') return !holdsContent(element);
  // A card or a panel has a header too.
  return named(FRAME_NAME) && !holdsContent(element) && (isOutermost(element) || holds(element, /^a$/));
}

export function labelsOf({ attribs }: Element): string[] {
  return `${attribs.id ?? ''} ${attribs.class ?? ''}`.match(/\S+/g) ?? [];
}

function holds({ children }: Element, names: RegExp): boolean {
  return findOne(({ name }) => names.test(name), children) !== null;
}

function holdsContent(element: Element): boolean {
  return holds(element, /^(h1|main|article)$/);
}

function isProse(element: Element): boolean {
  return oneLine(textContent(element)).length >= MIN_PROSE_CHARS && !isMostlyLinks(element);
}

function isMostlyLinks(element: Element): boolean {
  const links = findAll(({ name, attribs }) => name === 'a' && 'href' in attribs, element.children);
  const length = (text: string): number => text.replace(/\s/g, '').length;
  return length(textContent(links)) > length(textContent(element)) * 0.4;
}

function isOutermost({ parent, attribs }: Element): boolean {
  return FRAME_NAME.test(attribs.id ?? '') || (parent !== null && isTag(parent) && parent.name === 'body');
}
