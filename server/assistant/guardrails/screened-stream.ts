import { setImmediate as breathe } from 'node:timers/promises';

/** The full stops of other scripts, which need no space after them and are in no number. */
const OTHER_STOP = '(?![.!?．])\\p{Sentence_Terminal}';
/** Only sets the pace. A false end, as in "Dr. No", is harmless, since each rule holds back what it cannot yet judge. */
const SENTENCE_END = new RegExp(`[.!?…]["'”’»)\\]*_]*\\s|\\n|${OTHER_STOP}`, 'gu');
/** What may be the start of a word or a number. Anything longer is taken for a script that has no spaces. */
const OPEN_WORD = new RegExp(`(?<=^|\\s|${OTHER_STOP})(?:(?!${OTHER_STOP})\\S){0,40}$`, 'u');
/** Text that runs on for this many characters is judged without waiting for its sentence to end. */
const RUN_ON_CHARS = 200;
/** Each look reads the text from its start. Waiting for it to grow by this share keeps the total work linear. */
const GROWTH = 1 / 32;

/** Where the text that has passed is shown. */
export interface Shown {
  append(text: string): void;
  takeBack(): void;
}

/** What the rules let through of a text's start, or nothing if they block it. Never rejects. */
export type ScreenStart = (start: string) => Promise<string | undefined>;

/** A model's text on its way through the output rules, a sentence at a time. The last is left to the check of the whole. */
export class ScreenedStream {
  readonly #screen: ScreenStart;
  readonly #shown: Shown;
  #written = '';
  #judgedLength = 0;
  #passed = '';
  #isJudging = false;
  #isClosed = false;

  constructor(screen: ScreenStart, shown: Shown) {
    this.#screen = screen;
    this.#shown = shown;
  }

  write(text: string): void {
    if (this.#isClosed) return;
    this.#written += text;
    if (!this.#isJudging && this.#dueLength() > 0) void this.#judge();
  }

  /** Nothing more is shown, even of a look that is under way. */
  close(): void {
    this.#isClosed = true;
  }

  async #judge(): Promise<void> {
    this.#isJudging = true;
    // A reply that comes all at once ends meanwhile, and is judged only whole.
    await breathe();
    for (let length = this.#dueLength(); length > 0 && !this.#isClosed; length = this.#dueLength()) {
      this.#judgedLength = length;
      const passed = await this.#screen(this.#written.slice(0, length));
      if (!this.#isClosed) this.#show(passed && wholeWords(passed));
    }
    this.#isJudging = false;
  }

  #show(passed: string | undefined): void {
    if (passed?.startsWith(this.#passed)) {
      if (passed !== this.#passed) this.#shown.append(passed.slice(this.#passed.length));
      this.#passed = passed;
    } else if (passed === undefined || !this.#passed.startsWith(passed)) {
      // Blocked, or rewritten from further back. Either way, only the whole text can say what is to be shown.
      this.#shown.takeBack();
      this.close();
    }
  }

  /** How much of the text to judge now, or 0. */
  #dueLength(): number {
    const fresh = this.#written.slice(this.#judgedLength);
    const last = [...fresh.matchAll(SENTENCE_END)].at(-1);
    const ended = last ? last.index + last[0].length : 0;
    const length = fresh.length - ended > RUN_ON_CHARS ? wholeWords(fresh).length : ended;
    return length > this.#judgedLength * GROWTH ? this.#judgedLength + length : 0;
  }
}

/** Half a word may look like a fault to a rule, and half a price would stand until the next sentence, or for good after Stop. */
function wholeWords(text: string): string {
  const from = Math.max(0, text.length - RUN_ON_CHARS);
  // A chunk may end in half of a character.
  const tail = text.slice(from).replace(/\p{Cs}$/u, '');
  const open = OPEN_WORD.exec(tail) ?? new Intl.Segmenter().segment(tail).containing(tail.length - 1);
  return text.slice(0, from + (open?.index ?? 0));
}
