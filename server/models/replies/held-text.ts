/** What open models put around a tool call. A server that does not know the model's format passes it on as text. */
export const CALL_MARKUP = /<tool_?call|<function(?:=|_?call)|<\|(?:python_tag|tool_call)|\[TOOL_CALLS\]/i;
const JSON_OPENING = /(?:```\w{0,10}\s{0,8})?(?:\[\s{0,8})?\{\s{0,16}"/;
const OPENING = new RegExp(`${CALL_MARKUP.source}|${JSON_OPENING.source}`, 'i');
/** The prompt names this tag for a colleague's words, and a small model copies it. */
const STAFF_TAG = /<[\\/]{0,2}staff_message[^<>\n]{0,30}>/g;
/** An ending that the next token may turn into an opening. It matches the empty string too. */
const UNDECIDED =
  /(?:<[\\/]{0,2}(?:staff_message[^<>\n]{0,30}|[\w|]{0,13})|\[[A-Z_]{1,10}|`{1,2}|(?:```\w{0,10}\s{0,8})?(?:\[\s{0,8})?(?:\{\s{0,16})?)$/;
/** Each pattern above begins with one of these, and most tokens have none. */
const MAY_OPEN = /[<`[{]/;
const LONGEST_UNDECIDED = 50;
/** Before its answer a model may think, or copy the notes that the site gave it. */
const ASIDES = ['<think>', '<notes>'];

/** Passes a reply's words on as they come, but not its asides, nor anything from where JSON or a call may begin. */
export class HeldText {
  /** What has been passed on. */
  said = '';
  #held = '';
  #endOfAside = '';
  readonly #onText: (text: string) => void;
  #state: 'opening' | 'aside' | 'speaking' | 'holding' = 'opening';

  constructor(onText: (text: string) => void) {
    this.#onText = onText;
  }

  get isHolding(): boolean {
    return this.#state === 'holding';
  }

  /** What is still to be shown, if it proves to be words. */
  get rest(): string {
    return this.#state === 'aside' ? '' : this.#held;
  }

  add(text: string): void {
    this.#held += text;
    if (this.#state === 'opening' || this.#state === 'aside') this.#skipAsides();
    if (this.#state !== 'speaking') return;
    const end = MAY_OPEN.test(this.#held) ? this.#endOfWords() : this.#held.length;
    const words = this.#held.slice(0, end);
    this.#held = this.#held.slice(end);
    this.said += words;
    if (words) this.#onText(words);
  }

  #endOfWords(): number {
    this.#held = this.#held.replace(STAFF_TAG, '');
    const opening = this.#held.search(OPENING);
    if (opening >= 0) this.#state = 'holding';
    const tail = Math.max(0, this.#held.length - LONGEST_UNDECIDED);
    return opening >= 0 ? opening : tail + this.#held.slice(tail).search(UNDECIDED);
  }

  #skipAsides(): void {
    while (this.#state === 'opening' || this.#state === 'aside') {
      if (this.#state === 'opening') {
        this.#held = this.#held.trimStart();
        const tag = ASIDES.find((aside) => this.#held.startsWith(aside));
        if (!tag && ASIDES.some((aside) => aside.startsWith(this.#held))) return;
        this.#state = tag ? 'aside' : 'speaking';
        this.#endOfAside = tag?.replace('<', '</') ?? '';
        continue;
      }
      const end = this.#held.indexOf(this.#endOfAside);
      this.#held = this.#held.slice(end < 0 ? -this.#endOfAside.length : end + this.#endOfAside.length);
      if (end < 0) return;
      this.#state = 'opening';
    }
  }
}
