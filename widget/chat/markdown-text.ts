import { Directive, directive } from 'lit/directive.js';
import { Markdown } from '../markdown/markdown.js';
import type { View } from './view.js';

const GROUP_BLOCKS = 8;
/** The newest blocks, which the parser may still be writing to. */
const LOOSE_BLOCKS = 4;

/**
 * A browser lays out and paints every sibling of a block that changes. Settled blocks therefore go into contained
 * groups, which it can skip whole.
 */
function groupSettled(prose: HTMLElement): void {
  const loose = [...prose.querySelectorAll(':scope > :not(.settled)')];
  if (loose.length < GROUP_BLOCKS + LOOSE_BLOCKS || prose.matches(':focus-within')) return;
  let end = loose.length - LOOSE_BLOCKS;
  // A heading would lose its wider margin at the start of the next group.
  while (end > 1 && loose[end]?.matches('h3, h4')) end--;
  const group = Object.assign(document.createElement('div'), { className: 'prose settled' });
  loose[0]?.before(group);
  group.append(...loose.slice(0, end));
}

/** Keeps one `Markdown` for as long as its part is on show, so that streamed text is appended and never redrawn. */
class MarkdownText extends Directive {
  #drawn: { view: View; element: HTMLElement; markdown: Markdown; text?: string; done?: boolean } | undefined;

  render(text: string, done: boolean, view: View): HTMLElement {
    if (this.#drawn?.view !== view) {
      const element = Object.assign(document.createElement('div'), { className: 'prose', dir: 'auto' });
      const labels = { copyLabel: view.t('copy'), copiedLabel: view.t('copied') };
      this.#drawn = { view, element, markdown: new Markdown(element, { imageAllowed: view.imageAllowed, ...labels }) };
    }
    const drawn = this.#drawn;
    if (drawn.text !== text || drawn.done !== done) drawn.markdown.update(text, done);
    if (!done) groupSettled(drawn.element);
    drawn.text = text;
    drawn.done = done;
    return drawn.element;
  }
}

export const markdownText = directive(MarkdownText);
