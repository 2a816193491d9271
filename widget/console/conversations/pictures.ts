import type { FilePart } from 'foyer-chat/admin';
import { html, nothing, type ReactiveControllerHost } from 'lit';

/** The attached images of one conversation, each fetched once. The server calls a file an image only by its content. */
export class Pictures {
  /** Empty while it loads, and if it failed. */
  readonly #addresses = new Map<string, string>();

  constructor(
    private readonly host: ReactiveControllerHost,
    private readonly read: (file: FilePart) => Promise<Blob>,
  ) {
    host.addController({
      hostDisconnected: () => {
        for (const address of this.#addresses.values()) URL.revokeObjectURL(address);
        this.#addresses.clear();
      },
    });
  }

  /** Its frame has its height from the start, so that nothing moves when it arrives. */
  of(file: FilePart): unknown {
    if (!file.mediaType.startsWith('image/')) return nothing;
    if (!this.#addresses.has(file.id)) void this.#load(file);
    const address = this.#addresses.get(file.id);
    return html`<div class="picture">${address ? html`<img src=${address} alt=${file.name}>` : nothing}</div>`;
  }

  async #load(file: FilePart): Promise<void> {
    this.#addresses.set(file.id, '');
    const content = await this.read(file).catch(() => undefined);
    if (content && this.#addresses.has(file.id)) this.#addresses.set(file.id, URL.createObjectURL(content));
    this.host.requestUpdate();
  }
}
