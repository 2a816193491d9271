import { html, nothing, type ReactiveControllerHost } from 'lit';
import { button, copyable, emblem } from '../ui/pieces.js';

interface Secret {
  title: string;
  about: string;
  /** For "Copy the …". */
  what: string;
  text: string;
}

/** A new link, key or secret. The server cannot give it again, and the browser stores it nowhere. */
export class ShownOnce {
  #secret: Secret | undefined;

  constructor(private readonly host: ReactiveControllerHost & HTMLElement) {}

  async show(secret: Secret | undefined): Promise<void> {
    this.#secret = secret;
    this.host.requestUpdate();
    await this.host.updateComplete;
    this.host.querySelector<HTMLElement>('.shown-once, .card .button')?.focus();
  }

  draw(): unknown {
    if (!this.#secret) return nothing;
    const { title, about, what, text } = this.#secret;
    return html`<section class="card shown-once" tabindex="-1" aria-label=${title}>
      <header>${emblem('good', 'check')}<div class="grow"><h2>${title}</h2><p>${about}</p></div>
        ${button('Done', () => this.show(undefined), { look: 'small' })}</header>
      <div class="body">${copyable(what, text)}</div>
    </section>`;
  }
}
