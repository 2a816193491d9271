import { LitElement } from 'lit';

/** An element of the console. It draws into the page itself, so that one style sheet and one set of ids serve all. */
export class View extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected emit(name: string, detail?: unknown): void {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));
  }
}
