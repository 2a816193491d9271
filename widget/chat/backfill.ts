import { type Message, textOf } from '../../shared/messages.js';
import { afterPaint } from './after-paint.js';

// Rough sizes, on the small side, so that the first screenful does fill the screen.
const SCREEN_PX = 560;
const MESSAGE_PX = 40;
const LINE_PX = 24;
const LINE = /.{1,80}/g;

/** How many of the newest messages fill a screen. */
function screenful(messages: Message[]): number {
  let room = SCREEN_PX;
  const overflowing = messages.findLastIndex((message) => {
    room -= MESSAGE_PX + LINE_PX * (textOf(message).match(LINE)?.length ?? 0);
    return room < 0;
  });
  return messages.length - Math.max(0, overflowing);
}

/** Lets a page of history onto the screen from its newest end, one screenful a frame, so that no task is long. */
export class Backfill {
  /** The id of the earliest message that is drawn. */
  #first: string | undefined;
  #painted = true;
  readonly #redraw: () => void;

  constructor(redraw: () => void) {
    this.#redraw = redraw;
  }

  /** The messages to draw now. While some are left out, it asks for a redraw after each frame. */
  take(all: Message[]): Message[] {
    const found = all.findIndex(({ id }) => id === this.#first);
    let start = found < 0 ? all.length : found;
    if (start > 0 && (found < 0 || this.#painted)) {
      start -= screenful(all.slice(0, start));
      this.#first = all[start]?.id;
      this.#painted = false;
      void afterPaint().then(() => {
        this.#painted = true;
        this.#redraw();
      });
    }
    return start > 0 ? all.slice(start) : all;
  }
}
