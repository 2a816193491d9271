import { Blocks } from './blocks.js';
import type { MarkdownOptions } from './nodes.js';

/**
 * Draws an answer as DOM nodes while it streams. HTML in the text stays text.
 *
 * The parser is our own because of what the libraries cost: a full one is a third of the chat's weight limit, and the
 * small streaming ones commit to a mark on sight, which swallows the brackets of `[1]` and the underscores of `order_id_x`.
 */
export class Markdown {
  #blocks?: Blocks;
  #text = '';
  #done = false;
  readonly #target: HTMLElement;
  readonly #options: MarkdownOptions;

  constructor(target: HTMLElement, options: MarkdownOptions) {
    this.#target = target;
    this.#options = options;
  }

  /** Takes the whole text so far. Where that extends the last text, only the new part is parsed. */
  update(text: string, done: boolean): void {
    if (this.#done && text === this.#text) return;
    if (!this.#blocks || this.#done || text.slice(0, this.#text.length) !== this.#text) {
      this.#target.replaceChildren();
      this.#blocks = new Blocks(this.#target, this.#options);
      this.#text = '';
    }
    this.#blocks.write(text.slice(this.#text.length));
    if (done) this.#blocks.end();
    this.#text = text;
    this.#done = done;
  }
}
