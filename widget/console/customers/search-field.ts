import { html, nothing, type ReactiveController, type ReactiveControllerHost, type TemplateResult } from 'lit';
import { currentRoute, setQuery } from '../shell/route.js';
import { afterPause } from '../ui/delay.js';
import { searchBox } from '../ui/fields.js';
import { plural } from '../ui/format.js';
import { notice } from '../ui/pieces.js';

/** A search box whose words are in the address, so that a search can be shared and survives Back and a reload. */
export class SearchField implements ReactiveController {
  /** What is in the box, until the address has caught up with it. */
  #typed: string | undefined;
  readonly #apply = afterPause(250, () => this.#typed !== undefined && setQuery({ search: this.#typed }));

  constructor(host: ReactiveControllerHost) {
    host.addController(this);
  }

  get #applied(): string {
    return currentRoute().query.get('search') ?? '';
  }

  hostUpdate(): void {
    if (this.#typed === this.#applied) this.#typed = undefined;
  }

  hostDisconnected(): void {
    this.#typed = undefined;
  }

  render(label: string): TemplateResult {
    return searchBox(label, this.#typed ?? this.#applied, (text) => {
      this.#typed = text;
      this.#apply();
    });
  }
}

export function stillReading(pending: number | undefined): unknown {
  if (!pending) return nothing;
  return notice('info', html`<b>Still reading.</b> This list may grow: ${plural(pending, 'conversation')} to go.`);
}
