import type { Document, Element } from 'domhandler';
import { findAll, findOne, prevElementSibling, textContent } from 'domutils';
import { labelsOf } from './furniture.js';
import type { Styles } from './styles.js';

const NEVER_DRAWN =
  /^(head|title|script|style|noscript|noframes|noembed|datalist|rp|annotation(-xml)?|canvas|audio|video)$/;
const POINTERS = ['aria-controls', 'data-target', 'data-bs-target', 'data-tab', 'popovertarget', 'commandfor'];
const PANEL_NAME =
  /(^|[-_])(accordion|collapse|collapsible|tab|tabs|tabcontent|tabpanel|pane|answer|spoiler|slide)([-_]|$)/i;
const TOGGLE_NAME = /accordion|collapsible|toggle|question/i;

/** Tells what a visitor can see. That includes a closed tab or answer, which is one click away. */
export class Visibility {
  readonly #styles: Styles;
  /** The ids of the elements that a control on the page opens. */
  readonly #opened = new Set<string>();
  readonly #hasScript: boolean;

  constructor(page: Document, styles: Styles) {
    this.#styles = styles;
    const elements = findAll(() => true, page.children);
    this.#hasScript = elements.some(({ name, attribs }) => name === 'script' || 'onclick' in attribs);
    for (const { attribs } of elements) {
      const named = POINTERS.flatMap((pointer) => attribs[pointer]?.split(/\s+/) ?? []);
      if (attribs.href?.startsWith('#')) named.push(attribs.href);
      named.push(...(attribs.onclick?.match(/(?<=['"])#?[\w-]+(?=['"])/g) ?? []));
      for (const id of named) this.#opened.add(id.replace(/^#/, ''));
    }
  }

  hides(element: Element): boolean {
    const { name, attribs } = element;
    if (NEVER_DRAWN.test(name)) return true;
    if (name === 'template') return !('shadowrootmode' in attribs);
    const { display, visibility } = this.#styles.of(element);
    const closed = 'hidden' in attribs || 'popover' in attribs || (name === 'dialog' && !('open' in attribs));
    const isHidden = (display ? display === 'none' : closed) || visibility === 'hidden' || visibility === 'collapse';
    return isHidden && !this.#opens(element);
  }

  #opens(element: Element): boolean {
    const { name, attribs } = element;
    if (attribs.hidden === 'until-found' || attribs.role === 'tabpanel' || this.#opened.has(attribs.id || ' '))
      return true;
    if (this.#styles.opens(element) || labelsOf(element).some((label) => PANEL_NAME.test(label))) return true;
    // Some pages stay hidden whole until their script has run.
    if (name === 'html' || name === 'body') return true;
    if (this.#hasScript && findOne((inner) => inner.name === 'main', element.children)) return true;
    const before = prevElementSibling(element);
    if (!before || name === 'span') return false;
    const asks = this.#hasScript && /[?？]\s*$/.test(textContent(before));
    return asks || isToggle(before) || before.children.some((inner) => 'attribs' in inner && isToggle(inner));
  }
}

function isToggle({ attribs }: Element): boolean {
  return 'aria-expanded' in attribs || 'onclick' in attribs || TOGGLE_NAME.test(attribs.class ?? '');
}
