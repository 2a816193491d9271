import { Directive, directive } from 'lit/directive.js';
import { Markdown } from '../markdown/markdown.js';
import type { View } from './view.js';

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
    drawn.text = text;
    drawn.done = done;
    return drawn.element;
  }
}

export const markdownText = directive(MarkdownText);
