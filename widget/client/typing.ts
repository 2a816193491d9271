import type { StaffTyping } from '../../shared/events.js';
import { TYPING_EVERY_MS, TYPING_LIFE_MS } from '../../shared/limits.js';
import type { Follower } from './follower.js';
import type { Link } from './link.js';

/** Who is writing during a hand-off, in both directions. None of it is worth sending late. */
export class Typing {
  #staff: StaffTyping | undefined;
  #life: ReturnType<typeof setTimeout> | undefined;
  #toldAt = 0;
  readonly #link: Link;
  readonly #follower: Follower;

  constructor(link: Link, follower: Follower, changed: () => void) {
    this.#link = link;
    this.#follower = follower;
    const hear = (event?: StaffTyping): void => {
      this.#staff = event?.typing ? event : undefined;
      clearTimeout(this.#life);
      if (this.#staff) this.#life = setTimeout(hear, TYPING_LIFE_MS);
      changed();
    };
    link.socket.on('typing', hear);
    link.socket.on(
      'change',
      ({ messages }) => this.#staff && messages.some(({ role }) => role === 'operator') && hear(),
    );
  }

  get staff(): string | undefined {
    return this.#staff?.conversationId === this.#follower.conversationId ? this.#staff?.name : undefined;
  }

  tell(typing: boolean): void {
    const { conversationId, transcript } = this.#follower;
    const isHeard = this.#link.connection === 'online' && (transcript.handoff?.status ?? 'missed') !== 'missed';
    const isNews = typing ? Date.now() - this.#toldAt >= TYPING_EVERY_MS : this.#toldAt > 0;
    if (!isHeard || !isNews) return;
    this.#toldAt = typing ? Date.now() : 0;
    // With no acknowledgement, a refusal would come as a `problem`.
    this.#link.socket.emit('typing', { conversationId, typing } as never, (() => {}) as never);
  }
}
