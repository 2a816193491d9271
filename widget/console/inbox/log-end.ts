import type { ReactiveController, ReactiveControllerHost } from 'lit';

const NEAR_END_PX = 80;

/** Keeps its host's `.log` at its end, unless the reader has scrolled up. A growing box or a phone's keyboard takes room from it. */
export class LogEnd implements ReactiveController {
  readonly #resized = new ResizeObserver(() => this.#keep());
  #log: Element | null = null;
  #isFollowing = true;
  #top = 0;

  constructor(private readonly host: ReactiveControllerHost & Element) {
    host.addController(this);
  }

  hostUpdated(): void {
    const log = this.host.querySelector('.log');
    if (log && log !== this.#log) {
      this.#resized.observe(log);
      log.addEventListener('scroll', () => this.#scrolled(log));
    }
    this.#log = log;
    this.#keep();
  }

  hostDisconnected(): void {
    this.#resized.disconnect();
  }

  jump(): void {
    this.#isFollowing = true;
    this.#keep();
  }

  #scrolled({ scrollHeight, scrollTop, clientHeight }: Element): void {
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) this.#isFollowing = true;
    else if (scrollTop < this.#top) this.#isFollowing = false;
    this.#top = scrollTop;
  }

  #keep(): void {
    if (this.#isFollowing) this.#log?.scrollTo(0, this.#log.scrollHeight);
  }
}
