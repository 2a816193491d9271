import { isRecord } from '../../shared/json.js';
import type { Stance } from './stance.js';

/** Elsewhere a `CloseWatcher` hears only Escape. */
const WATCHES = /Android/.test(navigator.userAgent) && 'CloseWatcher' in window;

/**
 * Makes Back close a panel that covers the page, by one entry in the history. The entry has the page's own address and
 * state, so a router that hears of it has nowhere to go. Some draw the page again even so, which loses what was typed there,
 * and Chromium tells them of a `popstate` before it can be stopped. So where the browser allows it, a router's history
 * does not move: the step back is cancelled, and the entry stays until a later Back skips it.
 */
export class BackButton {
  /** The address at which the current entry is the panel's. */
  #entryAt = '';
  #covers = false;
  /** The step back that is under way is not the customer's. */
  #leaving = false;
  #watcher: CloseWatcher | undefined;
  readonly #close: () => void;
  readonly #tab: Stance | undefined;
  readonly #life: { signal: AbortSignal };

  constructor(close: () => void, tab: Stance | undefined, signal: AbortSignal) {
    this.#close = close;
    this.#tab = tab;
    this.#life = { signal };
    // A router may wipe the entry's state as it starts.
    const [entry] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
    if (entry?.type === 'reload' && tab?.read().onEntry) mark('replaceState');
    const popped = (event: Event): void => {
      const left = this.#entryAt === location.href && !isPanels();
      const leaving = this.#leaving;
      this.#note(isPanels());
      this.#leaving = false;
      if (!left) return;
      event.stopImmediatePropagation();
      if (leaving) this.cover(this.#covers);
      else if (this.#covers) close();
      // The entry had outlived its panel, and the customer meant the page before.
      else history.back();
    };
    const moving = (event: NavigateEvent): void => {
      const isOneBack =
        event.navigationType === 'traverse' && event.destination.index + 1 === navigation.currentEntry?.index;
      if (!this.#covers || !isOneBack || !event.cancelable || !isRouted()) return;
      event.preventDefault();
      close();
    };
    addEventListener('popstate', popped, { signal, capture: true });
    window.navigation?.addEventListener?.('navigate', moving, this.#life);
  }

  /** Call it when the panel or the address may have changed. */
  cover(covers: boolean): void {
    if (covers !== this.#covers) {
      this.#watcher?.destroy();
      this.#watcher = covers && WATCHES ? new CloseWatcher(this.#life) : undefined;
      if (this.#watcher) this.#watcher.onclose = this.#close;
    }
    this.#covers = covers;
    // A router may have replaced the entry's state, which is no reason for another entry.
    if (this.#entryAt === location.href) return;
    this.#note(covers || isPanels());
    if (covers && !isPanels()) mark('pushState');
  }

  /** Takes the entry away. Only for the customer's own closing: a page that closes the panel may be about to navigate. */
  leave(): void {
    if (this.#entryAt !== location.href || this.#leaving || WATCHES || isRouted()) return;
    this.#leaving = true;
    history.back();
  }

  #note(onEntry: boolean): void {
    this.#entryAt = onEntry ? location.href : '';
    this.#tab?.write({ onEntry });
  }
}

/** Routers and analytics wrap the methods of `history`, and this is no new page. */
function mark(method: 'pushState' | 'replaceState'): void {
  const { state } = history;
  History.prototype[method].call(history, isRecord(state ?? {}) ? { ...state, foyer: location.href } : state, '');
}

/** A router may copy the state into the entry of its next page. */
const isPanels = (): boolean => history.state?.foyer === location.href;

/** The page keeps something of its own in the history. */
const isRouted = (): boolean => Object.keys(history.state ?? {}).some((key) => key !== 'foyer');
