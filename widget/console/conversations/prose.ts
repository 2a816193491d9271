import { Directive, directive } from 'lit/directive.js';
import { Markdown } from '../../markdown/markdown.js';

/** A reply as the widget draws it, but with no images: loading one would tell its host that staff are reading. */
class Prose extends Directive {
  readonly #element = Object.assign(document.createElement('div'), { className: 'prose', dir: 'auto' });
  readonly #markdown = new Markdown(this.#element, {
    imageAllowed: () => false,
    copyLabel: 'Copy',
    copiedLabel: 'Copied',
  });

  render(text: string): HTMLElement {
    this.#markdown.update(text, true);
    return this.#element;
  }
}

export const prose = directive(Prose);
