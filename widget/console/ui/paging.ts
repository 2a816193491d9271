import { html, nothing, type ReactiveControllerHost } from 'lit';
import { button } from './pieces.js';
import { Resource, type ResourceOptions } from './resource.js';

interface Listing<Item> {
  items: Item[];
  next?: string;
}

/** A list that grows a page at a time. A reload reads every page on show again, so that none of them goes stale. */
export class Paged<Item> {
  readonly resource: Resource<Listing<Item>>;
  #wanted = { key: '', pages: 1 };

  constructor(
    host: ReactiveControllerHost,
    options: Omit<ResourceOptions<unknown>, 'read'> & { page(after?: string): Promise<Listing<Item>> },
  ) {
    const read = async (): Promise<Listing<Item>> => {
      const key = JSON.stringify(options.key?.() ?? null);
      if (key !== this.#wanted.key) this.#wanted = { key, pages: 1 };
      let listing = await options.page();
      for (let page = 1; page < this.#wanted.pages && listing.next; page++) {
        const { items, next } = await options.page(listing.next);
        listing = { items: [...listing.items, ...items], next };
      }
      return listing;
    };
    this.resource = new Resource(host, { ...options, read });
  }

  /** The button for the next page, if there is one. */
  more(): unknown {
    if (!this.resource.value?.next) return nothing;
    const show = (): Promise<void> => {
      this.#wanted.pages++;
      return this.resource.reload();
    };
    return html`<div class="more">${button('Show more', show, { look: 'quiet small' })}</div>`;
  }
}

/** For a list whose cursor is its last entry: a full page may have another after it. */
export function listingOf<Item>(items: Item[], limit: number, cursor: (item: Item) => string): Listing<Item> {
  const last = items.at(-1);
  return { items, next: last && items.length >= limit ? cursor(last) : undefined };
}
