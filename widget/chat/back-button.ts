import { isRecord } from '../../shared/json.js';

/** Elsewhere a `CloseWatcher` hears only Escape. */
const WATCHES = /Android/.test(navigator.userAgent) && 'CloseWatcher' in window;

/**
 * Makes Back close a panel that covers the page, by one entry in the history. The entry has the page's own address and
 * state, so a router that hears of it has nowhere to go. Some draw the page again even so, and Chromium tells them before
 * they can be stopped. On Android, a `CloseWatcher` therefore takes the Back gesture before it reaches the history.
 */
export class BackButton {
  /** The address at which the current entry is the panel's. */
  #entryAt = '';
  #covers = false;
  /** The step back that is under way is not the customer's. */
  #leaving = false;

  #watcher: CloseWatcher | undefined;

  constructor(
    private readonly close: () => void,
    private readonly signal: AbortSignal,
  ) {
    const popped = (event: Event): void => {
      const left = this.#entryAt === location.href && !isPanels();
      const leaving = this.#leaving;
      this.#entryAt = isPanels() ? location.href : '';
      this.#leaving = false;
      if (!left) return;
      event.stopImmediatePropagation();
      if (leaving) this.cover(this.#covers);
      else if (this.#covers) close();
      // The entry had outlived its panel, and the customer meant the page before.
      else history.back();
    };
    addEventListener('popstate', popped, { signal, capture: true });
  }

  /** Call it when the panel or the address may have changed. */
  cover(covers: boolean): void {
    const { href } = location;
    const { state } = history;
    if (covers !== this.#covers) {
      this.#watcher?.destroy();
      this.#watcher = covers && WATCHES ? new CloseWatcher({ signal: this.signal }) : undefined;
      if (this.#watcher) this.#watcher.onclose = this.close;
    }
    this.#covers = covers;
    // A router may have replaced the entry's state, which is no reason for another entry.
    if (this.#entryAt === href) return;
    this.#entryAt = covers || isPanels() ? href : '';
    // Routers and analytics wrap `history.pushState`, and this is no new page.
    if (covers && !isPanels())
      History.prototype.pushState.call(history, isRecord(state ?? {}) ? { ...state, foyer: href } : state, '');
  }

  /** Takes the entry away. Only for the customer's own closing: a page that closes the panel may be about to navigate. */
  leave(): void {
    if (this.#entryAt !== location.href || this.#leaving || WATCHES) return;
    this.#leaving = true;
    history.back();
  }
}

/** A router may copy the state into the entry of its next page. */
const isPanels = (): boolean => history.state?.foyer === location.href;
